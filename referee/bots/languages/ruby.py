"""Ruby."""

from referee.bots.languages.language import OPENSSL, Language, Recipe, Tool
from referee.failures import Code

LANGUAGE = Language(
    title="Ruby",
    aliases=("rb",),
    endings=(".rb",),
    tools=(
        Tool(
            "ruby",
            "ruby",
            question=("-e", "puts RbConfig.ruby"),
            settings=("/var/lib/gems", *OPENSSL),
        ),
    ),
    recipes=(Recipe(("ruby", "{main}")),),
    image="ruby:3.3-slim",
    template="ruby",
    variables={"RUBYLIB": "lib:src"},
    entry=r"__FILE__ ==|== __FILE__",
    reads=r"\bgets\b|\bARGF\b",
    tool_files=r"bin/(setup|console)",
    refuses=("ansi",),
    flush="$stdout.flush",
    log="warn text",
    failures={r"cannot load such file -- ": Code.NO_LIBRARY},
)
