"""One system's results as a web page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from seld.events.forms import read_labels, read_predictions
from seld.events.table import FRAMES_PER_SECOND, Events
from seld.metrics.mistakes import Mistakes
from seld.metrics.tally import Rules
from seld.report import html
from seld.report.charts import confusion_chart, error_chart, training_chart
from seld.report.results import Result, caveats, corpus_of, describe
from seld.report.scores import HEADLINE, class_table, figures, interval, overall_table, room_table
from seld.report.timeline import Timeline
from seld.training.curves import Curves

WORST_RECORDINGS = 3


@dataclass(frozen=True)
class Report:
    title: str
    scores: Result
    references: Mapping[str, Path]
    predictions: Mapping[str, Path]
    systems: Sequence[Result] = ()  # all of the recipe's
    published: Sequence[dict[str, str]] = ()
    phases: Mapping[str, Curves] = field(default_factory=dict)

    def page(self) -> str:
        return html.page(self.title, [*self._scores(), *self._training(), *self._mistakes()])

    def _scores(self) -> Iterator[str]:
        if "run" in self.scores:
            yield html.element("p", describe(self.scores))
            yield html.element("pre", self.scores["run"]["command"])
        yield html.table(*overall_table(self.scores))
        yield from (html.element("p", " ".join(caveat)) for caveat in caveats(self.systems))
        if self.systems:
            yield html.element("h2", "Systems")
            rows = [
                [r["run"]["name"], corpus_of(r), *(_with_interval(r, name) for name in HEADLINE)]
                for r in sorted(self.systems, key=lambda result: (corpus_of(result), -result["F"]))
            ]
            yield html.table(["measured here", "corpus", *HEADLINE], rows, own=self.title)
        if self.published:
            yield html.element("p", "The authors' figures, not measured here:")
            header = list(self.published[0])
            yield html.table(header, ([row[name] for name in header] for row in self.published))
        yield html.element("h2", "Classes")
        yield html.table(*class_table(self.scores))
        yield html.element("h2", "Rooms")
        yield html.table(*room_table(self.scores))

    def _training(self) -> Iterator[str]:
        if phases := {name: curves for name, curves in self.phases.items() if curves}:
            yield html.element("h2", "Training")
            yield html.picture(training_chart(phases), "Loss and validation scores by step")

    def _mistakes(self) -> Iterator[str]:
        classes = self.scores["classes"]
        mistakes = Mistakes(Rules(len(classes), self.scores["distance"]))
        for name in self.references:
            mistakes.add(name, *self._events(name))
        yield html.element("h2", "Confusions")
        yield html.element(
            "p", "Per cent of each row. Another class counts if it is predicted within 20°."
        )
        yield html.picture(confusion_chart(mistakes.confusions, classes), "The confusion matrix")
        yield html.element("h2", "Error by direction and distance")
        yield html.picture(error_chart(mistakes), "Detections and errors by the source's position")
        yield html.element("h2", "The worst recordings")
        for name in mistakes.worst(WORST_RECORDINGS):
            reference, prediction = self._events(name)
            seconds = (1 + max(reference.last_frame, prediction.last_frame)) / FRAMES_PER_SECOND
            yield html.element("h3", f"{name}: F {mistakes.f_by_recording[name]:.3f} (micro)")
            timeline = Timeline(classes, reference, prediction, (0, seconds))
            yield html.picture(timeline.draw(), f"The events of {name} in time")

    def _events(self, name: str) -> tuple[Events, Events]:
        classes, distance = len(self.scores["classes"]), self.scores["distance"]
        reference = read_labels(self.references[name], classes)
        expect_distance = distance or not (reference.lacks_distance or "run" in self.scores)
        return reference, read_predictions(self.predictions[name], classes, None, expect_distance)


def _with_interval(result: Result, name: str) -> str:
    (value,), span = figures(result, (name,)), interval(result, name)
    return value if span == "-" else f"{value} ({span})"
