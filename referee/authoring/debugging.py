"""From a fault to a debugger: the bot's input in a file, and the commands that run it on that.

A sandbox allows no debugger, and the bot may be a stranger's, so the referee starts none. To find
where a signal struck, it feeds the same input to a copy that reports its own crashes.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import NamedTemporaryFile

from msgspec import structs

from referee.bots.bot import Bot
from referee.bots.building.builder import Builder, Built
from referee.errors import SubmissionError
from referee.match.game_record import Fault
from referee.match.process import BotProcess, NoReplyError, Watchdog
from referee.match.protocol.framing import BadMessageError
from referee.sandbox.limits import Limits
from referee.sandbox.log import Log
from referee.sandbox.systems import system
from referee.text import one_line, printable

_SIGNAL = re.compile(r"killed by SIG(SEGV|ABRT|BUS|FPE|ILL|TRAP)")
_NATIVE = ("c", "cpp")
_COMPILER = re.compile(r"(?<![\w./=-])(cc|gcc|c\+\+|g\+\+|clang|clang\+\+)(?= )")
_SANITIZE = "-g -fsanitize=address"
_REPORTING = {
    "PYTHONFAULTHANDLER": "1",
    "ASAN_OPTIONS": "handle_abort=1:handle_sigill=1:handle_sigtrap=1:detect_leaks=0",
}
_FRAMES = re.compile(
    r'^ +File "(?P<file>.+)", line (?P<line>\d+) in (?P<function>.+)'
    r"|^ +#\d+ 0x\w+ in (?P<c_function>.+) (?P<c_file>\S+?):(?P<c_line>\d+)(:\d+)?$",
    re.MULTILINE,
)
_MOST_FRAMES = 5


@dataclass(frozen=True)
class Reproduction:
    input: str  # the file's path
    command: str
    debugger: str | None
    where: list[str]  # a signal struck, innermost call first

    def describe(self, name: str) -> Iterator[str]:
        if self.where:
            yield f"{one_line(name)} crashed in:"
            yield from (f"  {one_line(frame)}" for frame in self.where)
        yield f"The input of {one_line(name)} up to its fault is saved. To run it, with no sandbox:"
        yield f"  {printable(self.command)}"
        if self.debugger:
            yield "Or in a debugger, if it takes the file as its argument, as the templates do:"
            yield f"  {printable(self.debugger)}"


def reproduce(
    bot: Bot, lines: Sequence[bytes], fault: Fault, builder: Builder, limits: Limits
) -> Reproduction:
    """`lines` are all that the process got, up to the one at which it faulted."""
    with NamedTemporaryFile(prefix="referee-input-", suffix=".jsonl", delete=False) as file:
        file.writelines(lines)
    signalled = fault.kind == "crash" and _SIGNAL.search(fault.message)
    where = _locate(bot, lines, builder, limits) if signalled else []
    command, debugger = _commands(bot, builder.build(bot.program, limits), system.quote(file.name))
    return Reproduction(file.name, command, debugger, where)


def _commands(bot: Bot, built: Built, saved: str) -> tuple[str, str | None]:
    program, launch = bot.program, built.launch
    if program.needs_docker and launch.folder is None:
        docker = ["docker", "run", "--rm", "-i", "--network", "none", str(launch.image)]
        return f"{shlex.join([*docker, *program.run])} < {saved}", None
    own = _own_folder(bot, built)
    variables = dict(launch.variables)
    if program.language == "python":
        variables["PYTHONHASHSEED"] = "0"

    def command(build: str | None, run: str) -> str:
        return system.command_line(own or launch.folder, build if own else None, variables, run)

    run, debugger = shlex.join(program.run), None
    if program.language == "python" and re.fullmatch(r"python[\d.]* (-m )?[^-].*", run):
        debugger = command(program.build, f"{run.replace(' ', ' -m pdb ', 1)} {saved}")
    elif program.language in _NATIVE and run.startswith("./"):
        with_symbols = (
            _with_flags(re.sub(r" -O\w?\b", "", program.build), "-g") if program.build else None
        )
        debugger = command(with_symbols, f"gdb --args {run} {saved}")
    return command(program.build, f"{run} < {saved}"), debugger


def _own_folder(bot: Bot, built: Built) -> Path | None:
    """Where its author edits it. An archive or a sample has only the referee's finished build."""
    folder = Path(bot.origin).absolute()
    if folder.is_file() and "*" not in (bot.program.build or ""):
        folder = folder.parent
    return folder if all((folder / name).exists() for name in built.packages.files.names) else None


def _with_flags(build: str, flags: str) -> str:
    if _COMPILER.search(build):
        return _COMPILER.sub(rf"\1 {flags}", build)
    return f"export CC='cc {flags}' CXX='c++ {flags}' MAKEFLAGS=e; {build}"


def _locate(bot: Bot, lines: Sequence[bytes], builder: Builder, limits: Limits) -> list[str]:
    """Empty if it cannot be told. The other runtimes write it in the log by themselves."""
    program, log = bot.program, Log()
    if program.language in _NATIVE and program.build:
        program = structs.replace(program, build=_with_flags(program.build, _SANITIZE))
    elif program.language != "python":
        return []
    try:
        built = builder.build(program, limits)
        variables = (*built.launch.variables, *_REPORTING.items())
        confined = built.sandbox.start(replace(built.launch, variables=variables))
    except SubmissionError:
        return []
    process = BotProcess(confined, log, Watchdog(), limits.decision_ms)
    with closing(process), suppress(NoReplyError, BadMessageError):
        for line in lines:
            process.ask(line, limits.startup_ms + limits.bank_ms)
    return list(dict.fromkeys(_own_frames(log.text(), built)))[:_MOST_FRAMES]


def _own_frames(log: str, built: Built) -> Iterator[str]:
    """Of the first stack in the last report. A sanitizer goes on to where memory was allocated."""
    report = re.split("Fatal Python error|ERROR: AddressSanitizer", log)[-1]
    stack = next((part for part in report.split("\n\n") if _FRAMES.search(part)), "")
    names = sorted(built.packages.files.names, key=len, reverse=True)
    for frame in _FRAMES.finditer(stack):
        path = "/" + Path(frame["file"] or frame["c_file"]).as_posix()
        if name := next((name for name in names if path.endswith(f"/{name}")), None):
            function = frame["function"] or frame["c_function"]
            yield f"{function} at {name}:{frame['line'] or frame['c_line']}"
