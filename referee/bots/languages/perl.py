"""Perl."""

from referee.bots.languages.language import Language, Recipe, Tool
from referee.failures import Code

LANGUAGE = Language(
    title="Perl",
    aliases=("pl",),
    endings=(".pl",),
    tools=(Tool("perl", "perl", question=("-e", "print $^X"), settings=("/etc/perl",)),),
    recipes=(Recipe(("perl", "-I{folder}", "-Ilib", "{main}")),),
    image="perl:5.40-slim",
    reads=r"<>",
    flush="$| = 1",
    log="print STDERR $text",
    failures={r"Can't locate \S{1,200} in @INC": Code.NO_LIBRARY},
)
