import json

import msgspec

from referee.match.protocol.messages import Request, encode
from referee.match.protocol.replies import parse_reply
from tests.support.cli import ROOT


def test_the_manuals_examples_are_what_the_referee_sends_and_takes():
    lines = (ROOT / "docs" / "protocol.md").read_bytes().splitlines()
    requests, replies = (
        [line[2:] for line in lines if line[:3] == mark] for mark in (b"> {", b"< {")
    )
    assert len(requests) == 3
    for request, reply in zip(requests, replies, strict=True):
        assert encode(msgspec.json.decode(request, type=Request)) == request
        asked = json.loads(request)
        assert parse_reply(reply, asked["id"]).action in asked.get("actions", [None])
