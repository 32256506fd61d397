"""Text to words and back, for Chinese and for languages written with spaces."""

import logging
import re
import tempfile
from collections.abc import Callable, Iterable
from functools import cache

NAME = "jieba-1"

_HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_LETTER = rf"[^\W{_HAN}]"
_CLITIC = r"(?:n['’]t|['’](?:s|m|d|re|ve|ll))\b"
_PIECE = re.compile(
    rf"(?P<han>[{_HAN}]+)|\d+(?:[.,:]\d+)+|{_CLITIC}|{_LETTER}+(?:['’-]{_LETTER}+)*|\S"
)
_UNSPACED = re.compile(rf"[{_HAN}\u3000-\u303f\uff00-\uffef“”…—]")
_JOINS_LEFT = re.compile(rf"[.,!?;:%)\]~]|{_CLITIC}")
_JOINS_RIGHT = frozenset("([$£")


@cache
def _chinese_cutter() -> Callable[[str], list[str]]:
    import jieba  # 75 MB, so loaded only once Chinese text turns up.

    jieba.setLogLevel(logging.WARNING)
    tokenizer = jieba.Tokenizer()
    # By default jieba trusts a cache in the shared temp folder, which anyone can plant.
    with tempfile.TemporaryDirectory() as tokenizer.tmp_dir:
        tokenizer.initialize()
    cut: Callable[[str], list[str]] = tokenizer.lcut
    return cut


def has_chinese(text: str) -> bool:
    return bool(re.search(f"[{_HAN}]", text))


def segment(text: str) -> list[str]:
    words: list[str] = []
    for piece in _PIECE.finditer(text):
        words += _chinese_cutter()(piece[0]) if piece["han"] else [piece[0]]
    return words


def join(words: Iterable[str]) -> str:
    """Write words as a person would: stray spaces would show a labeler that a model wrote them."""
    text = ""
    for word in words:
        text += f" {word}" if text and _needs_space(text[-1], word) else word
    return text


def _needs_space(previous_character: str, word: str) -> bool:
    return not (
        _UNSPACED.match(previous_character)
        or _UNSPACED.match(word)
        or previous_character in _JOINS_RIGHT
        or _JOINS_LEFT.fullmatch(word)
    )
