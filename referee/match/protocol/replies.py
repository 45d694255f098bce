"""Reading a reply. Whether its move is legal is for the game to say."""

import msgspec

from referee.failures import Code
from referee.match.protocol.framing import BadMessageError
from referee.match.protocol.messages import Reply
from referee.text import one_line
from referee.valepaska.game.moves import Move

_decode = msgspec.json.Decoder(Reply).decode


def parse_reply(line: bytes, request_id: int) -> Reply:
    """Raises BadMessageError. A reply to any request but `hello` has the fields of its action."""
    try:
        if not line.isascii():
            line.decode()  # the decoder does not look inside values that it skips
        reply = _decode(line)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise _unreadable(line, error) from None
    if reply.id != request_id:
        raise BadMessageError(Code.WRONG_ID, id=request_id)
    if reply.action == "play":
        if reply.claim is None or reply.cards is None:
            raise BadMessageError(Code.NO_FIELD, field="claim" if reply.claim is None else "cards")
    elif reply.action is None and request_id:
        raise BadMessageError(Code.NO_FIELD, field="action")
    return reply


def move_of(reply: Reply, seat: int) -> Move:
    if reply.action == "play":
        return Move(seat, "play", reply.claim, reply.cards or ())
    return Move(seat, reply.action or "")


def _unreadable(line: bytes, error: Exception) -> BadMessageError:
    if isinstance(error, UnicodeError):
        return BadMessageError(Code.REPLY_NOT_UTF_8)
    if isinstance(error, RecursionError):
        return BadMessageError(Code.NESTED)
    if not line.startswith(b"{"):
        return BadMessageError(Code.NOT_AN_OBJECT)
    if isinstance(error, msgspec.ValidationError):
        if "missing required field `id`" in str(error):
            return BadMessageError(Code.NO_ID)
        problem = one_line(str(error)).replace("$.", "").replace(" | null", "")
        return BadMessageError(Code.WRONG_TYPE, problem=problem)
    return BadMessageError(Code.JSON_UNENDED if "truncated" in str(error) else Code.NOT_JSON)
