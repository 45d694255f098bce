"""Makefiles, read just far enough to learn which program they make."""

import posixpath
import re
import shlex
from collections import defaultdict

from referee.bots.languages.common.files import language_of_command
from referee.bots.languages.common.project_files import read_project_file
from referee.bots.languages.common.tree import Tree
from referee.bots.languages.language import Commands

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # in the order in which make looks

_ASSIGNMENT = re.compile(r"(?:export |override )?([\w.-]{1,100})[ \t]*(:{0,2}|\?|\+)=(.*)")
_RULE = re.compile(r"([^:=\t][^:=]*)::?([^=;]*)(?:;(.*))?")
_VARIABLE = re.compile(r"\$[({]([\w.-]{1,100})[)}]")
_CALL = re.compile(r"\$\([^()]*\)|\$\{[^{}]*\}")  # of a function, or a substitution
_OUTPUT = re.compile(r"""(?<!\S)-o ?["']?([^\s"']+)""")
_PROGRAM = re.compile(r"(?:\./)*(?:\w[\w.+-]*/)*\w[\w+-]*(?:\.(?:out|exe|bin))?")
_UNNAMED = re.compile(r"(?:cc|gcc|clang|[cg]\+\+|clang\+\+) (?!(?:.* )?-[co])")
_USUAL_GOALS = ("all", "build", "release", "bot")  # for when the first only prints help
_MAX_LINE = 2000


class _Makefile:
    def __init__(self, written: str) -> None:
        self._variables = {"CC": "cc", "CXX": "c++"}
        self.needs: dict[str, list[str]] = defaultdict(list)  # by target, in the file's order
        self._recipes: dict[str, list[str]] = defaultdict(list)
        targets: list[str] = []
        for line in written.replace("\\\n", " ").split("\n")[:2000]:
            line = line.partition("#")[0].rstrip()[:_MAX_LINE]
            if line.startswith("\t"):
                for target in targets:
                    self._recipes[target].append(line.lstrip("\t @-"))
            elif found := _ASSIGNMENT.fullmatch(line.strip()):
                self._assign(*found.groups())
            elif found := _RULE.fullmatch(self._expand(line)):
                targets = found[1].split()[:20]
                for target in targets:
                    self.needs[target] += found[2].split()
                    self._recipes[target] += filter(None, [found[3]])

    def _assign(self, name: str, operator: str, value: str) -> None:
        if operator == "+":
            value = f"{self._variables.get(name, '')} {value}"
        if operator != "?" or name not in self._variables:
            self._variables[name] = value.strip()[:_MAX_LINE]

    def _expand(self, line: str) -> str:
        for _ in range(5):
            line = _VARIABLE.sub(lambda found: self._variables.get(found[1], ""), line)[:_MAX_LINE]
        for _ in range(5):
            line = _CALL.sub("?", line)  # so that its colons are not taken for a rule's
        return line

    def recipe(self, target: str) -> list[str]:
        return [self._expand(line).replace("$@", target) for line in self._recipes[target][:20]]

    @property
    def goal(self) -> str:
        ordinary = (name for name in self.needs if not re.match(r"\.[A-Za-z_]|.*%", name))
        return self._expand("$(.DEFAULT_GOAL)").strip() or next(ordinary, "")

    def programs(self, tree: Tree, goal: str) -> dict[str, str]:
        """The target that makes each program, among what that goal makes."""
        pending = [goal]
        seen: set[str] = set()
        programs: dict[str, str] = {}
        while pending and len(seen) < 100:
            if (target := pending.pop()) in seen:
                continue
            seen.add(target)
            recipe = self.recipe(target)
            made = [name for line in recipe for name in _OUTPUT.findall(line)]
            needs = self.needs.get(target, [])
            # Make's built-in rules link `bot` from bot.c or bot.o.
            own = {f"{target}{ending}" for ending in (".o", ".c", ".cc", ".cpp")}
            if not recipe and (own.intersection(needs) or own & tree.files.keys()):
                made = [target]
            if not made and any(_UNNAMED.match(line) for line in recipe):
                made = ["a.out"]
            made = [posixpath.normpath(name) for name in made if _PROGRAM.fullmatch(name)]
            programs |= dict.fromkeys(made, target)
            if not made:
                pending += needs
        return programs


def read_makefile(tree: Tree) -> list[Commands]:
    name = next((name for name in MAKEFILES if name in tree.files), None)
    if name is None:
        return []
    makefile = _Makefile(read_project_file(tree, name))
    goals = [makefile.goal, *(goal for goal in _USUAL_GOALS if goal in makefile.needs)]
    targets = next(filter(None, (makefile.programs(tree, goal) for goal in goals)), None)
    if not targets:
        return []
    sources = {
        program: min(tree.starters.intersection(makefile.needs.get(target, ())), default="")
        for program, target in targets.items()
    }
    program = tree.choose(name, sources)
    compiled = [key for key in tree.sources.values() if tree.languages[key].recipes[0].build]
    key = language_of_command(" ".join(makefile.recipe(targets[program])), tree.languages)
    key = key or max(sorted(set(compiled)), key=compiled.count, default=None)
    guessed = sources[program] if len(targets) > 1 else None
    # -B, since objects that came along may be stale, or made for another machine. A bare `make`
    # may build and run tests too, but may also be what makes the folders for the objects.
    builds = [f"make -B {shlex.quote(targets[program])}"]
    builds += ["make -B"] if makefile.goal != targets[program] else []
    return [Commands(key, (f"./{program}",), build, ("make",), name, guessed) for build in builds]
