import sys
from typing import Annotated

import typer

from judgments.cli.installation import set_up
from judgments.cli.options import DataDir, tell
from sayso import InputError
from sayso.wording import listed, quoted


def export(
    slug: Annotated[str, typer.Argument(metavar="SLUG", help="The name in the study's link.")],
    simulated: Annotated[
        bool, typer.Option("--simulated", help="The simulated trials, instead of the real ones.")
    ] = False,
    participants: Annotated[
        bool, typer.Option("--participants", help="A row per participant, instead of per trial.")
    ] = False,
    data_dir: DataDir = None,
) -> None:
    """Print a study's trial table as CSV."""
    set_up()
    from judgments.domain.exports import judgments_of, trials_csv
    from judgments.domain.monitor import participants_csv
    from judgments.models import Study

    study = Study.objects.filter(slug=slug).first()
    if study is None:
        known = listed(Study.objects.values_list("slug", flat=True))
        raise InputError(f"There is no study {quoted(slug)}. The studies here: {known}.")
    if participants:
        sys.stdout.writelines(participants_csv(study, simulated=simulated, with_text=True))
        return
    sys.stdout.writelines(trials_csv([study], simulated=simulated))
    only_simulated = not judgments_of([study], simulated=False).exists()
    if not simulated and only_simulated and judgments_of([study], simulated=True).exists():
        tell(["There are no real trials yet. --simulated gives the simulated ones."])
