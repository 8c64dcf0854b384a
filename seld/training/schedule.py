"""The learning rate."""

from seld.training.settings import ScheduleSettings


def tri_stage(step: int, steps: int, schedule: ScheduleSettings) -> float:
    """The share of the peak rate for a step, counted from 0."""
    done, decay_start = step / steps, schedule.warmup + schedule.hold
    if done < schedule.warmup:
        return schedule.start + (1 - schedule.start) * done / schedule.warmup
    if done <= decay_start:
        return 1.0
    return schedule.end ** ((done - decay_start) / (1 - decay_start))
