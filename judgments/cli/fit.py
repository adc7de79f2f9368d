from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import sayso
from judgments.cli import options as shared
from judgments.cli.options import column_values, progress_bar, reading_options, tell
from judgments.cli.output import present


def fit(
    context: typer.Context,
    file: Annotated[Path, Argument(metavar="FILE", help="Results, in any known format.")],
    formula: Annotated[
        str, Argument(metavar="FORMULA", help="As in R: 'rating ~ a * b + (1 | participant)'.")
    ],
    scale: Annotated[
        str | None, Option(metavar="TERMS", help="Terms for the latent standard deviation.")
    ] = None,
    link: Annotated[str, Option(metavar="NAME", help="probit or logit.")] = "probit",
    coding: Annotated[str, Option(metavar="NAME", help="treatment or sum.")] = "treatment",
    baseline: shared.Baseline = None,
    where: shared.Where = None,
    participant: shared.ParticipantColumn = None,
    item: shared.ItemColumn = None,
    condition: shared.ConditionColumn = None,
    text: shared.TextColumn = None,
    response: shared.ResponseColumn = None,
    confidence: shared.ConfidenceColumn = None,
    yes: shared.Yes = None,
    missing: shared.Missing = None,
    labels: shared.Labels = None,
    confidence_labels: shared.ConfidenceLabels = None,
    split: shared.Split = None,
    format: shared.Format = None,
    sheet: shared.Sheet = None,
    columns: shared.AnswerColumns = None,
    count: shared.CountColumn = None,
    encoding: shared.Encoding = None,
    out: shared.Out = None,
    as_json: shared.Json = False,
) -> None:
    """Fit an ordinal regression, with scale terms and crossed random effects."""
    from sayso.analyses.models import read_for
    from sayso.stats.ordinal.formula import parse_formula

    trials = read_for(file, parse_formula(formula, scale), **reading_options(context))
    with progress_bar() as bar:
        bar.add_task("Fitting", total=None)
        first = column_values(baseline, "--baseline")
        model = sayso.fit(trials, formula, scale=scale, link=link, coding=coding, baseline=first)
    tell([*model.notices, *(f"Warning: {warning}" for warning in model.warnings if as_json)])
    present(model, title=file.name, as_json=as_json, out=out)
