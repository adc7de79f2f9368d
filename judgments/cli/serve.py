import ipaddress
from typing import Annotated

from typer import Option

from judgments.cli.installation import check_start, setting_up
from judgments.cli.options import DataDir, NoBrowser, Port
from judgments.cli.server import DEFAULT_PORT, HOST, check_port, describe_sign_in, run_server
from sayso import InputError


def serve(
    port: Port = DEFAULT_PORT,
    no_browser: NoBrowser = False,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="0.0.0.0 listens on every network.")
    ] = HOST,
    processes: Annotated[
        int, Option(min=1, max=64, metavar="N", help="Web processes; one for each core.")
    ] = 2,
    data_dir: DataDir = None,
) -> None:
    """Set up Sayso if need be, and serve it."""
    try:
        ipaddress.ip_address(host)
    except ValueError as error:
        raise InputError("--host takes an IP address, such as 0.0.0.0.") from error
    check_port(port, host)
    with setting_up():
        check_start(is_remote=host != HOST)
        print("\n".join(describe_sign_in(port)), flush=True)
    run_server(port, open_browser=not no_browser, host=host, processes=processes)
