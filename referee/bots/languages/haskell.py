"""Haskell, with the libraries that come with GHC."""

from referee.bots.languages.language import Language, Recipe, Tool
from referee.failures import Code

_BUILD = "ghc -O -i{folder}:src:lib -outputdir .build -o {program} {main}"

LANGUAGE = Language(
    title="Haskell",
    aliases=("hs",),
    endings=(".hs",),
    tools=(
        Tool(
            "ghc",
            "ghc",
            question=("--print-libdir",),
            answer=r"(?P<root>/.+?)/lib\b",
            settings=("/var/lib/ghc",),
        ),
    ),
    recipes=(Recipe(("./{program}",), _BUILD, ("ghc",)),),
    image="haskell:9.8-slim",
    entry=r"^main\b",
    reads=r"\b(getLine|getContents|interact)\b",
    tool_files=r"Setup\.hs",
    linked=True,
    flush="hFlush stdout",
    log="hPutStrLn stderr text",
    failures={r"Could not find module [\u2018`]": Code.NO_LIBRARY},
)
