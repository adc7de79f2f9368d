"""Send orders to the platforms, and look at what has happened there."""

from judgments.domain.recruiting.following import check_next_recruitment
from judgments.domain.recruiting.sending import send_next_order


def tend_platforms() -> bool:
    """One of each, so that neither can starve the other. False if nothing was due."""
    return send_next_order() | check_next_recruitment()
