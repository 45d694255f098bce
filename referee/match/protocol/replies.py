"""Reading a reply. Whether its move is legal is for the game to say."""

import msgspec

from referee.match.protocol.framing import BadMessageError
from referee.match.protocol.messages import Reply
from referee.valepaska.game.moves import Move

_decode = msgspec.json.Decoder(Reply).decode

_EXAMPLE = '{"id":8,"action":"play","claim":"9","cards":["9D"]}'


def parse_reply(line: bytes, request_id: int) -> Reply:
    """Raises BadMessageError. A reply to any request but `hello` has the fields of its action."""
    try:
        if not line.isascii():
            line.decode()  # the decoder does not look inside values that it skips
        reply = _decode(line)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise _unreadable(line, error) from None
    if reply.id != request_id:
        raise BadMessageError(
            f"its id is not the request's, which was {request_id}",
            "Answer each request exactly once, and repeat its id.",
        )
    if reply.action == "play":
        if reply.claim is None or reply.cards is None:
            raise _missing("claim" if reply.claim is None else "cards")
    elif reply.action is None and request_id:
        raise _missing("action")
    return reply


def move_of(reply: Reply, seat: int) -> Move:
    if reply.action == "play":
        return Move(seat, "play", reply.claim, reply.cards or ())
    return Move(seat, reply.action or "")


def _missing(field: str) -> BadMessageError:
    return BadMessageError(f"it has no `{field}`", f"A play looks like {_EXAMPLE}")


def _unreadable(line: bytes, error: Exception) -> BadMessageError:
    if isinstance(error, UnicodeError):
        return BadMessageError("it is not UTF-8", "Write UTF-8, or keep to ASCII.")
    if isinstance(error, RecursionError):
        return BadMessageError("it is nested too deeply", "Send only the reply's own fields.")
    if not line.startswith(b"{"):
        return BadMessageError(
            "it is not a JSON object", "Standard output is for replies only.", stray_output=True
        )
    if isinstance(error, msgspec.ValidationError):
        if "missing required field `id`" in str(error):
            return BadMessageError("it has no `id`", "Copy the request's id into every reply.")
        mistake = str(error).replace("$.", "").replace(" | null", "")
        return BadMessageError(
            f"a field has the wrong type ({mistake})", f"A play looks like {_EXAMPLE}"
        )
    if "truncated" in str(error):
        return BadMessageError(
            "the JSON does not end on this line", "Write each reply on one line, not indented."
        )
    return BadMessageError(
        "it is not valid JSON", "Use a JSON library: keys and strings need double quotes."
    )
