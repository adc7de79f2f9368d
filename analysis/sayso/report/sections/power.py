"""The section on power."""

from sayso.analyses.effect_power import true_sizes
from sayso.analyses.planning import TARGET, Power
from sayso.design.experiments import Assumptions
from sayso.design.factorial import Effects
from sayso.report.parts import Drawing, Plot, Section, Table, number
from sayso.wording import counted, listed, quoted


def power_section(result: Power) -> Section:
    truth, best = result.assumptions, result.smallest
    is_factorial = isinstance(truth, Effects)
    if not (any(true_sizes(truth)) if isinstance(truth, Effects) else truth.difference):
        finding = "With no true difference, these are rates of false positives; 5% is right."
    elif best:
        finding = (
            f"{best.participants} participants and {best.items} item sets is the smallest of these "
            f"designs with {TARGET:.0%} power: {best.power:.0%}."
        )
    else:
        finding = (
            f"No design here has {TARGET:.0%} power. Try more item sets as well as more people."
        )
    rows = [[f"{d.participants:,}", f"{d.items:,}", f"{d.power:.0%}"] for d in result.designs]
    notes = list(truth.notes)
    if undecided := sum(design.undecided for design in result.designs):
        notes.append(
            f"No test was possible in {counted(undecided, 'experiment')}; they count as misses."
        )
    caption = "Power with its 95% interval, from simulated experiments."
    curves = Drawing("ratings.power_curves", result.designs, TARGET)
    tables = [
        Table("Power, from simulated experiments", ["Participants", "Item sets", "Power"], rows)
    ]
    if isinstance(truth, Effects):
        cells = [
            [*cell, f"{mean:.3g}"] for cell, mean in zip(truth.cells, truth.means, strict=True)
        ]
        tables.append(
            Table("Assumed means", [*truth.factors, "Mean"], cells, labels=len(truth.factors))
        )
    assumed, how = _of_effects(truth) if isinstance(truth, Effects) else _of_detection(truth)
    about = [
        finding,
        f"{assumed} Effects per condition have SDs of {truth.participant_sd:.2f} over participants "
        f"and {truth.item_sd:.2f} over items; overall biases have {truth.participant_bias_sd:.2f} "
        f"and {truth.item_bias_sd:.2f}{', all as multiples of that noise' * is_factorial}.",
        f"Each design was simulated {result.designs[0].simulations:,} times from seed "
        f"{result.seed}, as a Latin square of {how} at 5%.",
    ]
    return Section("Power", about, tables, [Plot("power", caption, curves, wide=True)], notes)


def _of_detection(truth: Assumptions) -> tuple[str, str]:
    measure = "dₐ" if truth.points > 2 else "d′"
    return (
        f"Assumed: {measure} {number(truth.d_a, 2)} against "
        f"{number(truth.d_a + truth.difference, 2)}, on {truth.points} points, with a slope of "
        f"{truth.slope:.2f}.",
        "four conditions, and given the corrected two-way test",
    )


def _of_effects(truth: Effects) -> tuple[str, str]:
    (across, within), sizes = truth.tested(), true_sizes(truth)
    names = (
        quoted(name)
        + (f" ({' against '.join(own)})" if len(own) < len(truth.factors[name]) else "")
        for name, own in across.items()
    )
    effect = f"the {'interaction' if len(across) > 1 else 'effect'} of {listed(names, quote=False)}"
    effect += "".join(f", where {name} is {quoted(level)}" for name, (level,) in within.items())
    size = f", taken to be {number(abs(sizes[0]), 2)}" if len(sizes) == 1 else ""
    scale = f"on {truth.points} points" if truth.points else "on an open scale"
    apart = "".join(
        f", with {listed(names)} between {whom}"
        for whom, names in (("participants", truth.between), ("items", truth.nested))
        if names
    )
    model = "a linear mixed model" if truth.family == "linear" else "the model that suits the scale"
    return (
        f"The test is of {effect}{size}. Answers are {scale}, and one trial’s noise has an SD of "
        f"{truth.noise:.3g}.",
        f"{len(truth.means)} conditions{apart}, and tested by {model}",
    )
