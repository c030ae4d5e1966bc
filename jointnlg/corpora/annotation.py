"""Rule-derived labels for a line of text: its type, its constituents and its features."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import islice

from jointnlg.core.storage import Json
from jointnlg.corpora.phrases import CorpusParser
from jointnlg.language.cleaning import MOVEMENT_VERBS, clean
from jointnlg.language.commands import Command
from jointnlg.language.grammar import ABSENT, Grammar
from jointnlg.language.parsing import Parser, slot_patterns
from jointnlg.language.speaking import FIRST, Instruction, pattern

# What a reaction can depend on, besides the instruction's type.
FEATURES = {
    "specified": ("full", "under"),
    "length": ("short", "medium", "long"),
    "place": ("first", "later"),
}

# For a command that does not parse. The first rule that matches counts.
_TYPE_RULES = (
    ("stop", re.compile(r"^(?:stop|wait|stand|you are)\b")),
    (
        "direction",
        re.compile(r"^(?:take|make|veer|keep)\b(?: \w+){0,3} (?<!the )(?<!your )(?:left|right)\b"),
    ),
    ("path", re.compile(r"^(?:leave|pass|take|cross|climb)\b|^\w+ (?:up (?!to\b)|across\b)")),
    ("direction", re.compile(r"^(?:turn|rotate|pivot|face)\b.*\b(?:left|right|\w*clockwise)\b")),
    ("orientation", re.compile(r"^(?:turn|rotate|pivot|face)\b")),
    (
        "path",
        re.compile(r"^(?:follow|enter|exit)\b|\b(?:through|into|inside|out|down|along|past)\b"),
    ),
    ("direction", re.compile(r"^\w+ (?:to (?:the|your) )?(?:left|right)\b")),
    ("destination", re.compile(r"^approach\b|\b(?:to|towards?) (?!the (?:north|south|east|west))")),
)
_LONG = 12  # words, from which on commands count as equally long


def guess_type(cleaned: str) -> str:
    return next((name for name, rule in _TYPE_RULES if rule.search(cleaned)), "straight")


def shape(cleaned: str) -> str:
    """Describe a command by its verb and its length to within three words, as in "walk 4+"."""
    verb, *rest = cleaned.split() or [""]
    return f"{verb if verb in MOVEMENT_VERBS else 'other'} {min(len(rest), _LONG) // 3 * 3 + 1}+"


def features(command: Command, underspecified: bool) -> tuple[str, str, str, str]:
    return features_of(command.type, underspecified, command.length, command.join)


def features_of(
    kind: str, underspecified: bool, words: int, join: str
) -> tuple[str, str, str, str]:
    """Return the instruction's type, followed by its value for each of ``FEATURES``."""
    length = "short" if words <= 3 else "medium" if words <= 6 else "long"
    return (
        kind,
        "under" if underspecified else "full",
        length,
        "first" if join == FIRST else "later",
    )


@cache
def _values(grammar: Grammar) -> re.Pattern[str]:
    slots = slot_patterns(grammar, (), ())
    names = ("angle", "distance", "compass", "side", "thing")
    return re.compile(r"\b(?:" + "|".join(f"(?P<{n}>{slots[n]})" for n in names) + r")\b")


def digest(cleaned: str, grammar: Grammar) -> str:
    """Hash the pattern of a command that does not parse, so that its words need not be stored."""
    abstract = _values(grammar).sub(lambda match: f"<{match.lastgroup}>", cleaned)
    return "#" + hashlib.sha256(abstract.encode()).hexdigest()[:8]


@lru_cache(maxsize=2)
def corpus_parser(grammar: Grammar) -> CorpusParser:
    """Return the parser that a corpus's reader and its counting share, so a text is parsed once."""
    return CorpusParser(grammar)


def commonest_outside(texts: Iterable[str], grammar: Grammar) -> list[tuple[str, int]]:
    parser, counts = corpus_parser(grammar), Counter(texts)
    return list(islice(((t, n) for t, n in counts.most_common() if not parser.parse(t)), 10))


def annotate(text: str, parser: Parser) -> Json:
    """Return a line's type and constituents. Its further instructions go under ``rest``."""
    instructions = parser.parse(clean(text))
    if not instructions:
        return {"text": text, "type": None, "constituents": {}, "pattern": None, "rest": []}
    first, *rest = (_describe(instruction, parser.grammar) for instruction in instructions)
    return {"text": text, **first, "rest": rest}


def _describe(instruction: Instruction, grammar: Grammar) -> Json:
    parts = zip(grammar.types[instruction.type].constituents, instruction.wording, strict=True)
    return {
        "type": instruction.type,
        "constituents": {
            part.name: None if name == ABSENT else name.format_map(instruction.values)
            for part, name in parts
        },
        "pattern": pattern(instruction.wording),
    }
