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
from referee.failures import Code, Failure

_COPY = re.compile(r" ?\(\d+\)|[ _-]+copy( ?\(?\d+\)?)?|[ -]\d{1,2}", re.I)
_DISGUISES = {".ipynb": Code.NOTEBOOK, ".txt": Code.HIDDEN_ENDING} | dict.fromkeys(
    (".rtf", ".doc", ".docx", ".pdf"), Code.CODE_IN_A_DOCUMENT
)
_COMPILED = (".exe", ".dll", ".class", ".pyc")
_DATA = re.compile(r"\.(ya?ml|json|xml|toml|properties)$")
_CHOOSE = "To play another, remove the rest or add a bot.yaml that says how to `run` the bot."


def passed_over(tree: Tree, chosen: Commands) -> list[str]:
    """Warnings that name the file which plays, and those which may have been meant."""
    main = chosen.guessed or chosen.main
    if main not in tree.files:
        return []
    is_starter = _is_starter(tree.files[main])
    copies = [name for name in tree.files if _is_copy(name, main)]
    rivals = list(copies)
    if chosen.guessed or is_starter:
        mentioned = "" if is_starter else tree.code(main)
        own = tree.uses.get(main, set())
        rivals += [
            name
            for name in sorted(tree.starters)
            if (is_starter or tree.reads_input(name) or tree.only_greets(name))
            and not (name in own or posixpath.basename(name) in mentioned)
        ]
        rivals += [name for name in tree.files if _disguise(name, tree.languages)]
    if main.endswith(".ts"):  # what tsc made of it
        rivals = [name for name in rivals if posixpath.basename(name) != f"{stem(main)}.js"]
    same = [name for name in copies if tree.files[name] == tree.files[main]]
    rivals = [name for name in dict.fromkeys(rivals) if name not in (main, *same)]
    if not rivals:
        return []
    starter = ", which is the starter bot unchanged" if is_starter else ""
    cure = _disguise(rivals[0], tree.languages) or _CHOOSE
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


def no_main_file(tree: Tree) -> SubmissionError:
    top = sorted({"".join(name.partition("/")[:2]) for name in tree.files})
    cause = next(filter(None, (_disguise(name, tree.languages) for name in tree.files)), None)
    failure = Failure.of(Code.NO_MAIN_FILE, files=some(top))
    return SubmissionError(failure.because(cause or _why_no_source(tree)))


def _why_no_source(tree: Tree) -> Failure:
    names = [name for name in tree.files if not is_paperwork(tuple(name.split("/")))]
    if not names:
        return Failure.of(Code.ONLY_DOCUMENTS)
    if compiled := [name for name in names if name.lower().endswith(_COMPILED)]:
        return Failure.of(Code.COMPILED_ALREADY, file=some(compiled[:1]))
    for name in names:
        is_code = "." in name and (has_bot_name(name) or "src/" in name) and not _DATA.search(name)
        if is_code and not (is_left_by_a_tool(name) or language_of_file(name, tree.languages)):
            return Failure.of(Code.UNKNOWN_ENDING, file=some([name]))
    return Failure.of(Code.NO_TELLING_NAME)


def _disguise(name: str, languages: Languages) -> Failure | None:
    """For a file that holds a program in a form that cannot play."""
    base, ending = posixpath.splitext(name)
    code = _DISGUISES.get(ending.lower())
    if not code or "node_modules/" in name:
        return None
    is_code = code is Code.NOTEBOOK or language_of_file(base, languages)
    return Failure.of(code, file=some([name]), proper=some([base])) if is_code else None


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
