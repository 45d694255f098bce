"""Reading a Dockerfile for what would make the engine itself go to the network, or astray."""

import re
from collections.abc import Iterator

from referee.bots.host_settings import HostSettings
from referee.errors import SubmissionError
from referee.sandbox.docker.engine import engine, engine_errors, image_id

NO_BUILDKIT = (
    "That needs BuildKit, and entries are built by Docker's classic builder. "
    "Use plain FROM, RUN and COPY, and try it with `DOCKER_BUILDKIT=0 docker build .`"
)

_MAYBE_URL = {":", "$", "\\"}  # a variable or an escape could spell one
_ALLOW_NETWORK = "or allow the network with `docker: {build_network: true}`"
_HERE_DOCUMENT = re.compile(r"""<<-?["']?([\w.-]+)""")
_SYNONYMS = {"x86_64": "amd64", "x86-64": "amd64", "aarch64": "arm64", "arm64/v8": "arm64"}


def _instructions(dockerfile: str) -> Iterator[tuple[str, list[str]]]:
    if re.search(r"(?im)^\s*#\s*escape\s*=", dockerfile):
        raise SubmissionError("build failed: a Dockerfile may not change its escape character")
    lines = [line for line in dockerfile.split("\n") if line.strip()[:1] not in ("", "#")]
    for line in re.sub(r"\\[ \t\r]*\n", "", "\n".join(lines)).split("\n"):
        if words := line.split():
            yield words[0].upper(), words[1:]


def vet(dockerfile: str, host: HostSettings) -> None:
    """Raises SubmissionError."""
    lines = {line.strip() for line in dockerfile.split("\n")}
    stages = {"scratch"}
    for instruction, words in _instructions(dockerfile):
        plain = [word for word in words if not word.startswith("--")]
        flags = [re.sub(r"""["'\\]""", "", word).partition("=")[::2] for word in words]
        if any(end in lines for end in _HERE_DOCUMENT.findall(" ".join(words))):
            raise SubmissionError(f"build failed: it has a here-document (<<). {NO_BUILDKIT}")
        if instruction == "FROM" and plain:
            is_image = plain[0].lower() not in stages
            if is_image:
                _vet_image(plain[0], host)
            for flag, platform in flags:
                if flag == "--platform":
                    _vet_platform(platform, plain[0] if is_image else None)
            stages.update(name.lower() for name in plain[2:3])
        elif instruction == "COPY":
            for flag, image in flags:
                if flag == "--from" and not image.isdigit() and image.lower() not in stages:
                    _vet_image(image, host)
        elif instruction == "ONBUILD":  # it would run unread in a later stage
            raise SubmissionError("build failed: a Dockerfile may not use ONBUILD")
        elif instruction == "ADD" and not host.build_network and _MAYBE_URL & {*"".join(plain)}:
            raise SubmissionError(
                f"build failed: ADD may not download. Use COPY, {_ALLOW_NETWORK}."
            )


def _vet_image(name: str, host: HostSettings) -> None:
    if not re.fullmatch(r"[\w./:@-]+", name):
        raise SubmissionError(f"build failed: name the base image outright, not as {name}")
    found = image_id(name)
    if "referee-bot" in name or (found and found in map(image_id, host.hidden_images)):
        raise SubmissionError(f"build failed: {name} is another entrant's image")
    if found is None and not host.build_network:
        raise SubmissionError(
            f"build failed: Docker has no image {name}. Run `docker pull {name}`, {_ALLOW_NETWORK}."
        )


def _vet_platform(platform: str, image: str | None) -> None:
    """The engine pulls an image that it has for another platform, and replaces its own with it."""
    if "$" in platform:
        raise SubmissionError(f"build failed: FROM --platform has a variable. {NO_BUILDKIT}")
    wanted = platform.lower().removeprefix("linux/")
    with engine_errors():
        ours = engine().version()["Arch"]
        base = engine().inspect_image(image) if image and image_id(image) else {}
    if _SYNONYMS.get(wanted, wanted) not in (ours, "linux"):
        raise SubmissionError(
            f"build failed: FROM asks for the platform {platform}, and this machine is "
            f"linux/{ours}. Leave --platform out."
        )
    if base.get("Architecture", ours) != ours:
        raise SubmissionError(
            f"build failed: Docker's {image} is not for {platform}. Run `docker pull {image}`."
        )
