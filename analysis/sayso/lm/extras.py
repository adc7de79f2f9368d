"""Say what to install, before an import fails."""

from importlib.util import find_spec

from sayso.errors import InputError

_EXTRAS = {
    **dict.fromkeys(["numba", "sklearn", "wordfreq"], "lm"),
    **dict.fromkeys(["torch", "transformers"], "neural"),
}


def require(purpose: str, *libraries: str) -> None:
    if extras := sorted({_EXTRAS[name] for name in libraries if not find_spec(name)}):
        raise InputError(
            f"{purpose} needs more than Sayso’s basic installation. In its folder, run: "
            f"pip install '.[{','.join(extras)}]'"
        )
