"""A model in an analysis plan: the arguments of `sayso.fit`."""

from collections.abc import Iterator
from typing import Any

from sayso.errors import InputError
from sayso.spec.settings import Fault, NamedValues, Section, setting

AUTO, LINEAR, ORDINAL, LOGISTIC = "auto", "linear", "ordinal", "logistic"
FAMILIES = {
    AUTO: "The one that suits the scale",
    LINEAR: "Linear: sliders, z-scores and times",
    ORDINAL: "Ordinal: ratings on a few points",
    LOGISTIC: "Logistic: two answers",
}
ADJUSTMENTS = {"tukey": "Tukey’s", "holm": "Holm’s", "bonferroni": "Bonferroni’s", "none": "None"}
MAX_COMPARISONS = 12


class ModelPlan(Section):
    formula: str = setting(
        ...,
        "Formula",
        "As in R: the answer, “~”, the factors, and in brackets what varies by person or item.",
        min_length=1,
        max_length=2000,
        rows=3,
    )
    title: str = setting("", "Title (optional)", "The question that it answers.", max_length=200)
    family: str = setting(AUTO, "Kind of model", choices=FAMILIES)
    compare: list[str] = setting(
        list,
        "Compare (optional)",
        "“a” gives all pairs of a’s levels, and “a | b” those within each level of b. With a "
        "number, “position | b” gives its slope at each level.",
        max_length=MAX_COMPARISONS,
    )
    adjust: str = setting("tukey", "Correction for several pairs", choices=ADJUSTMENTS)
    where: NamedValues = setting(dict, "Only these trials (optional)", "Such as “subdesign = wh”.")
    baseline: NamedValues = setting(
        dict, "Baselines (optional)", "The level that comes first, such as “condition = control”."
    )
    coding: str = setting(
        "treatment",
        "Coding",
        "The terms’ tests are the same with both, unless slopes are uncorrelated: then use sum.",
        choices={"treatment": "Treatment: against a baseline", "sum": "Sum: against the mean"},
    )
    link: str = setting(
        "probit",
        "Link",
        choices={"probit": "Probit", "logit": "Logit"},
        applies_when={"family": [AUTO, ORDINAL]},
    )
    scale: str = setting(
        "",
        "Scale terms (optional)",
        "Factors whose levels may differ in spread, and not only in mean.",
        max_length=500,
        applies_when={"family": [AUTO, ORDINAL, LOGISTIC]},
    )
    against: list[str] = setting(
        list,
        "Other formulas to compare it with (optional)",
        "By AIC and BIC, and by the likelihood ratio where one is nested in the other.",
        max_length=MAX_COMPARISONS,
    )
    average: list[str] = setting(
        list,
        "Fit means, one for each (optional)",
        "Such as “item”: the model then gets each item’s mean in each condition, and no trials.",
    )
    ml: bool = setting(
        False, "Use maximum likelihood, and not REML", applies_when={"family": [AUTO, LINEAR]}
    )
    simplify: bool = setting(
        False,
        "Simplify a singular fit",
        "Correlations go first, and then slopes that have no variance.",
    )
    cross_check: bool = setting(
        False,
        "Warn if the linear and the ordinal model disagree",
        "It fits both, and so is slower.",
    )
    small_sample: bool = setting(
        False,
        "Allow for few items or participants",
        "By t and F tests, where R’s clmm and glmer have z and χ².",
        applies_when={"family": [AUTO, ORDINAL, LOGISTIC]},
    )
    planned: bool = setting(False, "This model was planned before the data were collected")

    def faults(self) -> Iterator[Fault]:
        from sayso.stats.regression.formula import parse_formula

        texts = [("formula", self.formula, None), ("scale", "y ~ 1", self.scale)]
        for name, formula, scale in [*texts, *(("against", text, None) for text in self.against)]:
            try:
                parse_formula(formula, scale)
            except InputError as error:
                yield Fault((name,), str(error))

    def arguments(self) -> dict[str, Any]:
        """For `sayso.fit`. A setting that its family has no use for is left out."""
        return {
            str(each.key[0]): each.value
            for each in self.settings()
            if each.applies and each.key[0] != "planned"
        }
