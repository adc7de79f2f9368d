"""Keep participants' secrets out of the log."""

import logging
import re


class HideTokens(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = re.sub(r"/p/[\w-]+", "/p/…", record.getMessage()), None
        return True
