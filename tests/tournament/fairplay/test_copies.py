"""Copies are found through their disguises, and starters and libraries accuse nobody."""

import random
import re
from pathlib import Path

import pytest

from benchmarks.copies import STARTER, compared, library_programs, renamed, split, strategies
from referee.authoring.templates import TEMPLATES
from referee.bots.languages.known import LANGUAGES
from referee.bots.sample_bots import sample_folders
from referee.tournament.fairplay.copies import code

_, *_PARTS = re.split(r"==== (.+)\n", Path(__file__).with_name("own_code.txt").read_text())
OWN_CODE = dict(zip(_PARTS[::2], _PARTS[1::2], strict=True))
COMMENTS = dict.fromkeys(("py", "rb", "pl", "sh"), "# %s") | {
    **dict.fromkeys(("lua", "hs"), "-- %s"),
    "ml": "(* %s *)",
}
STRATEGIES = [{"bot.py": text} for text in strategies()]


def pairs(programs):
    return {"".join(copy.bots): copy.similarity for copy in compared(programs).copies}


def sample(name):
    files = (path for path in sorted(sample_folders()[name].iterdir()) if path.is_file())
    return {path.name: path.read_text() for path in files if path.suffix != ".yaml"}


def disguised(program, names="pick|best|score"):
    """With other names, more space, and a comment after every line."""
    changed = {}
    for path, text in program.items():
        comment = COMMENTS.get(path.rpartition(".")[2], "// %s") % "it's all mine"
        text = re.sub(rf"\b({names})\b", r"my_\1", text).replace(" = ", "   =  ")
        changed[f"my_{path}"] = text.replace("\n", f" {comment}\n\n")
    return changed


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_disguised_copy_is_found_in_every_language(language):
    (path,) = [path for path in OWN_CODE if Path(path).suffix in LANGUAGES[language].endings]
    program = {path: OWN_CODE[path]}
    copy = disguised(program, "pick|best|score|claims|card|pile|hand")
    assert pairs({"a": program, "b": copy}) == {"ab": 1.0}


def test_independent_programs_are_not_alike():
    programs = [*STRATEGIES, *({path: text} for path, text in OWN_CODE.items())]
    assert not pairs({str(number): program for number, program in enumerate(programs)})


def test_untouched_starters_are_named_and_are_no_copies():
    field = {key: sample(name) for key, name in TEMPLATES.items()}
    field |= {f"{key} again": disguised(field[key], "held|reply|certain_lie") for key in TEMPLATES}
    found = compared(field)
    assert {each.bot: each.starter for each in found.starters} == {
        name: TEMPLATES[name.split()[0]] for name in field
    }
    assert not found.copies


def test_small_edits_of_a_starter_are_neither():
    tutorial = 'hand = [card for card in request["hand"] if card[0] != "2"] or request["hand"]'
    edited = {"bot.py": STARTER.replace('hand = request["hand"]', tutorial)}
    found = compared({"a": edited, "b": edited, "c": {"bot.py": STARTER.replace("> 4", "> 3")}})
    assert not found.copies and not found.starters


def test_a_copy_may_be_reordered_split_or_part_of_more():
    text, chance = STRATEGIES[5]["bot.py"], random.Random(1)
    more = {"bot.py": renamed(text, chance)["bot.py"] + STRATEGIES[6]["bot.py"]}
    found = pairs({"a": STRATEGIES[5], "b": split(text, chance), "c": more, "d": STRATEGIES[0]})
    assert set(found) == {"ab", "ac", "bc"} and min(found["ab"], found["ac"]) > 0.9


def test_a_large_ring_does_not_pass_for_common_code():
    ring = {str(n): renamed(STRATEGIES[4]["bot.py"], random.Random(n)) for n in range(8)}
    assert len(pairs(ring | {"x": STRATEGIES[0]})) == 8 * 7 / 2


def test_what_everyone_was_given_does_not_count():
    kit = {"kit.py": next(library_programs(8000))}
    field = {name: kit | program for name, program in zip("abcdef", STRATEGIES, strict=False)}
    assert set(pairs(field | {"g": disguised(field["a"])})) == {"ag"}


def test_two_who_built_on_a_sample_are_no_copies_but_two_who_hand_it_in_are():
    shark = sample("shark")
    grown = [shark | {"mine.py": program["bot.py"]} for program in STRATEGIES[:2]]
    assert not pairs(dict(zip("ab", grown, strict=True)))
    found = compared({"a": shark, "b": disguised(shark, "rank|odds")})
    assert "A sample bot" in found.copies[0].evidence
    assert [each.starter for each in found.starters] == ["shark", "shark"]


@pytest.mark.parametrize("path", ["vendor/tool.py", "tool.py", "node_modules/tool/index.py"])
@pytest.mark.parametrize("module", ["shlex", "argparse"])
def test_libraries_and_data_neither_accuse_nor_hide(path, module):
    library = {path: Path(__import__(module).__file__).read_text()}

    def weights(seed):
        chance = random.Random(seed)
        return {"weights.py": f"CARD_RANKS = {[chance.random() for _ in range(20_000)]}"}

    a, b = (STRATEGIES[n] | library | weights(0) for n in (0, 1))
    found = compared({"a": a, "b": b, "c": disguised(STRATEGIES[0]) | weights(1)})
    assert [copy.bots for copy in found.copies] == [("a", "c")] and not found.not_compared


def test_what_is_too_large_or_slow_is_said(monkeypatch):
    huge = STRATEGIES[0] | {"table.py": "hand = last_play + 1\n" * 10_000}
    found = compared({"a": huge, "b": {"bot.bin": "\0"}, "c": {"bot.bin": "\0"}})
    assert [each.bot for each in found.not_compared] == ["a", "b", "c"]
    assert "table.py" in found.not_compared[0].evidence
    assert [copy.bots for copy in found.copies] == [("b", "c")]

    monkeypatch.setattr(code, "_SECONDS", 0.01)
    monkeypatch.setattr(code, "passages", lambda *_: re.match("(a+)+b", "a" * 99))
    assert "bot.py" in compared({"a": STRATEGIES[0]}).not_compared[0].evidence
