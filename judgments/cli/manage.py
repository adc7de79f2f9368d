import typer

from judgments.cli.installation import set_up
from judgments.cli.options import DataDir


def manage(context: typer.Context, data_dir: DataDir = None) -> None:
    """Run one of Django's commands, such as changepassword."""
    set_up(upgrade=False)  # Someone may be about to migrate by hand.
    from django.core.management import execute_from_command_line

    execute_from_command_line(["sayso manage", *context.args])
