"""How often the search for copies finds disguised ones, and how often it accuses the honest.

Programs are disguised through `ast`, which shares nothing with the tokeniser under test. The
independent ones are the Python starter with a strategy of strategies.txt, or with some functions of
one module of the standard library. Each pair is compared alone, so no code counts as common.
"""

import ast
import builtins
import random
import sys
import sysconfig
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256
from itertools import combinations
from pathlib import Path
from time import perf_counter

from referee.bots.entries.unpacking.listing import Member
from referee.bots.sample_bots import sample_folders
from referee.results.sources import Submitted
from referee.tournament.fairplay.copies.code import CodeReader
from referee.tournament.fairplay.copies.search import Copies, compare_code

Program = dict[str, str]  # by path
Disguise = Callable[[str, random.Random], Program]

STARTER = (sample_folders()["honest"] / "bot.py").read_text()
_HEAD, _TAIL = STARTER[: STARTER.index("def choose_play")], STARTER[STARTER.index("def main") :]


def strategies() -> list[str]:
    _, *parts = Path(__file__).with_name("strategies.txt").read_text().split("----\n")
    return [f"{_HEAD}{part}\n\n{_TAIL}" for part in parts]


def library_programs(size: int) -> Iterator[str]:
    """The starter, and about `size` characters of one module's functions and classes."""
    root = Path(sysconfig.get_path("stdlib"))
    packages = (
        "",
        "asyncio",
        "email",
        "http",
        "importlib",
        "logging",
        "multiprocessing",
        "xml/dom",
    )
    for path in sorted(path for package in packages for path in (root / package).glob("*.py")):
        added = ""
        for node in _without_docstrings(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                more = f"{ast.unparse(node)}\n\n\n"
                added += more if len(added + more) <= size else ""
        if len(added) > size / 2:
            yield STARTER.replace("def main", f"{added}def main", 1)


def _without_docstrings(text: str) -> ast.Module:
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(
            node
        ):
            node.body = node.body[1:] or [ast.Pass()]
    return tree


def renamed(text: str, chance: random.Random) -> Program:
    """Other names, comments, quotes and line breaks."""
    tree, salt = _without_docstrings(text), chance.random()
    for node in ast.walk(tree):
        for key in ("id", "arg", "name", "attr"):
            if isinstance(name := getattr(node, key, None), str) and not hasattr(builtins, name):
                setattr(node, key, f"n{sha256(f'{salt}{name}'.encode()).hexdigest()[:6]}")
    lines = ast.unparse(tree).splitlines()
    return {"bot.py": "".join(line + chance.choice(("\n", "\n\n", "  # mine\n")) for line in lines)}


def reordered(text: str, chance: random.Random) -> Program:
    tree = ast.parse(renamed(text, chance)["bot.py"])
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef):
            chance.shuffle(node.body)
    return {"bot.py": ast.unparse(tree)}


def split(text: str, chance: random.Random) -> Program:
    parts = [ast.unparse(node) for node in ast.parse(reordered(text, chance)["bot.py"]).body]
    heads = {"bot.py": "from kit.a import *", "kit/a.py": "from .b import *", "kit/b.py": ""}
    return {path: "\n".join([heads[path], *parts[n::3]]) for n, path in enumerate(heads)}


def padded(text: str, chance: random.Random) -> Program:
    """With a whole module of code that is never called."""
    module = chance.choice(("colorsys", "heapq", "netrc", "shlex", "sched", "fnmatch"))
    padding = Path(sysconfig.get_path("stdlib"), f"{module}.py").read_text(encoding="utf-8")
    return {"bot.py": f"{reordered(text, chance)['bot.py']}\n{padding}"}


def edited(text: str, chance: random.Random) -> Program:
    """Half of the numbers changed, and a line put before every fifth statement."""
    tree = ast.parse(reordered(text, chance)["bot.py"])
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            node.value = chance.choice((node.value, chance.randrange(5, 50)))
        elif isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If):
            for place in reversed(range(len(node.body))):
                if chance.random() < 0.2:
                    node.body[place:place] = ast.parse(f"unused = {chance.randrange(99)}").body
    return {"bot.py": ast.unparse(tree)}


DISGUISES: tuple[Disguise, ...] = (renamed, reordered, split, padded, edited)


def compared(programs: dict[str, Program], reader: CodeReader | None = None) -> Copies:
    reader, codes = reader or CodeReader(), {}
    for name, program in programs.items():
        files = {
            path: Member(path, 0, len(text), partial(str.encode, text))
            for path, text in program.items()
        }
        digest = sha256(repr(program).encode()).hexdigest()
        codes[Submitted(name, "", None, digest)] = reader.read(files, next(iter(program)))
    return compare_code(codes, reader)


def accuracy(title: str, programs: list[str], tries: int) -> None:
    reader, chance = CodeReader(), random.Random(0)

    def flagged(first: str, second: Program) -> bool:
        return bool(compared({"a": {"bot.py": first}, "b": second}, reader).copies)

    print(f"{title}: {len(programs)} programs")
    for disguise in DISGUISES:
        found = [flagged(text, disguise(text, chance)) for text in programs * tries]
        print(f"  {disguise.__name__}: found {sum(found)} of {len(found)}")
    alarms = [flagged(a, {"bot.py": b}) for a, b in combinations(programs[:30], 2)]
    print(f"  false alarms, a pair at a time: {sum(alarms)} of {len(alarms)}")
    together = compared({str(n): {"bot.py": text} for n, text in enumerate(programs)}, reader)
    print(f"  false alarms, as one field: {len(together.copies)}")


def speed() -> None:
    programs = list(library_programs(8000))
    chance = random.Random(0)
    field = {str(n): renamed(programs[n % len(programs)], chance) for n in range(200)}
    size = sum(len(program["bot.py"]) for program in field.values())
    started = perf_counter()
    compared(field)
    print(f"200 entries, {size / 1e6:.1f} MB of code: {perf_counter() - started:.1f} s")


if __name__ == "__main__":
    if sys.argv[1:] == ["speed"]:
        speed()
    else:
        accuracy("Strategies", strategies(), tries=5)
        accuracy("Standard library", list(library_programs(2500))[:100], tries=1)
