"""The analysis laid out as tables of text."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .analysis import CONSTANT, ERRORS, Analysis
from .frame import AXES, label
from .paper import PUBLISHED
from .statistics import Estimate

TITLES = {"valence_error": "Valence error", "arousal_error": "Arousal error"}
_HEADS = {
    **{measure: f"{title} ↓" for measure, title in TITLES.items()},
    "clip_score": "CLIPScore ↑",
}
_LEVELS = {0.001: "***", 0.01: "**", 0.05: "*"}
_NONE = "–"


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""  # a second, smaller line
    mark: str = ""
    style: str = ""  # best or published


@dataclass(frozen=True)
class Table:
    """`groups` are headings above the columns, each with the number of columns that it spans."""

    columns: list[str]
    rows: list[list[Cell]]
    groups: tuple[tuple[str, int], ...] = ()


def number(value: float, places: int = 3, sign: str = "") -> str:
    if math.isnan(value):
        return _NONE
    # A difference keeps its sign however small it is; anything else never reads "-0.00".
    shown = value if sign else round(value, places) + 0.0
    return f"{shown:{sign}.{places}f}".replace("-", "−")


def mark(test: Estimate) -> str:
    """The paper's notation for a test, with a dagger where "n.s." alone would hide a clear loss."""
    if math.isnan(test.p):
        return ""
    stars = (stars for level, stars in _LEVELS.items() if test.p < level)
    return next(stars, "n.s.†" if test.p_opposite < 0.05 else "n.s.")


def headline(analysis: Analysis) -> tuple[list[str], list[list[str]], list[str]]:
    """The columns, rows and notes of the run's main table, for the graph and the terminal."""
    has_main = "all" in analysis.subsets
    table = means(analysis, "all", "paper") if has_main else ablation(analysis, "paper")
    own = len(table.columns) - table.groups[-1][1]
    rows = [
        [*(f"{cell.text} {cell.mark}".strip() for cell in row[:own]), " / ".join(c.text.split()[0] for c in row[own:])]
        for row in table.rows
    ]
    columns = [*(name.rstrip(" ↓↑") for name in table.columns[:own]), "Published"]
    notes = [f"Table {3 if has_main else 4}, by the paper's scorer: mean ± standard deviation."]
    for method in analysis.tested("all")[:1] if has_main else ():
        notes.append(
            f"One-tailed Wilcoxon: {label(method)}'s error is lower than the row's at * p < 0.05, ** p < 0.01, "
            "*** p < 0.001, or † higher at p < 0.05."
        )
    notes.append(f"Published: the paper's mean {'errors and CLIPScore' if has_main else 'valence error'}.")
    return columns, rows, notes


def means(analysis: Analysis, subset: str, scorer: str) -> Table:
    """Table 3. The published figures stand beside the one that is measured as they were."""
    methods, tested = analysis.methods(subset), analysis.tested(subset)
    beside = (subset, scorer) == ("all", "paper")
    rows = []
    for method in methods:
        row = [Cell(label(method)), Cell(str((analysis.subsets[subset]["method"] == method).sum()))]
        for measure in _HEADS:
            values = [analysis.get(subset, scorer, measure, other).value for other in methods]
            estimate = analysis.get(subset, scorer, measure, method)
            test = analysis.get(subset, scorer, measure, tested[0] if tested else "", method)
            stars = mark(test) if measure in ERRORS else ""
            best = "best" if _is_best(estimate.value, values, measure) else ""
            row.append(Cell(_spread(estimate.value, estimate.sd), _interval(estimate), stars, best))
        rows.append(row + (_published(method) if beside else []))
    constant = [Cell(number(value, 4)) for value in _constant(analysis, subset, scorer)]
    row = [Cell("Constant 0.5"), Cell(_NONE), *constant, Cell(_NONE)]
    rows.append(row + (_published(CONSTANT) if beside else []))
    columns = ["Method", "N", *_HEADS.values()]
    if not beside:
        return Table(columns, rows)
    return Table([*columns, *_HEADS.values()], rows, (("", 2), ("This run", 3), ("Published", 3)))


def tests(analysis: Analysis, subset: str, scorer: str) -> Table:
    rows = []
    for method in analysis.tested(subset):
        for against in analysis.methods(subset):
            if against == method:
                continue
            found = [analysis.get(subset, scorer, measure, method, against) for measure in _HEADS]
            row = [Cell(f"{label(method)} − {label(against)}"), _pairs(found)]
            for estimate in found:
                row.append(Cell(number(estimate.value, sign="+"), _interval(estimate)))
                row.append(Cell(_p(estimate), mark=mark(estimate)))
            rows.append(row)
    columns = ["Comparison", "Pairs", *["Difference", "p (lower)"] * 2, "Difference", "p (higher)"]
    return Table(columns, rows, (("", 2), *((head, 2) for head in _HEADS.values())))


