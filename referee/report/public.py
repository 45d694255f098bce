"""What anyone may be told of a fault, and of why an entry was left out.

The stored words are for the author: they can quote the bot's output, and through it the organiser's
paths. Stored results are never rewritten, so these functions read the words of every release, and
repeat only what a pattern below spells out. A pattern may match only fixed words and numbers.
"""

import re
from typing import NamedTuple

from referee.match.game_record import Fault, FaultKind

_ASKED = r"(?:hello|request \d+)"
_LIMIT = r"went over the (?:cpu|memory|processes|disk) limit(?: of [\d.]+(?: [kMG]B)?)?"

# By kind: how a message begins, and what to say if it begins otherwise.
_OPENINGS: dict[FaultKind, tuple[str | None, str]] = {
    "timeout": (rf"No reply to {_ASKED} within \d+ ms", "It did not answer in time"),
    "crash": (
        r"It (?:closed its output|was killed by SIG[A-Z12]{2,6}|exited with status -?\d+) "
        rf"before answering {_ASKED}|It cannot start",
        "It ended before it had answered",
    ),
    "resource": (f"It {_LIMIT}", "It went over a limit"),
    "bad_message": (None, "It sent a line that is not a valid reply"),
    "illegal_move": (None, "It made a move that the request did not offer"),
    "retired": (None, "It faulted in three games in a row, and sat out the rest of the match"),
}

# By kind: words of a message, and the cause that they show. The first that is found counts.
_CAUSES: dict[FaultKind, dict[str, str]] = {
    "timeout": {
        "End each reply with a newline": "Its reply did not end with a newline.",
        "It is too slow": "Earlier replies had drawn on its bank.",
        "It was still working": "It was still working.",
        "It was not working": "It was idle, and may not have flushed its output.",
        "It does not read its input": "It does not read its input.",
    },
    "crash": {
        "The module ": "It needs a module that is missing.",
        "It loads a library": "It needs a library that is missing.",
        "was not found, or cannot run here": "Its program was not found, or cannot run here.",
        "may read only its own files": "It was refused a file.",
    },
    "bad_message": {
        "but it is not a JSON object": "Standard output is for replies only.",
        "but the line is over 64 KiB": "The line was over 64 KiB long.",
        "but its id is not": "Its `id` was not the request's.",
        "but it has no `": "A field was missing.",
        "but a field has the wrong type": "A field had the wrong type.",
        "but the JSON does not end": "The JSON did not end on that line.",
        "but it is not valid JSON": "It was not valid JSON.",
        "but it is not UTF-8": "It was not UTF-8.",
    },
    "illegal_move": {
        "but the action ": "The action was not allowed.",
        "but the claim ": "The claim was not allowed.",
        " is not a card": "It named something that is not a card.",
        " is not in the hand": "It played a card that it did not hold.",
        " is played twice": "It played the same card twice.",
        "but a play holds": "It played too many cards, or none.",
    },
}


def public_message(fault: Fault) -> str:
    return fault.failure.public


def _retold(kind: FaultKind, message: str) -> str:
    pattern, otherwise = _OPENINGS[kind]
    opening = re.match(pattern, message, re.ASCII) if pattern else None
    causes = (cause for words, cause in _CAUSES.get(kind, {}).items() if words in message)
    return f"{opening[0] if opening else otherwise}. {next(causes, '')}".strip()


class PublicReason(NamedTuple):
    reason: str
    next_step: str  # for the author


_CHECK = "`referee check BOT --config contest.yaml`"
_TRIAL = r"(did not qualify, with a fault in all \d+ trial games)\. "
_BUILD = (
    rf"build failed(?:: (?:exit status -?\d+|it {_LIMIT}"
    r"|it took longer than the limit of [\d.]+ (?:ms|s|min|h)))?"
)
_LACKING = "is not installed|it needs Docker|Docker has no image"
_PACKING = r"\b(?:zip|7z|rar|tar|archive|link|limit|no files)\b"


def public_reason(reason: str) -> PublicReason:
    """`reason` is an `Excluded`'s."""
    summary = reason.partition("\n")[0]
    if trial := re.match(f"{_TRIAL}({'|'.join(_OPENINGS)}): (.*)", summary, re.ASCII):
        kind = next(kind for kind in _OPENINGS if kind == trial[2])
        return PublicReason(
            f"It {trial[1]}. {_retold(kind, trial[3])}",
            f"Run {_CHECK} to see the fault in full. Mend it, and submit again.",
        )
    if re.search(_LACKING, summary):
        return PublicReason(
            "The contest's machine lacks a tool that it needs.",
            "Ask the organiser to install the tool, or submit a bot that does without it.",
        )
    if build := re.match(_BUILD, summary, re.ASCII):
        return PublicReason(
            f"Its {build[0]}.",
            f"Run {_CHECK} to see the build's output. Mend it, and submit again.",
        )
    if re.search(_PACKING, summary):
        return PublicReason(
            "Its files could not be unpacked, or are over a limit.",
            f"Pack only the bot's own files in a zip, try that with {_CHECK}, and submit again.",
        )
    return PublicReason(
        "The referee could not read it, or could not tell how to run it.",
        f"Run {_CHECK} to see why. A `bot.yaml` with `run` says how to start a bot.",
    )
