"""Sending a bot to an arena. It needs none of the server's packages."""

import re
from pathlib import Path
from time import monotonic, sleep
from typing import Any

import requests

from referee.bots.entries.entry import SAMPLE_PREFIX, read_sample_name
from referee.bots.entries.source import read_source
from referee.bots.sample_bots import sample_folders
from referee.errors import RefereeError, UsageError
from referee.text import size

_TIMEOUT = 60
_POLL_SECONDS = 0.5
_PATIENCE_SECONDS = 120  # for an arena that is being restarted


class _Unreachable(RefereeError):
    pass


def pack(bot: str) -> tuple[str, bytes]:
    """A file's name and content. A folder becomes a zip, without such clutter as `.git`."""
    path = Path(bot)
    if bot.startswith(SAMPLE_PREFIX) and not path.exists():
        try:
            path = sample_folders()[read_sample_name(bot.removeprefix(SAMPLE_PREFIX))]
        except ValueError as error:
            raise UsageError(str(error)) from None
    if bot and path.is_dir():
        return f"{path.resolve().name}.zip", read_source(path).archive
    if not path.is_file():
        raise UsageError(f"There is no file or folder '{bot}'.")
    return path.name, path.read_bytes()


class Client:
    def __init__(self, url: str, token: str) -> None:
        if not re.fullmatch("[!-~]+", token):
            raise UsageError("REFEREE_TOKEN is not a token. Copy it again from your invitation.")
        self._url, self._token = url, token

    def send(self, name: str, content: bytes) -> dict[str, Any]:
        limit = self._ask("GET", "/api/status")["upload_size"]
        if len(content) > limit:
            raise RefereeError(f"It is {size(len(content))}, and the limit is {size(limit)}.")
        return self._ask("POST", "/api/submissions", files={"file": (name, content)})

    def verdict(self, id: str) -> dict[str, Any]:
        heard = monotonic()
        while True:
            try:
                submission, heard = self._ask("GET", f"/api/submissions/{id}"), monotonic()
                if submission["status"] in ("accepted", "rejected"):
                    return submission
            except _Unreachable as error:
                if monotonic() > heard + _PATIENCE_SECONDS:
                    raise RefereeError(f"{error} It has your upload: see your page.") from None
            sleep(_POLL_SECONDS)

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _ask(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        try:
            response = requests.request(
                method,
                self._url + path,
                auth=self._authorise,  # as a header, a .netrc would override it
                timeout=_TIMEOUT,
                allow_redirects=False,
                **options,
            )
        except requests.exceptions.SSLError:
            raise RefereeError(f"There is no secure connection to be had at {self._url}.") from None
        except requests.RequestException:
            raise _Unreachable(f"Cannot reach an arena at {self._url}.") from None
        if response.is_redirect:
            raise RefereeError(f"{self._url} leads on to {response.headers['location']}. Use that.")
        try:
            answer = dict(response.json())
        except (TypeError, ValueError):
            answer = {}
        if response.ok and answer.keys() & {"id", "upload_size"}:
            return answer
        if "detail" in answer:
            raise RefereeError(str(answer["detail"]))
        raise _Unreachable(
            f"{self._url} answered {response.status_code} {response.reason}, and not as an arena."
        )
