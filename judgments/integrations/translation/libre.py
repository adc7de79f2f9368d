"""A LibreTranslate server."""

import os
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any

from judgments.integrations.translation.base import Engine, Pairs, SmallerBatchError
from judgments.integrations.translation.remote import PassingError, explanation, patiently, request
from sayso.design.roundtrip import TranslationError


class _RefusedError(TranslationError):
    """Status 400, whose reason is given only in the server's own language."""


class LibreTranslate(Engine):
    name = "LibreTranslate"
    install_hint = (
        "Start Sayso with the server's address in SAYSO_LIBRETRANSLATE_URL, and its key, if it "
        "needs one, in SAYSO_LIBRETRANSLATE_KEY."
    )
    batch_size = 25
    is_remote = True

    def __init__(self) -> None:
        self._url = os.environ.get("SAYSO_LIBRETRANSLATE_URL", "").strip().rstrip("/")
        self._key = os.environ.get("SAYSO_LIBRETRANSLATE_KEY", "").strip()
        self.is_paid = bool(self._key)

    def is_set_up(self) -> bool:
        return bool(self._url)

    @cached_property
    def _targets(self) -> dict[str, list[str]]:
        def ask() -> dict[str, list[str]]:
            try:
                listed = self._call("GET", "/languages", quick=True)
                return {str(each["code"]): list(map(str, each["targets"])) for each in listed}
            except (KeyError, TypeError):
                raise PassingError("sends no list of languages") from None

        return patiently(self.name, ask, patient=False)

    def pairs(self) -> Pairs:
        return {(_plain(s), _plain(t)) for s, targets in self._targets.items() for t in targets}

    def version(self, source: str, target: str) -> str:
        # It tells no version, and servers differ. The address itself may be private.
        return f"server {sha256(self._url.encode()).hexdigest()[:8]}"

    def translate(self, texts: Sequence[str], source: str, target: str) -> list[object]:
        asked = {"q": list(texts), "source": self._code(source), "target": self._code(target)}
        asked |= {"format": "text"} | ({"api_key": self._key} if self._key else {})

        def ask() -> list[object]:
            reply = self._call("POST", "/translate", json=asked)
            if not (isinstance(reply, dict) and isinstance(reply.get("translatedText"), list)):
                raise PassingError("sends no translations")
            return list(reply["translatedText"])

        try:
            return patiently(self.name, ask)
        except _RefusedError:
            if len(texts) == 1:
                raise
            self.batch_size = len(texts) // 2  # The server may have a limit on batches.
            raise SmallerBatchError from None

    def _code(self, language: str) -> str:
        """Of `zh-Hans` and `zh-Hant`, `zh` is the first."""
        return min((c for c in self._targets if _plain(c) == language), default=language)

    def _call(self, method: str, path: str, **options: Any) -> Any:
        status, body = request(method, self._url + path, **options)
        if status == 200:
            return body
        if status == 403:
            raise TranslationError(
                "LibreTranslate refuses the key. Correct SAYSO_LIBRETRANSLATE_KEY."
            )
        raise (_RefusedError if status == 400 else TranslationError)(
            f"LibreTranslate refuses the request (status {status}). Check its address, languages, "
            f"limits and key.{explanation(body, self._key)}"
        )


def _plain(code: str) -> str:
    return code.lower().split("-")[0]