def correlations(analysis: Analysis, subset: str, scorer: str) -> Table:
    rows = []
    for method in analysis.methods(subset):
        found = [analysis.get(subset, scorer, f"{axis}_r", method) for axis in AXES]
        rows.append([Cell(label(method)), *(Cell(number(r.value, 2), _interval(r, 2)) for r in found)])
    return Table(["Method", "Valence r ↑", "Arousal r ↑"], rows)


def ablation(analysis: Analysis, scorer: str) -> Table:
    """Table 4."""
    cases = [(key.method, key.k) for key in analysis.figures if key.k is not None]
    rows = []
    for method, k in dict.fromkeys(cases):
        found = [analysis.get("ablation", scorer, measure, method, k=k) for measure in _HEADS]
        row = [Cell(f"{label(method)}, k = {k}"), Cell(str(max(estimate.n for estimate in found)))]
        row += [Cell(_spread(each.value, each.sd), _interval(each)) for each in found]
        if scorer == "paper":
            published = PUBLISHED["table4"].get(str(k)) if method == "epig" else None
            row.append(Cell(number(published or math.nan, 2), style="published"))
        rows.append(row)
    columns = ["Method", "N", *_HEADS.values()]
    if scorer != "paper":
        return Table(columns, rows)
    groups = (("", 2), ("This run", 3), ("Published", 1))
    return Table([*columns, _HEADS["valence_error"]], rows, groups)


def findings(analysis: Analysis) -> Table:
    """Those of the paper's comparisons that this run can repeat."""
    rows = []
    for finding in PUBLISHED["findings"]:
        subset, measure, against = finding["subset"], finding["measure"], finding["against"]
        found = [analysis.get(subset, s, measure, "epig", against) for s in ("paper", "calibrated")]
        if not any(estimate.n for estimate in found):
            continue
        scope = ", animate subjects" if subset == "animate" else ""
        level = finding["below"]
        published = f"p < {level}" if level else "p > 0.05"
        row = [
            Cell(f"{TITLES[measure]} against {label(against)}{scope}"),
            Cell(_percent(finding["change"], 0), published, _LEVELS.get(level, "n.s."), "published"),
        ]
        for estimate in found:
            p = _p(estimate)
            detail = p if math.isnan(estimate.p) else f"p = {p}" if p[0].isdigit() else f"p {p}"
            row.append(Cell(_percent(estimate.change), detail, mark(estimate)))
        rows.append([*row, _pairs(found)])
    columns = ["EPIG's change in", "The paper's scorer", "The paper's scorer", "Calibrated scorer", "Pairs"]
    return Table(columns, rows, (("", 1), ("Published", 1), ("This run", 3)))


def _constant(analysis: Analysis, subset: str, scorer: str) -> list[float]:
    return [analysis.get(subset, scorer, measure, CONSTANT).value for measure in ERRORS]


def _published(method: str) -> list[Cell]:
    figures = PUBLISHED["table3"].get(method)
    if figures is None:
        return [Cell(_NONE, style="published")] * len(_HEADS)
    return [
        Cell(_spread(each["mean"], each["sd"]), mark=each.get("mark", ""), style="published")
        for each in (figures[measure] for measure in _HEADS)
    ]


def _pairs(found: list[Estimate]) -> Cell:
    return Cell(" or ".join(map(str, sorted({estimate.n for estimate in found}))))


def _is_best(value: float, values: list[float], measure: str) -> bool:
    known = {round(other, 3) for other in values if not math.isnan(other)}
    return len(known) > 1 and round(value, 3) == (min if measure in ERRORS else max)(known)


def _spread(mean: float, sd: float) -> str:
    return number(mean) if math.isnan(sd) else f"{number(mean)} ± {number(sd)}"


def _interval(estimate: Estimate, places: int = 3) -> str:
    if math.isnan(estimate.low):
        return ""
    return f"[{number(estimate.low, places)}, {number(estimate.high, places)}]"


def _percent(share: float, places: int = 1) -> str:
    return _NONE if math.isnan(share) else f"{number(100 * share, places, '+')}%"


def _p(estimate: Estimate) -> str:
    if math.isnan(estimate.p):
        return "all pairs equal" if estimate.n else "no pairs"
    return "< 0.001" if estimate.p < 0.001 else "> 0.999" if estimate.p > 0.999 else number(estimate.p)
