"""The plain Python samples as strategies in this process. They are the referee's own code.

Each does here what its `main` does with a request, and the tests hold the two to the same games.
"""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from random import Random
from types import CodeType, ModuleType
from typing import Any

from referee.bots.entries.entry import SAMPLE_PREFIX
from referee.bots.sample_bots import sample_folders
from referee.text import listing
from referee.training.seats import Strategy
from referee.valepaska.messages import Message


@cache
def _code(name: str) -> CodeType:
    path = sample_folders()[name] / "bot.py"
    return compile(path.read_bytes(), path, "exec")


def _one_file(name: str, hello: Message) -> Callable[[Message], Any]:
    bot: dict[str, Any] = {"__name__": name}
    exec(_code(name), bot)
    bot["random"] = random = Random()  # in place of the module, which other seats use too
    memory: list[Any] = []  # only `counter` has one

    def answer(request: Message) -> Any:
        for event in request["events"]:
            if event["type"] == "game_start":
                random.seed(event["seed"])
                memory[:] = [bot["Memory"]()] if "Memory" in bot else []
            if memory:
                memory[0].observe(event)
        return bot["choose_" + request["type"]](request, *memory)

    return answer


@cache
def _shark_modules() -> tuple[ModuleType, ModuleType]:
    """They import each other by names such as `table`, which must stay free for the caller's."""
    folder = sample_folders()["shark"]
    names = [file.stem for file in folder.glob("*.py")]
    theirs = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    sys.path.insert(0, str(folder))
    try:
        return import_module("table"), import_module("strategy")
    finally:
        sys.path.remove(str(folder))
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(theirs)


def _shark(hello: Message) -> Callable[[Message], Any]:
    tables, strategy = _shark_modules()
    table = tables.Table(hello)

    def answer(request: Message) -> Any:
        table.update(request)
        return getattr(strategy, "choose_" + request["type"])(request, table)

    return answer


IN_PROCESS: dict[str, Strategy] = {
    SAMPLE_PREFIX + name: _shark if name == "shark" else partial(_one_file, name)
    for name in ("random", "honest", "bluffer", "sceptic", "counter", "shark")
}


def sample_strategy(name: str) -> Strategy:
    """A sample such as `shark` as a strategy, to wrap or to learn from."""
    if SAMPLE_PREFIX + name not in IN_PROCESS:
        names = (key.removeprefix(SAMPLE_PREFIX) for key in IN_PROCESS)
        raise ValueError(f"expected {listing(names, 'or')}, not {name!r}.")
    return IN_PROCESS[SAMPLE_PREFIX + name]
