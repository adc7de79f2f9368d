"""SONA: the server grants credit, so that participants never see the study's token."""

import re
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

from judgments.integrations.recruiting.base import (
    Applied,
    Call,
    Payer,
    RefusedError,
    UnclearError,
    setting,
    their_words,
)
from judgments.integrations.recruiting.http import request

_COMPLETION_URL = {"experiment_id": r"[0-9]{1,10}", "credit_token": r"[\w-]{1,100}"}


def read_completion_url(url: str) -> tuple[str, str, str] | None:
    """The school, the study's number and its token. Any other host is refused.

    >>> read_completion_url("https://uni.sona-systems.com/x?experiment_id=7&credit_token=abc")
    ('uni', '7', 'abc')
    """
    school = re.match(r"https://([a-z0-9-]{1,63})\.sona-systems\.com/", url.strip().lower())
    query = parse_qs(urlsplit(url.strip()).query) if school else {}
    study, token = (re.fullmatch(p, query.get(n, [""])[0]) for n, p in _COMPLETION_URL.items())
    return (school[1], study[0], token[0]) if school and study and token else None


class Sona(Payer):
    """A repeat is safe: one sign-up has one credit."""

    name = "SONA"

    def __init__(self, token: str) -> None:
        self._token = token

    def send(self, call: Call) -> Applied:
        settings = call.offer.settings
        site = setting("SONA_URL", f"https://{settings['school']}.sona-systems.com")
        query = {"experiment_id": settings["experiment"], "credit_token": self._token}
        reply = request(
            self.name,
            "GET",
            f"{site}/services/SonaAPI.svc/WebstudyCredit",
            params=query | {"survey_code": call.worker},
        )
        if not reply.is_success:
            raise RefusedError(f"SONA refuses the request (status {reply.status_code}).")
        try:
            root = ElementTree.fromstring(reply.content)
        except ElementTree.ParseError:
            root = ElementTree.Element("unreadable")
        # A failure also comes with status 200.
        errors = " ".join(t for e in root.iterfind(".//{*}Errors") for t in e.itertext()).strip()
        if not errors and root.findtext(".//{*}Result/{*}credit_status", "").strip() == "G":
            return Applied()
        if not errors:
            raise UnclearError("SONA sends something other than its XML.")
        if call.is_in_doubt and "already" in errors.lower():
            return Applied()
        raise RefusedError(f"SONA grants no credit. {their_words(errors, self._token)}")
