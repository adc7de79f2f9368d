"""Amazon Translate, through boto3."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from judgments.integrations.translation import remote
from judgments.integrations.translation.base import Engine, Pairs
from judgments.integrations.translation.remote import PassingError, patiently
from sayso.design.roundtrip import TranslationError

MAX_BYTES = 10_000
_THEIR_CODES = {"nb": "no"}
_PASSING = ("TooManyRequests", "Throttling", "InternalServer", "ServiceUnavailable")
_KEYS = "refuses the credentials. Correct SAYSO_AMAZON_KEY_ID and SAYSO_AMAZON_SECRET."
_REFUSALS = {
    "UnsupportedLanguagePair": "does not translate between these languages. Choose another pivot.",
    "TextSizeLimitExceeded": "finds a sentence too long. Lower the length limit.",
    "DetectedLanguageLowConfidence": "cannot tell the language. Check the source language.",
    "LimitExceeded": "says that a quota is spent. Raise it, and then resume.",
    "AccessDenied": "denies access. Allow translate:TranslateText and translate:ListLanguages.",
    **dict.fromkeys(["UnrecognizedClient", "InvalidSignature", "ExpiredToken"], _KEYS),
}


def _setting(name: str) -> str | None:
    return os.environ.get(f"SAYSO_AMAZON_{name}", "").strip() or None


class AmazonTranslate(Engine):
    name = "Amazon Translate"
    install_hint = (
        "Start Sayso with SAYSO_AMAZON_REGION, SAYSO_AMAZON_KEY_ID and SAYSO_AMAZON_SECRET."
    )
    batch_size = 1  # A request takes one text.
    is_remote = is_paid = True

    def is_set_up(self) -> bool:
        """Only keys meant for Sayso: others that lie on the machine must not be charged."""
        return all(map(_setting, ("REGION", "KEY_ID", "SECRET")))

    @cached_property
    def _client(self) -> Any:
        import boto3
        from botocore.config import Config

        # botocore's own retries differ between its versions, so they are off.
        config = Config(
            retries={"mode": "standard", "total_max_attempts": 1},
            connect_timeout=5,
            read_timeout=remote.TIMEOUT_SECONDS,
            defaults_mode="legacy",
        )
        try:
            return boto3.session.Session().client(
                "translate",
                region_name=_setting("REGION"),
                endpoint_url=_setting("URL"),
                aws_access_key_id=_setting("KEY_ID"),
                aws_secret_access_key=_setting("SECRET"),
                config=config,
            )
        except ValueError as error:
            raise TranslationError(
                "SAYSO_AMAZON_REGION or SAYSO_AMAZON_URL is malformed."
            ) from error

    def pairs(self) -> Pairs:
        codes, page = set(), dict[str, str]()
        ours = {theirs: code for code, theirs in _THEIR_CODES.items()}
        while True:
            reply = self._call("list_languages", "Languages", patient=False, **page)
            codes |= {ours.get(c, c) for c in (each["LanguageCode"] for each in reply["Languages"])}
            if not reply.get("NextToken"):
                codes = {code.lower() for code in codes - {"auto"}}
                return {(source, target) for source in codes for target in codes}
            page = {"NextToken": reply["NextToken"]}

    def version(self, source: str, target: str) -> str:
        return "API 2017-07-01"

    def translate(self, texts: Sequence[str], source: str, target: str) -> list[object]:
        if long := next((text for text in texts if len(text.encode()) > MAX_BYTES), None):
            raise TranslationError(
                f"Amazon Translate takes up to {MAX_BYTES:,} bytes, and “{long[:40]}…” has "
                f"{len(long.encode()):,}. Lower the length limit."
            )
        way: dict[str, Any] = {
            "SourceLanguageCode": _their_code(source),
            "TargetLanguageCode": _their_code(target),
        }
        key = "TranslatedText"
        return [self._call("translate_text", key, Text=text, **way)[key] for text in texts]

    def _call(self, operation: str, key: str, *, patient: bool = True, **arguments: Any) -> Any:
        from botocore.exceptions import BotoCoreError, ClientError, ParamValidationError

        def ask() -> Any:
            try:
                reply = getattr(self._client, operation)(**arguments)
            except ClientError as error:
                code = str(error.response["Error"].get("Code")).removesuffix("Exception")
                status = error.response["ResponseMetadata"]["HTTPStatusCode"]
                if code in _PASSING or status == 429 or status >= 500:
                    raise PassingError(f"is busy or has a fault ({code})") from None
                other = f"refuses the request ({code}). Check the languages."
                raise TranslationError(f"{self.name} {_REFUSALS.get(code, other)}") from None
            except ParamValidationError:
                raise TranslationError(f"{self.name} has no such language code.") from None
            except BotoCoreError:
                raise PassingError("cannot be reached") from None
            if key not in reply:
                raise PassingError("sends something other than its JSON")
            return reply

        return patiently(self.name, ask, patient=patient)


def _their_code(language: str) -> str:
    primary, _, region = _THEIR_CODES.get(language, language).partition("-")
    return f"{primary}-{region.upper()}" if region else primary
