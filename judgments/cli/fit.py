from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import sayso
from judgments.cli import options as shared
from judgments.cli.options import column_values, progress_bar, tell
from judgments.cli.output import present
from judgments.cli.reading import reads_results


@reads_results
def fit(
    reading: dict[str, Any],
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
    sample: shared.Sample = "usable",
    out: shared.Out = None,
    as_json: shared.Json = False,
) -> None:
    """Fit an ordinal regression, with scale terms and crossed random effects."""
    from sayso.analyses.models import read_for
    from sayso.stats.ordinal.formula import parse_formula

    trials = read_for(file, parse_formula(formula, scale), **reading)
    with progress_bar() as bar:
        bar.add_task("Fitting", total=None)
        first = column_values(baseline, "--baseline")
        model = sayso.fit(
            trials, formula, scale=scale, link=link, coding=coding, baseline=first, sample=sample
        )
    tell([*model.notices, *(f"Warning: {warning}" for warning in model.warnings if as_json)])
    present(model, title=file.name, as_json=as_json, out=out)
