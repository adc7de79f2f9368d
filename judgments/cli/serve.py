from judgments.cli.installation import setting_up
from judgments.cli.options import DataDir, NoBrowser, Port
from judgments.cli.server import DEFAULT_PORT, check_port, describe_sign_in, run_server


def serve(
    port: Port = DEFAULT_PORT, no_browser: NoBrowser = False, data_dir: DataDir = None
) -> None:
    """Set up Sayso if need be, and serve it on this computer."""
    check_port(port)
    with setting_up():
        print("\n".join(describe_sign_in(port)), flush=True)
    run_server(port, open_browser=not no_browser)
