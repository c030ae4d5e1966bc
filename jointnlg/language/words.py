"""From typed text to the lenient parser's words: synonyms merged, and small typos put right."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from rapidfuzz.distance import OSA

from jointnlg.language.numbers import NUMBER, read_number
from jointnlg.language.parsing import Parser

UNKNOWN = "unknown"
_TOKEN = re.compile(r"\d+\.\d+|\w+(?:'\w+)*|[.,;:!?\n]")
_ENDING = re.compile(r"(\w{2,}?)(?:ing|ed|e?s)")
_NUMBER = re.compile(rf"{NUMBER}(?= |$)")


class Word(NamedTuple):
    kind: str  # a table of lexicon.toml, "room", "number" or UNKNOWN
    meaning: str
    names: tuple[str, ...] = ()  # the things or floors that it can stand for
    alike: tuple[str, ...] = ()  # the things that people may mistake for it


def _tokens(text: str) -> list[str]:
    tokens = _TOKEN.findall(text.lower().replace("\u2019", "'"))
    return ["." if token in ";!?\n" else "," if token == ":" else token for token in tokens]


@cache
def _tables(nouns: str = "") -> dict[str, dict[str, list[str]]]:
    general = files(__package__).joinpath("lexicon.toml").read_text("utf-8")
    tables: dict[str, dict[str, list[str]]] = {}
    for kind, table in (*tomllib.loads(general).items(), *tomllib.loads(nouns).items()):
        for meaning, words in table.items():
            tables.setdefault(kind, {})[meaning] = re.split(r",\s+", words)
    return tables


class Lexicon:
    """The words that the lenient parser knows, one world's names included.

    ``nouns`` is the text of further tables in the form of lexicon.toml.
    """

    def __init__(self, parser: Parser, nouns: str) -> None:
        tables = dict(_tables(nouns))
        alike = {name: (*group,) for group in tables.pop("alike", {}).values() for name in group}
        words = {noun: Word("thing", noun, (noun,)) for noun in parser.grammar.nouns["thing"]}
        words |= {name: Word("room", name) for name in parser.grammar.nouns["room"]}
        for kind, table in tables.items():
            for meaning, phrases in table.items():
                for phrase in phrases:
                    words[phrase] = _word(kind, meaning, phrase, table, parser)
        words |= {name: Word("thing", name, (name,)) for name in parser.things}
        words |= {name: Word("room", name) for name in parser.rooms}
        self._phrases = {
            tuple(_tokens(phrase)): word._replace(alike=alike.get(word.meaning, ()))
            for phrase, word in words.items()
        }
        self._longest = max(map(len, self._phrases))
        known = (token for phrase in self._phrases for token in phrase)
        self._known = dict.fromkeys(sorted({*known, "two", "three", "four", "five", "seven"}))

    def read(self, text: str) -> Iterator[Word]:
        tokens, at = [self._corrected(token) for token in _tokens(text)], 0
        while at < len(tokens):
            sizes = range(min(self._longest, len(tokens) - at), 0, -1)
            size = next((n for n in sizes if tuple(tokens[at : at + n]) in self._phrases), 0)
            number = _NUMBER.match(" ".join(tokens[at : at + 7]))
            if number and number[0].count(" ") >= size:
                word, size = Word("number", str(read_number(number[0]))), number[0].count(" ") + 1
            else:
                phrases = [tuple(tokens[at : at + size]), *zip(_stems(tokens[at]))]
                word = next(filter(None, map(self._phrases.get, phrases)), Word(UNKNOWN, ""))
            yield word
            at += size or 1

    def _corrected(self, token: str) -> str:
        """Return the nearest known word, unless this one is known with or without its ending.

        A typo is one slip, or two in a long word. Of equally near words, the one that keeps most
        of the typed letters wins, since people swap and drop letters more than they add them.
        """
        if token in self._known or not 3 <= len(token) <= 20 or _NUMBER.match(token):
            return token
        if any(stem in self._known for stem in _stems(token)):
            return token
        slips = [
            (OSA.distance(word, form), len(Counter(token) - Counter(word)), word)
            for form in (token, token.removesuffix("s"))
            for word in self._known
            if _could_be(word, form)
        ]
        distance, _, word = min(slips, default=(0, 0, token))
        return word if distance <= 1 + (len(token) > 7) else token


def _stems(token: str) -> list[str]:
    """Return what a word may be without its ending, as "move" for "moving"."""
    if not (found := _ENDING.fullmatch(token)):
        return []
    return [found[1] + "e", found[1], re.sub(r"(.)\1$", r"\1", found[1])]


def _could_be(word: str, typed: str) -> bool:
    """Tell whether a typo could be meant as the word: it swaps letters or keeps the first one."""
    if word[0] == typed[0] and len(word) > 3 + (len(word) == len(typed)):
        return True
    return sorted(word) == sorted(typed)


def _word(
    kind: str, meaning: str, phrase: str, table: Mapping[str, list[str]], parser: Parser
) -> Word:
    if kind == "look":
        return Word(kind, phrase, tuple(f for f in table if f != "any" and phrase in table[f]))
    if kind == "thing":
        return Word(kind, meaning, tuple(name for name in table[meaning] if name in parser.things))
    return Word(kind, meaning)


@lru_cache(maxsize=16)
def lexicon(parser: Parser, nouns: str = "") -> Lexicon:
    return Lexicon(parser, nouns)
