"""Calls to Mechanical Turk's API through boto3: its errors, and its pages."""

import socket
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from judgments.integrations.recruiting import base
from judgments.integrations.recruiting.base import (
    MissingError,
    NotNowError,
    RecruiterError,
    RefusedError,
    UnclearError,
    setting,
    their_words,
)

CLOSED = "Amazon closed Mechanical Turk on 30 September 2026. Recruit on Prolific instead."
_AMAZON = "https://mturk-requester.us-east-1.amazonaws.com"
_BAD_KEYS = ("UnrecognizedClient", "InvalidSignature", "ExpiredToken", "AccessDenied")
_GARBLED = "MTurk sends something other than its JSON."
_making_client = threading.Lock()  # A session is not safe across threads; its clients are.


@cache
def _session() -> Any:
    """Each new one would read the addresses of all Amazon's services again."""
    import boto3

    return boto3.session.Session()


@lru_cache(maxsize=16)
def _client(endpoint: str, key_id: str, secret: str, timeout: float) -> Any:
    from botocore.config import Config

    # A hidden retry would make a first call report that it had been made before.
    config = Config(
        retries={"mode": "standard", "total_max_attempts": 1},
        connect_timeout=5,
        read_timeout=timeout,
        defaults_mode="legacy",
    )
    with _making_client:
        return _session().client(
            "mturk",
            region_name="us-east-1",
            endpoint_url=endpoint,
            aws_access_key_id=key_id,
            aws_secret_access_key=secret,
            config=config,
        )


class Api:
    def __init__(self, key_id: str, secret: str) -> None:
        self._keys = key_id, secret

    def __call__(self, operation: str, key: str = "", **arguments: Any) -> Any:
        """The reply's ``key``, or the whole reply."""
        reply = self._reply(operation, arguments)
        if key and key not in reply:
            raise UnclearError(_GARBLED)
        return reply[key] if key else reply

    def rows(self, operation: str, key: str, **arguments: Any) -> Iterator[Any]:
        """A page may be short or empty and still not be the last."""
        page: dict[str, str] = {}
        while True:
            reply = self(operation, MaxResults=100, **arguments, **page)
            # botocore reads a body that is no JSON as an empty reply, which is not "none found".
            if key not in reply and reply.get("NumResults") != 0:
                raise UnclearError(_GARBLED)
            yield from reply.get(key, [])
            if not reply.get("NextToken"):
                return
            page = {"NextToken": reply["NextToken"]}

    def _reply(self, operation: str, arguments: dict[str, Any]) -> Any:
        from botocore import exceptions

        try:
            client = _client(setting("MTURK_URL", _AMAZON), *self._keys, base.TIMEOUT_SECONDS)
        except exceptions.DataNotFoundError:
            raise RefusedError(f"This version of botocore no longer has MTurk. {CLOSED}") from None
        except ValueError:
            raise NotNowError("SAYSO_MTURK_URL is malformed.") from None
        try:
            return getattr(client, operation)(**arguments)
        except exceptions.ClientError as error:
            raise self._sorted(error.response) from None
        except exceptions.ParamValidationError as error:
            raise RefusedError(f"MTurk would refuse this. {their_words(error)}") from None
        except (exceptions.EndpointConnectionError, exceptions.ConnectTimeoutError) as error:
            if _does_not_resolve(error):
                raise NotNowError(f"MTurk’s address does not exist. {CLOSED}") from None
            raise NotNowError("MTurk cannot be reached.") from None
        except exceptions.BotoCoreError:
            raise UnclearError("MTurk did not answer.") from None

    def _sorted(self, reply: Any) -> RecruiterError:
        status, code = reply["ResponseMetadata"]["HTTPStatusCode"], str(reply["Error"].get("Code"))
        message, own = reply["Error"].get("Message") or "", reply.get("TurkErrorCode") or ""
        if status == 410:
            return RefusedError(f"MTurk answers that it is gone. {CLOSED}")
        if status == 429 or code.startswith("Throttling"):
            return NotNowError("MTurk asks to slow down.")
        if code.startswith(_BAD_KEYS):
            return NotNowError("MTurk refuses the keys. Replace them under Platform accounts.")
        if status >= 500 or code.isdigit():
            return UnclearError(f"MTurk has a fault (status {status}).")
        if "status of: null" in message:
            return NotNowError("MTurk does not yet have the assignment ready for review.")
        if "idempoten" in message.lower():
            return UnclearError("MTurk has had this call before.")
        kind = MissingError if "DoesNotExist" in own else RefusedError
        return kind(f"MTurk refuses this. {their_words(message, *self._keys)}")


def _does_not_resolve(error: BaseException | None) -> bool:
    while error and not isinstance(error, socket.gaierror):
        error = error.__cause__ or error.__context__
    return error is not None
