"""From the bytes of a typed file to its values."""

import pytest

from referee.parsing.decoding import decode_text
from referee.parsing.document import Document
from referee.submissions.manifest import Manifest

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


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


@pytest.mark.parametrize("content", [b"name: \x81\x8d", b"name: \x81"])
def test_an_unknown_encoding_gets_the_cure(content):
    assert Document("a.yaml", content, 99).report().endswith("Save it as UTF-8.")


@pytest.mark.parametrize("quote", "'\"")
@pytest.mark.parametrize("value", ["a,\tb:\tc -\td\t# e\t", "\u00a0a\u202fb\u3000"])
def test_a_quoted_string_is_never_altered(quote, value):
    quoted = quote + value + quote
    written = f"a:\t{quoted}\t# note\nb:\u00a0[{quoted},\tc\u00a0d]\u00a0\n"
    assert read(written) == {"a": value, "b": [value, "c d"]}


@pytest.mark.parametrize("indent", ["  ", "\u00a0\u00a0", "    "])
def test_a_script_is_never_altered(indent):
    script = "\t# first\ncat <<-E  \nall:\tbot\t\n\t#\tnote\n\t\n\tcc -\to\u00a0x\n   \n\u00a0E\n"
    block = "".join(indent + line for line in script.splitlines(keepends=True))
    assert read(f"build:\t|\t# note\n{block}run: a") == {"build": script, "run": "a"}


@pytest.mark.parametrize("odd", [" ", "        ", "\t", "\t# note", "  \t# note"])
def test_a_blank_line_or_a_comment_behind_a_tab_does_not_end_a_script(odd):
    script = read(f"build: |\n{odd}\n    one\n{odd}\n    two\nrun: a")["build"]
    assert [line for line in script.splitlines() if line[:1].isalpha()] == ["one", "two"]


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
        ("./bot\u00a0-v 'a\u00a0b\t' #1", ["-v", "a\u00a0b\t", "#1"]),
    ],
)
def test_what_is_quoted_in_a_command_is_a_plain_word(line, words):
    assert Manifest.read(document(f"run: |\n  {line}")).run == ("./bot", *words)


@pytest.mark.parametrize("rest", ["&& b", "'a' | \"b\"", "> log", ">'log'", '"it\'s" 2>&1 "it\'s"'])
def test_shell_syntax_outside_quotes_is_refused(rest):
    found = document(f"run: ./bot {rest}")
    assert Manifest.read(found) is None and "no shell reads this command" in found.report()
