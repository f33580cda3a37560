"""The analysis laid out as tables of text."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .analysis import CONSTANT, ERRORS, Analysis
from .frame import AXES, SCORERS, count_unchanged, label
from .paper import PUBLISHED
from .statistics import SIGNIFICANT, Estimate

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
    return next(stars, "n.s.†" if test.p_opposite < SIGNIFICANT else "n.s.")


def headline(analysis: Analysis) -> tuple[list[str], list[list[str]], list[str]]:
    """The columns, rows and notes of the run's main table, for the graph and the terminal."""
    has_main = "all" in analysis.subsets
    table = means(analysis, "all", "paper") if has_main else ablation(analysis, "paper")
    _, published = table.groups[-1]
    columns = [*(name.rstrip(" ↓↑") for name in table.columns[:-published]), "Published"]
    rows = []
    for row in table.rows:
        ours = [f"{cell.text} {cell.mark}".strip() for cell in row[:-published]]
        their_means = [cell.text.split()[0] for cell in row[-published:]]  # "0.356" of "0.356 ± 0.246"
        rows.append([*ours, " / ".join(their_means)])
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
    with_published = (subset, scorer) == ("all", "paper")
    rows = {}
    for method in analysis.methods(subset):
        count = (analysis.subsets[subset]["method"] == method).sum()
        cells = [_mean(analysis, subset, scorer, measure, method) for measure in _HEADS]
        rows[method] = [Cell(label(method)), Cell(str(count)), *cells]
    constant = [Cell(number(analysis.get(subset, scorer, measure, CONSTANT).value, 4)) for measure in ERRORS]
    rows[CONSTANT] = [Cell("Constant 0.5"), Cell(_NONE), *constant, Cell(_NONE)]

    columns = ["Method", "N", *_HEADS.values()]
    if not with_published:
        return Table(columns, list(rows.values()))
    groups = (("", 2), ("This run", 3), ("Published", 3))
    return Table([*columns, *_HEADS.values()], [row + _published(method) for method, row in rows.items()], groups)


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
    rows = {}
    for k, pictures in analysis.ablation().items():
        found = [analysis.get("ablation", scorer, measure, "epig", k=k) for measure in _HEADS]
        unchanged, cases = count_unchanged(pictures)
        rows[k] = [
            Cell(f"EPIG, k = {k}"),
            Cell(str(max(estimate.n for estimate in found))),
            *(Cell(_spread(estimate.value, estimate.sd), _interval(estimate)) for estimate in found),
            Cell(f"{unchanged} of {cases}"),
        ]

    columns = ["Method", "N", *_HEADS.values(), "Prompts unchanged"]
    if scorer != "paper":
        return Table(columns, list(rows.values()))
    for k, row in rows.items():
        row.append(Cell(number(PUBLISHED["table4"].get(str(k), math.nan), 2), style="published"))
    groups = (("", 2), ("This run", 4), ("Published", 1))
    return Table([*columns, _HEADS["valence_error"]], list(rows.values()), groups)


def findings(analysis: Analysis) -> Table:
    """Those of the paper's comparisons that this run can repeat."""
    rows = []
    for finding in PUBLISHED["findings"]:
        subset, measure, against = finding["subset"], finding["measure"], finding["against"]
        found = [analysis.get(subset, scorer, measure, "epig", against) for scorer in SCORERS]
        if not any(estimate.n for estimate in found):
            continue
        scope = ", animate subjects" if subset == "animate" else ""
        level = finding["below"]
        published = f"p < {level}" if level else "p > 0.05"
        row = [
            Cell(f"{TITLES[measure]} against {label(against)}{scope}"),
            Cell(_percent(finding["change"], 0), published, _LEVELS.get(level, "n.s."), "published"),
        ]
        row += [Cell(_percent(estimate.change), _named_p(estimate), mark(estimate)) for estimate in found]
        rows.append([*row, _pairs(found)])
    columns = ["EPIG's change in", "The paper's scorer", "The paper's scorer", "Calibrated scorer", "Pairs"]
    return Table(columns, rows, (("", 1), ("Published", 1), ("This run", 3)))


def _mean(analysis: Analysis, subset: str, scorer: str, measure: str, method: str) -> Cell:
    """A cell of Table 3: bold if it is its column's best, and with the mark of EPIG's test against it."""
    estimate = analysis.get(subset, scorer, measure, method)
    column = [analysis.get(subset, scorer, measure, other).value for other in analysis.methods(subset)]
    tested = analysis.tested(subset)
    stars = mark(analysis.get(subset, scorer, measure, tested[0], method)) if tested and measure in ERRORS else ""
    style = "best" if _is_best(estimate.value, column, measure) else ""
    return Cell(_spread(estimate.value, estimate.sd), _interval(estimate), stars, style)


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
    if estimate.p < 0.001:
        return "< 0.001"
    return "> 0.999" if estimate.p > 0.999 else number(estimate.p)


def _named_p(estimate: Estimate) -> str:
    """As in "p = 0.020", "p < 0.001" and "all pairs equal"."""
    shown = _p(estimate)
    if math.isnan(estimate.p):
        return shown
    return f"p = {shown}" if shown[0].isdigit() else f"p {shown}"
