"""Untidy, but within the protocol."""

import json
import os

from plain import answer, requests

for request in requests():
    line = json.dumps(answer(request) | {"unknown": [{"key": None}], "note": "ä" * 300})
    for piece in (b"\r\n\n", b"\xef\xbb\xbf  ", line.encode(), b" \r\n"):
        os.write(1, piece)
