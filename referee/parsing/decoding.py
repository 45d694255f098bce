"""From the bytes of a file that a person typed to its text."""

import re
from json import detect_encoding


def decode_text(content: bytes) -> str:
    """With `\\n` for line ends, and no byte-order mark or Ctrl-Z. Raises ValueError fit to show."""
    from charset_normalizer import from_bytes

    # JSON tells the forms of Unicode apart as YAML does. Windows-1252 is Notepad's "ANSI".
    encodings = [detect_encoding(content).removesuffix("-sig"), "cp1252"]
    # With no sample to judge by its looks, valid Unicode always wins, be it `Иван` or `ÉÈÊ`.
    found = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=encodings, preemptive_behaviour=False
    )
    if not found:
        raise ValueError("this is not a text file in a known encoding. Save it as UTF-8.")
    text = re.sub("\r\n?", "\n", str(found.best()).rstrip("\x1a"))
    return re.sub("(?m)^\ufeff+", "", text)  # files that were joined have a mark each
