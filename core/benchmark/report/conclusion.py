"""What a run found, in plain words.

A comparison sets one method against one other, on one axis, by one scorer. Its outcome is 1 if the method is
clearly the better, -1 if it is clearly the worse, and 0 if neither is clear.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ...pages.wording import counted, listed
from ...runs.store import Run
from .analysis import TESTED, Analysis
from .frame import AXES, SCORERS, by_method, count_unchanged, label
from .statistics import SIGNIFICANT, Estimate

FEW_PROMPTS = 5  # under this, an interval is little more than the range of the prompts' means
CHANCE = 0.25  # equal methods often differ clearly in one or two comparisons of twelve, and seldom in over this share
_OTHERS = {
    "standard": "the plain prompt",
    "naive": "one added adjective (Naive)",
    "llm": "the LLM expansion",
}

Outcomes = dict[str, dict[str, int]]  # against one other method: {"paper": {"valence": 0, "arousal": 1}, ...}


@dataclass(frozen=True)
class Verdict:
    """A sentence on one method, and a line for each other method that it was set against."""

    sentence: str
    details: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Conclusion:
    """`limits` say how far the verdicts can be relied on."""

    verdicts: list[Verdict]
    limits: list[str]

    def summary(self) -> str:
        return " ".join([*(verdict.sentence for verdict in self.verdicts), *self.limits])


def conclude(run: Run, analysis: Analysis) -> Conclusion:
    limits = []
    if len(run.rows) < run.planned:
        limits.append("The run is unfinished, so this may change.")
    if "all" not in analysis.subsets:
        return Conclusion([Verdict("No methods are compared: only the ablation of k (Table 4) has rows.")], limits)

    prompts = analysis.subsets["all"]["prompt"].nunique()
    if prompts < FEW_PROMPTS:
        limits.append(f"With only {counted(prompts, 'prompt')}, this says little about other prompts.")
    methods = [method for method in TESTED if method in analysis.methods("all")]
    verdicts = [_verdict(analysis, method) for method in methods]
    return Conclusion(verdicts or [Verdict("EPIG has no rows yet, so nothing is known of it.")], limits)


def outcome(difference: Estimate, lower_is_better: bool = True) -> int:
    """A difference is clear if the paper's test finds it, and its mean and interval lie on that side of zero."""
    # One prompt gives no interval.
    bounds = [bound for bound in (difference.low, difference.value, difference.high) if not math.isnan(bound)]
    gains = [-bound if lower_is_better else bound for bound in bounds]
    if difference.p < SIGNIFICANT and min(gains) > 0:
        return 1
    if difference.p_opposite < SIGNIFICANT and max(gains) < 0:
        return -1
    return 0


def _verdict(analysis: Analysis, method: str) -> Verdict:
    name = label(method)
    unchanged, cases = count_unchanged(by_method(analysis.subsets["all"])[method])
    if unchanged == cases:
        return Verdict(f"This run does not test {name}, which left every prompt unchanged.")

    compared = {other: found for other in analysis.methods("all") if (found := _outcomes(analysis, method, other))}
    if not compared:
        return Verdict(f"{name} cannot be compared: no case has a score from both it and another method.")

    outcomes = [each for found in compared.values() for axes in found.values() for each in axes.values()]
    sentence = _tally(name, outcomes)
    if 0 < len(outcomes) - outcomes.count(0) <= CHANCE * len(outcomes):
        sentence += " So few could be chance."
    if unchanged:
        sentence += f" It left the prompt unchanged in {unchanged} of {cases} cases."
    details = [f"Against {_OTHERS.get(other, label(other))}: {_by_scorer(found)}." for other, found in compared.items()]
    return Verdict(sentence, details + _content(analysis, method))


def _outcomes(analysis: Analysis, method: str, other: str) -> Outcomes:
    """Only those comparisons that have a pair of pictures behind them."""
    found: Outcomes = {}
    for scorer in SCORERS:
        for axis in AXES:
            difference = analysis.get("all", scorer, f"{axis}_error", method, other)
            if difference.n:
                found.setdefault(scorer, {})[axis] = outcome(difference)
    return found


def _tally(name: str, outcomes: list[int]) -> str:
    better, worse = outcomes.count(1), outcomes.count(-1)
    of_all = f"of {counted(len(outcomes), 'comparison')} with other methods"
    if better and worse:
        return f"The result is mixed: {name} carried the emotion better in {better} {of_all}, and worse in {worse}."
    if better:
        return f"{name} carried the emotion better in {better} {of_all}, and worse in none."
    if worse:
        return f"{name} carried the emotion worse in {worse} {of_all}, and better in none."
    return f"This run shows no clear difference in emotion between {name} and the other methods."


def _by_scorer(found: Outcomes) -> str:
    phrases = {scorer: _phrase(axes) for scorer, axes in found.items()}
    if len(phrases) == len(SCORERS) and len(set(phrases.values())) == 1:
        return f"{phrases['paper']}, by both scorers"
    return "; ".join(f"{phrase}, by {SCORERS[scorer].lower()}" for scorer, phrase in phrases.items())


def _phrase(axes: dict[str, int]) -> str:
    """As in "nearer the chosen arousal but further from the chosen valence"."""
    parts = []
    for wanted, words in ((1, "nearer"), (-1, "further from")):
        if names := [axis for axis, found in axes.items() if found == wanted]:
            parts.append(f"{words} the chosen {listed(names)}")
    return " but ".join(parts) or f"no clear difference in {' or '.join(axes)}"


def _content(analysis: Analysis, method: str) -> list[str]:
    """What steering did to the rest of the picture, if that is clear."""
    difference = analysis.get("all", "", "clip_score", method, "standard")
    found = outcome(difference, lower_is_better=False)
    if not found:
        return []
    how, side = ("more", "higher") if found > 0 else ("less", "lower")
    return [
        f"Its pictures keep {how} closely to the scene than the plain prompt's: "
        f"their CLIPScore is {side} by {abs(difference.value):.4f}."
    ]
