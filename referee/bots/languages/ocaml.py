"""OCaml, with its libraries `Str` and `Unix`."""

from referee.bots.languages.language import Language, Recipe, Tool

_BUILD = (
    "order=$(ocamldep -sort{includes} {sources})"
    ' && echo "$order" | xargs ocamlopt{includes} -o {program}{libraries}'
)

LANGUAGE = Language(
    title="OCaml",
    aliases=("ml",),
    endings=(".ml",),
    tools=(
        Tool(
            "ocamlopt", "ocaml-nox", beside=("ocamldep", "ocaml"), settings=("/etc/ocamlfind.conf",)
        ),
    ),
    recipes=(Recipe(("./{program}",), _BUILD, ("ocamlopt",)),),
    entry=r"^let (?:\(\)|_) ?=",
    reads=r"\bread_line\b",
    also_compiles=(".mli",),
    libraries={r"\bStr\b": "-I +str str.cmxa", r"\bUnix\b": "-I +unix unix.cmxa"},
    refuses=("mark",),
    flush="flush stdout",
    log="prerr_endline text",
)
