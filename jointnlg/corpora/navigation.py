"""A user's navigation corpus: a table with the column ``text``, or SAIL's XML."""

import hashlib
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from jointnlg.corpora.annotation import FEATURES
from jointnlg.corpora.records import REACTIONS, Corpus, Record
from jointnlg.corpora.sail import read_examples
from jointnlg.corpora.sheets import Row, read_rows
from jointnlg.corpora.tables import is_held_out
from jointnlg.errors import CorpusError
from jointnlg.language.cleaning import split_opening
from jointnlg.language.grammar import Grammar
from jointnlg.language.speaking import FIRST
from jointnlg.settings import suggest

_ROW_GROUPS = 30  # that stand in for speakers


def read_table(path: Path, grammar: Grammar) -> Corpus:
    labels: dict[str, Collection[str]] = {
        "reaction": REACTIONS,
        "type": grammar.types,
        "need": ("low", "high"),
        "specified": FEATURES["specified"],
        "giver": ("person", "system"),
    }

    def label(row: Row, column: str) -> str | None:
        known = labels[column]
        if (value := row.cells[column].lower()) and value not in known:
            raise CorpusError(f"{row.place}: unknown {column} {value!r}. {suggest(value, known)}")
        return value or None

    rows = read_rows(path, ["text"], ["speaker", "follower", *labels])
    records = [
        replace(
            _record(row.cells["text"], row.cells["speaker"]),
            reaction=label(row, "reaction"),
            type=label(row, "type"),
            need=label(row, "need"),
            specified=label(row, "specified"),
            by_system=label(row, "giver") == "system",
        )
        for row in rows
    ]
    corpus = _corpus(path.name, records)
    if any(row.cells["follower"].lower() == "script" for row in rows):
        note = f"{path.name} holds the reactions of a script, and not of people."
        return replace(corpus, name=f"{path.name} (scripted)", notes=(note, *corpus.notes))
    return corpus


def read_sail(path: Path) -> Corpus:
    """Read SAIL's examples, with a record for each sentence and its writer as the speaker."""
    records = [
        _record(sentence, example.writer)
        for example in read_examples(path)
        for sentence in (
            re.split(r"\.(?!\d)", example.text) if example.whole_route else [example.text]
        )
        if sentence.strip()
    ]
    if not records:
        raise CorpusError(f"{path} has no example.")
    return _corpus(path.name, records)


def _record(text: str, speaker: str) -> Record:
    opening, rest = split_opening(text)
    join = "then" if "then" in opening else "and" if "and" in opening else FIRST
    return Record(rest or " ".join(opening), speaker, join, None)


def _corpus(name: str, records: Sequence[Record]) -> Corpus:
    speakers, notes = {record.speaker for record in records}, []
    held_out = sum(map(is_held_out, speakers))
    if held_out < 2 or held_out == len(speakers):
        cause = "names no speakers" if speakers == {""} else f"has only {len(speakers)} speakers"
        notes.append(
            f"{name} {cause}, so it is split by row, and no figure is for unseen speakers."
        )
        records = [replace(r, speaker=f"rows {n % _ROW_GROUPS}") for n, r in enumerate(records)]
    elif nameless := sum(not record.speaker for record in records):
        notes.append(f"{name} has {nameless} rows without a speaker, which count as one speaker's.")
    checksum = hashlib.sha256(repr(records).encode(errors="replace")).hexdigest()
    return Corpus(name, checksum, tuple(records), tuple(notes))
