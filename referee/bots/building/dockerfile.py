"""Building an image from a stranger's Dockerfile.

The engine runs each step in a container of its own making, which takes a memory limit but no
others. So the step is watched from outside.
"""

import re
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from docker.errors import APIError
from requests import RequestException
from urllib3.exceptions import HTTPError

from referee.bots.building.command import over_limit
from referee.bots.building.dockerfile_rules import build_failed, vet
from referee.bots.host_settings import HostSettings
from referee.errors import HostError, SubmissionError
from referee.failures import Code, Failure
from referee.sandbox import guardian
from referee.sandbox.base import Caps
from referee.sandbox.docker.ending import Fate
from referee.sandbox.docker.engine import engine, engine_errors, image_id, statistics
from referee.text import duration

_KEPT_OUTPUT = 8000
_TIME_TO_TELL = 10  # seconds


def build_image(folder: Path, tag: str, caps: Caps, seconds: float, host: HostSettings) -> None:
    """Raises SubmissionError with the build's output."""
    vet((folder / "Dockerfile").read_text("utf-8-sig", errors="replace"), host)
    build = _Build(folder, tag, caps, host.build_network)
    deadline = time.monotonic() + seconds
    with engine_errors():
        untagged = _untagged()
        build.start()
        while build.is_alive() and not build.failure:
            build.join(0.25)
            if time.monotonic() > deadline:
                build.failure = Failure.of(Code.BUILD_TOO_SLOW, limit=duration(seconds))
            build.check_step()
        build.stop()
        if build.failure:
            # Its finished steps. One can print any image's id, but not that of one to come.
            for image in (_untagged() - untagged) & build.images:
                with suppress(APIError):
                    engine().remove_image(image)
    if isinstance(build.engine_error, HostError):
        raise build.engine_error
    if build.engine_error or not (image_id(tag) or build.failure):
        raise HostError("The Docker engine stopped in the middle of a build.")
    if build.failure:
        raise SubmissionError(build.failure.with_output(build.output.strip()))


def _untagged() -> set[str]:
    """By their short ids."""
    found = engine().images(quiet=True, filters={"dangling": True})
    return {str(image).removeprefix("sha256:")[:12] for image in found}


class _Build(threading.Thread):
    """Follows the engine's account of a build, which blocks while a step is silent."""

    def __init__(self, folder: Path, tag: str, caps: Caps, network: bool) -> None:
        super().__init__(daemon=True)
        self._settings: dict[str, Any] = {
            "path": str(folder),
            "tag": tag,
            "nocache": True,  # a cached step may have run under other limits
            "network_mode": None if network else "none",
            "container_limits": {"memory": caps.memory, "memswap": caps.memory},
            "use_config_proxy": network,
        }
        self._caps = caps
        self._step: str | None = None
        self._written: dict[str, int] = {}
        self._tickets: list[int] = []
        self._fate: Fate | None = None  # of the step
        self.output = ""
        self.images: set[str] = set()  # that its output names
        self.failure: Failure | None = None
        self.engine_error: Exception | None = None

    def run(self) -> None:
        previous = ""
        try:
            for news in engine().build(rm=True, forcerm=True, decode=True, **self._settings):
                text = news.get("stream", "")
                self.output = (self.output + text)[-_KEPT_OUTPUT:]
                if news.get("error") and not self.failure:
                    self.failure = self._explain(news["error"])
                self.images.update(re.findall(r"^ ---> ([0-9a-f]{12})\n", text))
                step = re.fullmatch(r" ---> Running in ([0-9a-f]{12})\n", text)
                if step and previous.startswith("Step ") and self._is_new(step[1]):
                    if self._fate:
                        self._fate.close()
                    self._step, self._fate = step[1], Fate(step[1])
                    self._tickets.append(guardian.guard(guardian.Remains(container=step[1])))
                previous = text if text.strip() else previous
                if self.failure:
                    break
        except APIError as error:  # the Dockerfile does not parse
            self.failure = self._explain(str(error.explanation))
        except (RequestException, HTTPError, HostError) as error:
            self.engine_error = error
        except Exception as error:  # the client chokes on its files, such as .dockerignore
            self.failure = build_failed(
                Code.DOCKER_SAYS, problem=f"its files could not be sent to Docker: {error}"
            )
        finally:
            if self._fate:
                self._fate.close()

    def _explain(self, failure: str) -> Failure:
        """Raises HostError if the step did not end by itself."""
        if self._fate:
            self._fate.exit_status(_TIME_TO_TELL if "non-zero code" in failure else 0)
            if self._fate.ran_out_of_memory():
                return over_limit(self._caps, "memory")
        if needs := re.search(
            r"(?i)the --\w+ option(?= requires BuildKit)|unknown flag: \S+", failure
        ):
            return build_failed(Code.NEEDS_BUILDKIT, feature=needs[0])
        return build_failed(Code.DOCKER_SAYS, problem=failure)

    def _is_new(self, container: str) -> bool:
        """A step can print what the engine prints, but only after its own container has gone."""
        with suppress(APIError):
            if self._step and engine().inspect_container(self._step):
                return False
        return container != self._step

    def check_step(self) -> None:
        caps = self._caps
        if (step := self._step) is None:
            return
        if self._fate:
            self._fate.look()
        if statistics(step).processes > caps.processes:
            self.failure = over_limit(caps, "processes")
        with suppress(APIError, KeyError, IndexError):  # the step has just ended
            found = engine().containers(size=True, filters={"id": step})
            self._written[step] = found[0]["SizeRw"]
        if sum(self._written.values()) > caps.disk:
            self.failure = over_limit(caps, "disk")

    def stop(self) -> None:
        while self.is_alive():
            if self._step:
                with suppress(APIError):
                    engine().kill(self._step)
            self.join(0.1)
        for ticket in self._tickets:
            guardian.release(ticket)
