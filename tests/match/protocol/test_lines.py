import pytest

from referee.match.protocol.framing import MAX_LINE, BadMessageError, LineReader
from referee.match.protocol.messages import Reply
from referee.match.protocol.replies import parse_reply

STREAM = b'\xef\xbb\xbf{"id":0}\r\n\n  \r\n  {"id":1}  \n{"id":2'


@pytest.mark.parametrize("size", [1, 2, 7, len(STREAM)])
def test_lines_are_the_same_however_the_bytes_arrive(size):
    reader, lines = LineReader(), []
    for start in range(0, len(STREAM), size):
        reader.feed(STREAM[start : start + size])
        lines += iter(reader.next_line, None)
    assert lines == [b'{"id":0}', b'{"id":1}']


@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_a_line_may_be_64_kib_and_no_more(ending):
    reader = LineReader()
    reader.feed(b"x" * MAX_LINE + b"\n" + b"x" * (MAX_LINE + 1) + ending)
    assert len(reader.next_line()) == MAX_LINE
    with pytest.raises(BadMessageError, match="over 64 KiB"):
        reader.next_line()


def test_key_order_unknown_keys_and_empty_fields_are_fine():
    line = b'{"x":[{}],"cards":null,"claim":"","action":"accept","id":7}'
    assert parse_reply(line, 7) == Reply(7, "accept", "")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b"[7]", "not a JSON object"),
        (b"{'id': 7}", "not valid JSON"),
        (b'{"id":7,"action":"accept"} {}', "not valid JSON"),
        (b"{", "does not end on this line"),
        (b'{"action":"accept"}', "no `id`"),
        (b'{"id":6,"action":"accept"}', "which was 7"),
        (b'{"id":"7","action":"accept"}', "wrong type"),
        (b'{"id":true,"action":"accept"}', "wrong type"),
        (b'{"id":7}', "no `action`"),
        (b'{"id":7,"action":"play","cards":["3C"]}', "no `claim`"),
        (b'{"id":7,"action":"play","claim":"3"}', "no `cards`"),
        (b'{"id":7,"action":"play","claim":3,"cards":["3C"]}', "wrong type.*claim"),
        (b'{"id":7,"action":"play","claim":"3","cards":"3C"}', "wrong type.*cards"),
        (b'{"id":' + b"9" * 5000 + b"}", "wrong type|which was 7"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_reply_is_told_what_is_wrong(line, problem):
    with pytest.raises(BadMessageError, match=problem):
        parse_reply(line, 7)
