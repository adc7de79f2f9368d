"""Lay an analysis out as sections of text, tables and figures."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sayso.analysis import Analysis
from sayso.report.parts import Plot, Section, Table, group_label
from sayso.stats.detection import Detection
from sayso.stats.gradience import Gradience
from sayso.wording import counted, listed, quoted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS = 40


def build_sections(analysis: Analysis) -> list[Section]:
    sections = [_data(analysis)]
    if analysis.sdt:
        sections.append(_detection(analysis))
    if 1 < len(analysis.conditions) <= MOST_PANELS:
        sections.append(_ratings(analysis))
    if analysis.gradience:
        sections.append(_gradience(analysis))
    return sections


def _later(name: str, *args: Any) -> Callable[[], "Figure"]:
    return partial(lambda: getattr(import_module("sayso.report.figures"), name)(*args))


def _data(analysis: Analysis) -> Section:
    n = analysis.n
    summary = counted(n.trials, "simulated answer" if analysis.simulated else "answer")
    if n.participants:
        summary += f" from {counted(n.participants, 'participant')}"
    if n.items:
        summary += f" on {counted(n.items, 'item')}"
    scales = dict.fromkeys(result.scale.description for result in analysis.gradience)
    return Section("Data", [f"{summary}.", *scales], notes=analysis.notices)


def _notes(results: Sequence[Detection] | Sequence[Gradience]) -> list[str]:
    groups = defaultdict(list)
    for result in results:
        for note in result.notes:
            groups[note].append(group_label(result.group))
    return [
        note if len(labels) == len(results) else f"{listed(labels)}: {note}"
        for note, labels in groups.items()
    ]


def _detection(analysis: Analysis) -> Section:
    results, contrast = analysis.sdt, analysis.contrast
    assert contrast is not None
    decisions = Table(
        "Decisions",
        ["Group", "Signal trials", "Noise trials", "Hits", "False alarms", "d′", "c", "AUC"],
        [
            [
                group_label(r.group),
                *(f"{n:,}" for n in (r.n_signal, r.n_noise)),
                *(f"{rate:.1%}" for rate in (r.hit_rate, r.false_alarm_rate)),
                *map(format, (r.d_prime, r.criterion, r.auc)),
            ]
            for r in results
        ],
    )
    lines = [
        Table(
            caption,
            ["Group", "d_a", "A_z", "Slope", "Intercept"],
            [
                [group_label(r.group), *map(format, (s.d_a, s.a_z, s.slope, s.intercept))]
                for r, s in zip(results, fits, strict=True)
            ],
        )
        for caption, fits in [
            ("Unequal-variance model, by maximum likelihood", [r.uvsdt for r in results]),
            ("Line through the zROC, by least squares", [r.zroc for r in results]),
        ]
        if any(fit.slope.estimate is not None for fit in fits)
    ]
    shown = results[:MOST_PANELS]
    fitted = "Points are the data; lines are the maximum-likelihood fit." if lines else ""
    return Section(
        "Signal detection",
        [
            f"In {quoted(contrast.column)}, signal is {listed(contrast.signal)} and noise is "
            f"{listed(contrast.noise)}. A hit accepts a signal sentence; a false alarm accepts "
            "a noise sentence.",
            "d′ and d_a say how well people tell the two apart, with 0 for not at all; AUC and "
            "A_z say the same from 0.5 (chance) to 1. A positive c is a lean towards “no”. "
            "A slope below 1 means that signal sentences vary more than noise.",
        ],
        [decisions, *lines],
        [
            Plot("roc", f"ROC. {fitted}".strip(), _later("roc", shown)),
            Plot("zroc", "zROC: the same rates as z-scores.", _later("zroc", shown)),
        ],
        _notes(results),
    )


def _ratings(analysis: Analysis) -> Section:
    conditions = analysis.conditions
    panels = [(c.condition.replace("_", " "), c.scale, c.counts) for c in conditions]
    caption = "Share of answers at each point of the scale, by condition."
    return Section(
        "Ratings by condition",
        tables=[
            Table(
                "Mean ratings",
                ["Condition", "Answers", "Mean"],
                [[c.condition, f"{sum(c.counts):,}", f"{c.mean:.2f}"] for c in conditions],
            )
        ],
        plots=[Plot("conditions", caption, _later("histograms", panels), wide=True)],
    )


def _gradience(analysis: Analysis) -> Section:
    results = analysis.gradience
    table = Table(
        "Spread and agreement",
        ["Group", "Ratings", "Sentences", "Entropy (bits)", "One against the rest", "α"],
        [
            [
                group_label(r.group),
                f"{sum(r.counts):,}",
                f"{len(r.means):,}" if r.means else "–",
                *map(format, (r.entropy_bits, r.one_vs_rest, r.alpha)),
            ]
            for r in results
        ],
    )
    shown, wide = results[:MOST_PANELS], len(results) > 1
    panels = [(group_label(r.group), r.scale, r.counts) for r in shown]
    plots = [Plot("ratings", "Individual ratings.", _later("histograms", panels), wide)]
    if rated := [r for r in shown if r.means]:
        plots.append(Plot("means", "Mean ratings of sentences.", _later("means", rated), wide))
    return Section(
        "Gradience",
        [
            "Entropy is 1 bit when ratings split evenly between two points, and higher when they "
            "spread over more. One against the rest correlates one rating of each sentence with "
            "the mean of its others: how well a person predicts the crowd. α is Krippendorff’s "
            "agreement for ordered ratings."
        ],
        [table],
        plots,
        _notes(results),
    )
