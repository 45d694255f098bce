"""A Docker image that needs no registry: it is empty, and borrows this machine's programs."""

import hashlib
import io
import os
import tarfile
from glob import glob

from referee.bots.building.cache import cache_folder
from referee.bots.building.toolchains import find_toolchains
from referee.bots.host_settings import HostSettings
from referee.bots.languages.known import LANGUAGES
from referee.bots.languages.settings import LanguageSettings
from referee.sandbox.base import SYSTEM_PATH
from referee.sandbox.docker.engine import engine, engine_errors, image_id
from referee.sandbox.exposure import SYSTEM_FOLDERS, exposed


def borrowing_host() -> HostSettings:
    """Under it, Python bots run in Docker on this Linux machine's own Python."""
    toolchains = find_toolchains({}, cache_folder())
    path = ":".join((os.path.dirname(toolchains.programs["python3"]), SYSTEM_PATH))
    # The engine puts its init in /sbin, which as a link would lead under the borrowed /usr.
    folders = [folder for folder in SYSTEM_FOLDERS if folder != "/sbin"]
    tag = f"referee-probe:{hashlib.sha256(repr((path, folders)).encode()).hexdigest()[:12]}"
    if image_id(tag) is None:
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            for folder in folders:
                if os.path.lexists(folder):
                    tar.add(folder, recursive=False)
        repository, version = tag.split(":")
        with engine_errors():
            engine().import_image_from_data(
                archive.getvalue(), repository, version, changes=[f'ENV PATH="{path}"']
            )
    python = toolchains.programs.installed("python3")
    tools = [tool for language in LANGUAGES.values() for tool in language.tools]
    settings = [found for tool in tools for pattern in tool.settings for found in glob(pattern)]
    roots = (*(python.readable if python else ()), *settings)
    languages = {"python": LanguageSettings(image=tag)}
    return HostSettings("docker", read_only=exposed(roots, ()), languages=languages)
