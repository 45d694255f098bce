"""docs/tutorial.md, followed block by block."""

import json
import re
import shlex
import subprocess
import sys

import pytest
from jsonschema import validate

from referee.authoring.schemas import schema_of
from tests.support.cli import ROOT, referee
from tests.support.tools import need


def run_commands(block, folder, known, referee=referee, python=("python3",), **options):
    """`known` has the values that the reader takes from earlier output."""
    for step in re.split(r"(?m)^\$ ", block)[1:]:
        step = re.sub(r"\b(GAME|MOVE)\b", r"%(\1)s", step.replace("%", "%%")) % known
        command, *lines = step.splitlines()
        command, _, saved = command.partition(" > ")
        program, *arguments = shlex.split(command)
        if program in ("python3", "gdb"):
            start = python if program == "python3" else [program]
            debug([*start, *arguments], lines, folder, known["ID"], **options)
        elif program != "referee":
            subprocess.run([program, *arguments], cwd=folder, check=True)
        elif saved:
            done = referee(*arguments, cwd=folder)
            (folder / saved).write_text(done.stdout)
            known |= re.fullmatch(
                lines[0].replace("ID", r"(?P<ID>\d+)"), done.stderr.strip()
            ).groupdict()
        else:
            output = referee(*arguments, cwd=folder).stdout
            printed = iter(map(steady_part, output.splitlines()))
            for line in lines:
                assert line == "…" or steady_part(line) in printed, output
            if example := re.search(r"Examples: (?P<GAME>\S+), move (?P<MOVE>\d+)", output):
                known |= example.groupdict()


def debug(command, lines, folder, request_id, **options):
    """The session must end by showing the hand of the move that was asked for."""
    typed = "".join(f"{line.split(maxsplit=1)[1]}\n" for line in lines).replace("ID", request_id)
    shown = subprocess.check_output(
        command, input=typed, cwd=folder, text=True, timeout=240, **options
    )
    request = json.loads((folder / "lost.jsonl").read_text().splitlines()[-1])
    last_answer = re.split(r"\((?:Pdb|gdb)\) ", shown)[-2]
    assert re.findall(r"""['"](\w[CDHS])['"]""", last_answer) == request["hand"], shown[-1000:]
    assert {card[0] for card in request["hand"]} & set(request["claims"]) == {"2"}


def steady_part(line):
    """The details in a checklist depend on the machine."""
    if line[6:].startswith("Sandbox "):
        return "Sandbox"
    return line[:18] if line.startswith("ok ") else line


def talk_to_the_bot(block, folder, _):
    requests, replies = (re.findall(f"(?m)^{sign} (.*)", block) for sign in "><")
    command = [sys.executable, folder / "my-bot" / "bot.py"]
    output = subprocess.check_output(command, input="\n".join(requests), text=True)
    assert list(map(json.loads, output.splitlines())) == list(map(json.loads, replies))
    for name, lines in (("request", requests), ("reply", replies)):
        for line in lines:
            validate(json.loads(line), schema_of(name))


def edit_the_bot(block, folder, _):
    name, *lines = block.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    path = folder / name.removeprefix("---").strip()
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))


PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", PAGE)


@pytest.mark.slow
def test_the_tutorial_leads_through_a_debugger_to_a_better_bot(tmp_path):
    need("cc")
    need("gdb")
    steps = {"console": run_commands, "protocol": talk_to_the_bot, "diff": edit_the_bot}
    assert {kind for kind, _ in BLOCKS} == set(steps)
    assert PAGE.count("Verdict: better") == 2 and "(Pdb)" in PAGE and "(gdb)" in PAGE
    known = {}
    for kind, block in BLOCKS:
        steps[kind](block, tmp_path, known)
