"""One entry of the config's `bots`, as it is written."""

from typing import Annotated, Self

from pydantic import field_validator, model_validator

from referee import text
from referee.bots.languages.names import LanguageName
from referee.bots.sample_bots import sample_folders
from referee.parsing.commands import Command, ShellCommand
from referee.parsing.section import Section
from referee.parsing.values import (
    Image,
    Name,
    Regex,
    Text,
    describe,
    one_or_many,
    scalar,
)

SAMPLE_PREFIX = "sample:"

_RIVALS = (
    ("path", "sample"),
    ("path", "download"),
    ("download", "sample"),
    ("name", "name_from"),
    ("owner", "owner_from"),
)


def read_sample_name(written: str) -> str:
    samples, name = sample_folders(), written.strip().lower()
    if name not in samples:
        hint = text.did_you_mean(name[:100], samples)
        hint = hint or f" Expected {text.listing(samples, 'or')}."
        raise ValueError(f"there is no sample bot {describe(written)}.{hint}")
    return name


class Override(Section):
    """What is different for one bot of a download or a pattern."""

    name: Name | None = None
    """Another name for the bot."""
    person: Name | None = None
    """Whose work it is, where its name does not tell."""
    owner: Name | None = None
    """Its owner."""
    image: Image | None = None
    """The Docker image in which its files are built and run."""
    build: ShellCommand | None = None
    """Replaces its `build`. An empty one means no build."""
    run: Command | None = None
    """Replaces its `run`."""
    language: LanguageName | None = None
    """Replaces its `language`."""


class Entry(Section):
    """One bot, or a pattern or a download that holds several. A bare string is a `path`."""

    shorthand = "path"

    path: Text | None = None
    """A folder, a source file, an executable, an archive, or a pattern such as `uploads/*.zip`."""
    download: Annotated[list[Text], one_or_many()] | None = None
    """A class, from a course platform or with one item a person. Of several, the later counts."""
    sample: Annotated[str, scalar(read_sample_name, "a name", {"type": "string"})] | None = None
    """A sample bot that ships with the referee."""
    image: Image | None = None
    """A Docker image: the bot itself, or with `path`, where those files are built and run."""
    name: Name | None = None
    """The bot's name. Default: that of its file, folder, sample or image."""
    person: Name | None = None
    """Whose work it is. It takes the place of what they sent in the entries above."""
    name_from: Regex | None = None
    """A regular expression whose first group picks the bot's name out of its file's name."""
    owner: Name | None = None
    """Bots with the same owner never share a table."""
    owner_from: Regex | None = None
    """A regular expression whose first group picks the owner out of the file's name."""
    build: ShellCommand | None = None
    """Replaces the submission's own `build`. An empty one means no build."""
    run: Command | None = None
    """Replaces the submission's own `run`."""
    language: LanguageName | None = None
    """Replaces the submission's own `language`."""
    skip: Annotated[list[Text], one_or_many()] | None = None
    """What is nobody's entry in a download or a pattern, by name."""
    overrides: dict[str, Override] | None = None
    """By name, what is different for single bots of a download or a pattern."""

    @property
    def commands(self) -> str:
        return " ".join((self.build or "", *(self.run or ())))

    @model_validator(mode="before")
    @classmethod
    def _sample_as_on_the_command_line(cls, value: object) -> object:
        if isinstance(value, str) and value.startswith(SAMPLE_PREFIX):
            return {"sample": value.removeprefix(SAMPLE_PREFIX)}
        return value

    @field_validator("overrides", mode="before")
    @classmethod
    def _by_name(cls, value: object) -> object:
        if not isinstance(value, dict):
            raise ValueError(
                "expected names with their changes, as in `{ann: {run: ./bot}}`, "
                f"not {describe(value)}."
            )
        return value

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for one, other in _RIVALS:
            if getattr(self, one) and getattr(self, other):
                raise ValueError(f"expected `{one}` or `{other}`, not both.")
        if not (self.path or self.download or self.sample or self.image):
            raise ValueError(
                "expected a `path`, a `sample` or an `image` in this entry, or a `download`."
            )
        if self.download and (self.name or self.person):
            raise ValueError("a download's bots are named after its people. Use `overrides`.")
        if not (self.path or self.download):
            if self.name_from or self.owner_from:
                raise ValueError("`name_from` and `owner_from` need a `path` or a `download`.")
            if self.skip or self.overrides:
                raise ValueError("`skip` and `overrides` need a `path` or a `download`.")
            if self.build and not self.sample:
                raise ValueError("`build` needs a `path`: an image alone has no files to build.")
        return self
