"""From the bytes of a typed file to its values."""

import pytest

from referee.bots.entries.manifest import Manifest
from referee.parsing.decoding import decode_text
from referee.parsing.document import Document

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"]


def document(written):
    return Document("bot.yaml", written.encode(), 2**18)


def read(written):
    found = document(written)
    assert not found.report()
    return found.data


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_even_a_very_short_file_is_read_in_its_own_encoding(encoding):
    for word in ("", "a", "é", "Zoë", "ÄÖÅ", "ÉÈÊ", "€5", "½", "♠♥♦♣", "Иван", "機器人", "😀"):
        for form in ("name: {}", "name: {}\n", "#{}", "# coding: cp1252\nrun: ./{}"):
            written = form.format(word).encode(encoding, "ignore")
            assert decode_text(written) == written.decode(encoding)
    assert decode_text("".encode(encoding)) == ""


def test_line_ends_marks_and_ctrl_z_are_dropped():
    assert decode_text("\ufeffa\r\n\ufeffb\rc\n\x1a".encode()) == "a\nb\nc\n"


def test_utf_16_without_its_mark_gets_the_cure():
    assert Document("a.yaml", "a: b".encode("utf-16-le"), 99).report().endswith("as UTF-8.")


@pytest.mark.parametrize(
    ("line", "column"),
    [("b:\tc", 3), ("b: c\t", 5), ("b: c\t# note", 5), ("b: c\td", 5), ("b: |\t", 5), ("\t", 1)],
)
def test_a_stray_tab_is_named_with_its_place(line, column):
    report = document(f"a: 1\n{line}\nz: 1").report()
    assert report.startswith(f"bot.yaml:2: there is a tab in column {column}.")


def test_tabs_stay_in_quotes_and_in_a_script():
    written = "a: 'b,\tc'\nbuild: |\n  all:\tbot\n  \tcc a.c\n"
    assert read(written) == {"a": "b,\tc", "build": "all:\tbot\n\tcc a.c\n"}


def test_a_file_copied_from_a_web_page_reads_as_it_looks():
    written = "a:\n  - [b, 'c d'] # note\nbuild: |\n  cc a.c\n"
    assert read(written.replace(" ", "\u00a0")) == read(written)


def test_a_long_chain_of_merges_is_not_deep():
    links = "".join(f"- &a{n + 1} {{<<: *a{n}}}\n" for n in range(40))
    assert read(f"bots:\n- &a0 {{path: x}}\n{links}") == {"bots": [{"path": "x"}] * 41}


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("a: " + "[" * 17, "nested more than 16"),
        ("a: [" + "x," * 10_000, "10,000 values"),
        (f"a: &a {'x' * 2000}\nb: [" + "*a," * 600, "or 1 MB"),
    ],
    ids=["depth", "values", "characters"],
)
def test_a_limit_stops_the_parser_before_the_rest_of_the_file(written, message):
    assert message in document(written + "\n" * 3 + "x, " * 500 + "'not closed").report()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('./bot --rule ">=8"', ["--rule", ">=8"]),
        ("./bot '&&' \"|\" ';' \\< '2>x' \"a\\\" > b\"", ["&&", "|", ";", "<", "2>x", 'a" > b']),
        ("./bot\u00a0-v 'a b\t' #1", ["-v", "a b\t", "#1"]),
    ],
)
def test_what_is_quoted_in_a_command_is_a_plain_word(line, words):
    assert Manifest.read(document(f"run: |\n  {line}")).run == ("./bot", *words)


@pytest.mark.parametrize("rest", ["&& b", "'a' | \"b\"", "> log", ">'log'", '"it\'s" 2>&1 "it\'s"'])
def test_shell_syntax_outside_quotes_is_refused(rest):
    found = document(f"run: ./bot {rest}")
    assert Manifest.read(found) is None and "no shell reads this command" in found.report()
