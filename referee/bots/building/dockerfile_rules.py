"""Reading a Dockerfile for what would make the engine itself go to the network, or astray."""

import re
from collections.abc import Iterator

from referee.bots.host_settings import HostSettings
from referee.errors import SubmissionError
from referee.failures import Code, Failure
from referee.sandbox.docker.engine import engine, engine_errors, image_id

_MAYBE_URL = {":", "$", "\\"}  # a variable or an escape could spell one
_HERE_DOCUMENT = re.compile(r"""<<-?["']?([\w.-]+)""")
_SYNONYMS = {"x86_64": "amd64", "x86-64": "amd64", "aarch64": "arm64", "arm64/v8": "arm64"}


def build_failed(code: Code, **details: object) -> Failure:
    return Failure.of(Code.BUILD_FAILED).because(Failure.of(code, **details))


def _instructions(dockerfile: str) -> Iterator[tuple[str, list[str]]]:
    if re.search(r"(?im)^\s*#\s*escape\s*=", dockerfile):
        raise SubmissionError(build_failed(Code.DOCKERFILE_USES, feature="the `escape` directive"))
    lines = [line for line in dockerfile.split("\n") if line.strip()[:1] not in ("", "#")]
    for line in re.sub(r"\\[ \t\r]*\n", "", "\n".join(lines)).split("\n"):
        if words := line.split():
            yield words[0].upper(), words[1:]


def vet(dockerfile: str, host: HostSettings) -> None:
    """Raises SubmissionError."""
    lines = {line.strip() for line in dockerfile.split("\n")}
    stages = {"scratch"}
    for instruction, words in _instructions(dockerfile):
        operands = [word for word in words if not word.startswith("--")]
        flags = [re.sub(r"""["'\\]""", "", word).partition("=")[::2] for word in words]
        if any(end in lines for end in _HERE_DOCUMENT.findall(" ".join(words))):
            raise SubmissionError(
                build_failed(Code.NEEDS_BUILDKIT, feature="it has a here-document (<<)")
            )
        if instruction == "FROM" and operands:
            is_image = operands[0].lower() not in stages
            if is_image:
                _vet_image(operands[0], host)
            for flag, platform in flags:
                if flag == "--platform":
                    _vet_platform(platform, operands[0] if is_image else None)
            stages.update(name.lower() for name in operands[2:3])
        elif instruction == "COPY":
            for flag, image in flags:
                if flag == "--from" and not image.isdigit() and image.lower() not in stages:
                    _vet_image(image, host)
        elif instruction == "ONBUILD":  # it would run unread in a later stage
            raise SubmissionError(build_failed(Code.DOCKERFILE_USES, feature="ONBUILD"))
        elif instruction == "ADD" and not host.build_network and _MAYBE_URL & {*"".join(operands)}:
            raise SubmissionError(build_failed(Code.DOCKERFILE_DOWNLOADS))


def _vet_image(name: str, host: HostSettings) -> None:
    if not re.fullmatch(r"[\w./:@-]+", name):
        raise SubmissionError(build_failed(Code.BASE_IMAGE_UNCLEAR, image=name))
    found = image_id(name)
    if "referee-bot" in name or (found and found in map(image_id, host.hidden_images)):
        raise SubmissionError(build_failed(Code.RIVALS_IMAGE, image=name))
    if found is None and not host.build_network:
        raise SubmissionError(build_failed(Code.NO_BASE_IMAGE, image=name))


def _vet_platform(platform: str, image: str | None) -> None:
    """The engine pulls an image that it has for another platform, and replaces its own with it."""
    if "$" in platform:
        raise SubmissionError(
            build_failed(Code.NEEDS_BUILDKIT, feature="FROM --platform has a variable")
        )
    wanted = platform.lower().removeprefix("linux/")
    with engine_errors():
        ours = engine().version()["Arch"]
        base = engine().inspect_image(image) if image and image_id(image) else {}
    if _SYNONYMS.get(wanted, wanted) not in (ours, "linux"):
        raise SubmissionError(
            build_failed(Code.OTHER_PLATFORM, platform=platform, ours=f"linux/{ours}")
        )
    if base.get("Architecture", ours) != ours:
        raise SubmissionError(
            build_failed(Code.IMAGE_OF_OTHER_PLATFORM, image=image, platform=platform)
        )
