"""Behaviours as tables hold them: an opcode and its parameters, each one word."""

from tilewright.scene.language import Mistake, Word, split


def words_in(text: str) -> list[list[Word]]:
    """Nothing if the text cannot be split, which a scene reports."""
    try:
        return list(split(text))
    except Mistake:
        return []


def statements_of(text: str) -> list[list[str]]:
    return [[_spelt(word) for word in statement] for statement in words_in(text)]


def _spelt(word: Word) -> str:
    quote = "'" if '"' in word.text else '"'
    value = f"{quote}{word.text}{quote}" if word.is_quoted else word.text
    return value if word.key is None else f"{word.key}={value}"
