"""A submission's own `bot.yaml`."""

import re

from pydantic import ConfigDict

from referee.bots.entries.source import Source
from referee.bots.languages.names import OfferedLanguageName
from referee.errors import SubmissionError
from referee.failures import Code
from referee.parsing.commands import Command, ShellCommand
from referee.parsing.document import Document
from referee.parsing.section import Section

MAX_BYTES = 16 * 1024

_FILE_NAMES = ("bot.yaml", "bot.yml", "bot.yaml.txt")  # Notepad adds the last ending unasked
_ORGANISERS_KEYS = re.compile(
    "name|owner|image|docker|sandbox|read_only|mounts?|volumes|network"
    "|limits|startup|decision|bank|timeout|memory|processes|disk"
)


class Manifest(Section):
    """How a submission is built and run. What is left out follows from its main file."""

    model_config = ConfigDict(title="bot.yaml")

    build: ShellCommand | None = None
    """A shell command, run once at the top of the submission. An empty one means no build."""
    run: Command | None = None
    """What starts the bot: a list of words, or a line that is split as a shell would split it."""
    language: OfferedLanguageName | None = None
    """Chooses the toolchain and the default image, where the commands and files do not tell."""

    @classmethod
    def explain_unknown(cls, key: str) -> str:
        if _ORGANISERS_KEYS.fullmatch(key.lower()):
            return (
                "a submission cannot choose its name, image, limits or mounts; the tournament's "
                f"config does. Remove this key: bot.yaml takes only {cls.known_keys()}."
            )
        return super().explain_unknown(key)


def read_manifest(source: Source) -> Manifest:
    """An empty manifest if there is no such file. Raises SubmissionError."""
    names = [name for name in source.files if name.lower() in _FILE_NAMES]
    if not names:
        return Manifest()
    if len(names) > 1:
        raise SubmissionError(Code.TWO_BOT_YAMLS, one=names[0], other=names[1])
    document = Document(names[0], source.files[names[0]].content, MAX_BYTES)
    manifest = Manifest.read(document)
    if manifest is None or document.report():
        raise SubmissionError(Code.BAD_BOT_YAML, problems=document.report())
    return manifest
