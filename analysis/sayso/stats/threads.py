"""Keep linear algebra on one thread."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which must be loaded to be found.

    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """Our matrices are small: on a busy machine, BLAS threads made fits up to ten times slower."""
    with _controller().limit(limits=1, user_api="blas"):
        yield
