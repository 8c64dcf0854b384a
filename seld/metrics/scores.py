"""From counts to F, DOAE, RDE and the earlier challenges' figures."""

import numpy as np

from seld.metrics.tally import Row, Rules

Scores = dict[str, float]

UNMATCHED_ANGLE = 180  # what scoring by segment charges a class with no match


def scores_by_class(counts: np.ndarray, rules: Rules) -> dict[str, np.ndarray]:
    """NaN stands for the error of a class that has no match."""
    matches, misses = counts[Row.MATCHES], counts[Row.MISSES]
    error_rate = _ratio(counts[Row.ERRORS].sum(), counts[Row.REFERENCES].sum(), np.nan)
    scores = {
        "F": _ratio(counts[Row.HITS], matches + (counts[Row.EXTRAS] + misses) / 2, 0),
        "DOAE": _ratio(counts[Row.ANGLE], matches, UNMATCHED_ANGLE if rules.segments else np.nan),
        "RDE": _ratio(counts[Row.RELATIVE_DISTANCE_ERROR], matches * rules.distance, np.nan),
        "distance_error_m": _ratio(counts[Row.DISTANCE_ERROR], matches * rules.distance, np.nan),
        "ER": np.full(len(matches), error_rate),
        "LR": _ratio(matches, matches + misses, 0),
    }
    others = [scores["RDE"]] if rules.distance else [scores["ER"], 1 - scores["LR"]]
    scores["SELD_error"] = _known_mean(np.stack([1 - scores["F"], scores["DOAE"] / 180, *others]))
    return scores


def macro_scores(counts: np.ndarray, rules: Rules) -> Scores:
    by_class = scores_by_class(counts, rules)
    return {name: float(_known_mean(values)) for name, values in by_class.items()}


def micro_scores(counts: np.ndarray, rules: Rules) -> Scores:
    return macro_scores(counts.sum(axis=1, keepdims=True), rules)


def jackknife_intervals(estimate: float, left_out: np.ndarray) -> tuple[float, float]:
    """The bias-corrected 95 % interval, from the estimates that each leave out one recording."""
    from scipy.special import stdtrit  # its import outlasts most scoring

    degrees = len(left_out) - 1
    centre = estimate - degrees * (left_out.mean() - estimate)
    margin = stdtrit(degrees, 0.975) * np.sqrt(degrees * left_out.var())
    return float(centre - margin), float(centre + margin)


def _ratio(numerator: np.ndarray, denominator: np.ndarray, undefined: float) -> np.ndarray:
    return np.where(denominator > 0, numerator / np.maximum(denominator, 1e-12), undefined)


def _known_mean(values: np.ndarray) -> np.ndarray:
    return _ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0), np.nan)
