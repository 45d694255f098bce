"""What to tell people when another file could have been the bot, or when none could."""

import posixpath
import re
from collections.abc import Sequence
from functools import cache

from referee.bots.entries.unpacking.uploads import is_paperwork
from referee.bots.languages.common.files import has_bot_name, language_of_file, some, stem
from referee.bots.languages.common.make import MAKEFILES
from referee.bots.languages.common.tree import Tree, is_left_by_a_tool
from referee.bots.languages.known import LANGUAGES, PROJECT_FILES
from referee.bots.languages.language import Commands, Languages
from referee.bots.sample_bots import sample_folders
from referee.errors import SubmissionError

_COPY = re.compile(r" ?\(\d+\)|[ _-]+copy( ?\(?\d+\)?)?|[ -]\d{1,2}", re.I)
_DISGUISES = (".txt", ".rtf", ".doc", ".docx", ".pdf")
_COMPILED = (".exe", ".dll", ".class", ".pyc")
_DATA = re.compile(r"\.(ya?ml|json|xml|toml|properties)$")
_CHOOSE = "add a bot.yaml that says how to `run` the bot"


def passed_over(tree: Tree, chosen: Commands) -> list[str]:
    """Warnings that name the file which plays, and those which may have been meant."""
    main = chosen.guessed or chosen.main
    if main not in tree.files:
        return []
    is_starter = _is_starter(tree.files[main])
    rivals = [name for name in tree.files if _is_copy(name, main)]
    if chosen.guessed or is_starter:
        mentioned = "" if is_starter else tree.code(main)
        own = tree.uses.get(main, set())
        rivals += [
            name
            for name in sorted(tree.starters)
            if (is_starter or tree.reads_input(name) or tree.only_greets(name))
            and not (name in own or posixpath.basename(name) in mentioned)
        ]
        rivals += [name for name in tree.files if _cure(name, tree.languages)]
    if main.endswith(".ts"):  # what tsc made of it
        rivals = [name for name in rivals if posixpath.basename(name) != f"{stem(main)}.js"]
    content = tree.files[main]
    rivals = [name for name in dict.fromkeys(rivals) if tree.files[name] != content]
    if not rivals:
        return []
    starter = ", which is the starter bot unchanged" if is_starter else ""
    cure = _cure(rivals[0], tree.languages) or f"To play another, remove the rest or {_CHOOSE}."
    return [f"The bot is taken to be {some([main])}{starter}, not {some(rivals, 'or')}. {cure}"]


def unused_projects(tree: Tree, chosen: Commands, damage: Sequence[Exception]) -> list[str]:
    """Warnings of project files that are misnamed, damaged or passed over."""
    main = some([chosen.main])
    proper = {name.lower(): name for name in PROJECT_FILES if name not in tree.files}
    warnings = [
        f"{some([name])} is not used. Rename it to {meant}."
        for name in tree.files
        if (meant := proper.get(name.lower()) or proper.get(name.lower().removesuffix(".txt")))
        and name not in MAKEFILES
    ]
    warnings += [f"The bot is taken to be {main}, since {problem}" for problem in damage]
    makefile = next((name for name in MAKEFILES if name in tree.files), None)
    if makefile and chosen.main not in (makefile, "CMakeLists.txt") and "make" not in chosen.tools:
        warnings.append(
            f"The bot is taken to be {main}, and its {makefile} is not used. "
            "To use it, add a bot.yaml with `build: make` and how to `run` the bot."
        )
    return warnings


def top_of(tree: Tree) -> list[str]:
    return sorted({"".join(name.partition("/")[:2]) for name in tree.files})


def no_main_file(tree: Tree) -> SubmissionError:
    cure = next(filter(None, (_cure(name, tree.languages) for name in tree.files)), None)
    return SubmissionError(f"no main file among {some(top_of(tree))}. {cure or _no_source(tree)}")


def _no_source(tree: Tree) -> str:
    from pygments.lexers import find_lexer_class_for_filename  # slow to import

    names = [name for name in tree.files if not is_paperwork(tuple(name.split("/")))]
    if not names:
        return "It holds only documents. Send the bot's source files too."
    if compiled := [name for name in names if name.lower().endswith(_COMPILED)]:
        return f"{some(compiled[:1])} is compiled already. Send the source files, or {_CHOOSE}."
    unknown = (
        n for n in names if not (is_left_by_a_tool(n) or language_of_file(n, tree.languages))
    )
    for name in unknown:
        if "." in name and (has_bot_name(name) or "src/" in name) and not _DATA.search(name):
            lexer = find_lexer_class_for_filename(name)
            return (
                f"{some([name])} is in {lexer.name if lexer else 'a language'}, which the referee "
                "does not know. The organiser can define it under `languages`, "
                f"or you can {_CHOOSE}."
            )
    return f"Name it like bot.py or bot.c, or {_CHOOSE}."


def _cure(name: str, languages: Languages) -> str | None:
    """For a file that holds a program in a form that cannot play."""
    base, ending = posixpath.splitext(name)
    if "node_modules/" in name:
        return None
    if ending.lower() == ".ipynb":
        return (
            f"{some([name])} is a notebook, which cannot play. Export it as a Python script, "
            "as with `jupyter nbconvert --to script`, and send that."
        )
    if ending.lower() == ".txt" and language_of_file(base, languages):
        return f"Rename {some([name])} to {some([base])}. Windows may be hiding its last ending."
    if ending.lower() in _DISGUISES and language_of_file(base, languages):
        return f"{some([name])} is a document. Send the code as plain text, named {some([base])}."
    return None


def _is_copy(name: str, original: str) -> bool:
    """As a browser, a file manager or a course platform names a second file of the same name."""
    base, ending = posixpath.splitext(original)
    if not (name.startswith(base) and name.endswith(ending)):
        return False
    return _COPY.fullmatch(stem(name).removeprefix(stem(original))) is not None


def _is_starter(content: bytes) -> bool:
    return content.split() in _starters() if len(content) < 20_000 else False


@cache
def _starters() -> list[list[bytes]]:
    """The templates' words, which no change of line ends alters."""
    folders = [sample_folders()[each.template] for each in LANGUAGES.values() if each.template]
    paths = [path for folder in folders for path in folder.iterdir() if path.suffix != ".yaml"]
    return [path.read_bytes().split() for path in paths if path.stem.lower() == "bot"]
