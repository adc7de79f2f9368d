"""Send orders to the platforms, and look at what has happened there."""

import logging
import time
from typing import NoReturn

from django.db import close_old_connections

from judgments.domain.recruiting.following import check_next_recruitment
from judgments.domain.recruiting.sending import send_next_order

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1


def tend_platforms() -> bool:
    """One of each, so that neither can starve the other. False if nothing was due."""
    return send_next_order() | check_next_recruitment()


def tend_forever() -> NoReturn:
    while True:
        try:
            worked = tend_platforms()
        except Exception:  # What was in hand is taken again when its lease ends.
            logger.exception("Could not tend the platforms")
            worked = False
        close_old_connections()
        if not worked:
            time.sleep(_POLL_SECONDS)
