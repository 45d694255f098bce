"""Source code as passages, which stay the same when names, comments and layout change.

A passage is a run of `PASSAGE` tokens. Keywords, operators and literals count as written. A name
counts only as "the name of n tokens ago", so `a = a + b` matches `x = x + y` but not `x = y + z`.
"""

import re
import zlib
from functools import cache, lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pygments.lexer import Lexer, inherit
from pygments.lexers import find_lexer_class_by_name
from pygments.token import (
    Comment,
    Keyword,
    Number,
    Operator,
    String,
    Text,
    _TokenType,
    is_token_subtype,
)

PASSAGE = 10

_Kind = Literal["comment", "literal", "code"]

_WORD_OR_SIGN = re.compile(r"(\d[\w.]*)|([\w$]+)|([^\s;,:(){}\\])")  # formatters move the rest
_NOT_ITS_TEXT = re.compile(r"""[$@]\{?\w+\}?|['"`\s\\]""")  # variables in a string, and quoting
_NAME = " "  # the first character of a name's token
_MIXER = np.uint64(0x9E3779B97F4A7C15)


# Pygments tries dozens of patterns on every word. In these languages and states of their lexers,
# one more pattern can take all up to the next string or comment, which is several times as fast.
_C_LIKE = r"""[^\w\n'"#/]"""
_SIMPLE_SIGNS = {"python": r"""[^\w\n'"#]""", "cpp": _C_LIKE, "java": _C_LIKE}
_SIMPLE_STATES = {"cpp": ("root", "statement")}


@cache
def lexer_named(name: str) -> Lexer:
    lexer = find_lexer_class_by_name(name)
    if name in _SIMPLE_SIGNS:
        plain = rf"""(?=\S)(?>(?:\w++(?!['"])|{_SIMPLE_SIGNS[name]})+)"""
        states = {state: [(plain, Text), inherit] for state in _SIMPLE_STATES.get(name, ["root"])}
        lexer = type(lexer.__name__, (lexer,), {"tokens": states})
    return lexer()


def passages(text: str, lexer: Lexer) -> NDArray[np.uint64]:
    """For each token, the hash of the passage that starts there; 0 where the text ends too soon."""
    tokens = _tokens(text, lexer)
    symbols = {token: zlib.crc32(token.encode(errors="replace")) for token in set(tokens)}
    symbol = np.array([0 if token[0] == _NAME else symbols[token] for token in tokens], np.uint64)
    gaps, last_use = [0] * len(tokens), dict[str, int]()
    for place, token in enumerate(tokens):
        if token[0] == _NAME:
            gaps[place] = place - last_use.get(token, place)
            last_use[token] = place
    gap, hashes = np.array(gaps, np.uint64), np.zeros(len(tokens), np.uint64)
    whole = hashes[: max(0, len(hashes) - PASSAGE + 1)]
    for step in range(PASSAGE):
        span = slice(step, step + len(whole))
        whole += symbol[span] + gap[span] * (gap[span] <= step) + np.uint64(1)
        whole *= _MIXER
    return hashes


def _tokens(text: str, lexer: Lexer) -> list[str]:
    """Literals in a row are one token, so that a table of data weighs no more than a constant."""
    tokens: list[str] = []
    literal = previous = ""
    for _, token_type, value in lexer.get_tokens_unprocessed(f"{text}\n"):
        kind = _kind(token_type)
        if kind == "literal":
            literal += value
        elif kind != "comment":
            # Split again, since what a lexer joins into one token can depend on the spaces.
            for number, word, sign in _WORD_OR_SIGN.findall(value):
                if number:
                    literal += number
                    continue
                if literal:
                    tokens.append(f"'{_NOT_ITS_TEXT.sub('', literal)}")
                    literal = ""
                if word and previous == ".":  # a field is not the variable of the same name
                    tokens.append(f"{_NAME}.{word}")
                else:
                    tokens.append(sign or (word if _is_keyword(word, lexer) else _NAME + word))
                previous = sign
    return tokens


def _is(token_type: _TokenType, *families: _TokenType) -> bool:
    return any(is_token_subtype(token_type, family) for family in families)


@cache
def _kind(token_type: _TokenType) -> _Kind:
    if _is(token_type, Comment, String.Doc):
        return "comment"
    if _is(token_type, String.Interpol, String.Symbol):
        return "code"  # these can hold names that the author chose
    return "literal" if _is(token_type, String, Number) else "code"


@lru_cache(100_000)
def _is_keyword(word: str, lexer: Lexer) -> bool:
    """Asked of the word alone, so that layout cannot matter. Types count as names."""
    _, found, _ = next(iter(_stock(lexer).get_tokens_unprocessed(f"{word} \n")))
    return _is(found, Keyword, Operator.Word) and not _is(found, Keyword.Type)


@cache
def _stock(lexer: Lexer) -> Lexer:
    return find_lexer_class_by_name(lexer.aliases[0])(startinline=True)  # PHP without `<?php`
