"""A user's own corpus, from a table or from SAIL's XML, with each row cut into its commands."""

import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from jointnlg.core.errors import CorpusError
from jointnlg.core.pseudonyms import is_held_out
from jointnlg.core.settings import suggest
from jointnlg.corpora.annotation import FEATURES, corpus_parser
from jointnlg.corpora.phrases import CorpusParser
from jointnlg.corpora.records import REACTIONS, Corpus, Record
from jointnlg.corpora.sail import read_examples
from jointnlg.corpora.sheets import Row, read_rows
from jointnlg.language.cleaning import (
    MOVEMENT_VERBS,
    is_errand,
    is_movement_command,
    sentences,
    split_opening,
)
from jointnlg.language.grammar import Grammar
from jointnlg.language.speaking import FIRST

ROW_GROUPS = tuple(f"rows {n}" for n in range(30))  # They stand in for speakers.
# A comma, "and" or "then" before a verb of movement.
_BREAK = re.compile(
    r"(?:, ?|(?<!go ahead)(?<!and) (?=and |then ))"
    rf"(?=(?:and )?(?:then )?(?:{'|'.join(MOVEMENT_VERBS)})\b)",
    re.IGNORECASE,
)
# With one of these a text is taken for a command, although its verb is unknown.
_WAY = re.compile(
    r"\b(?:left|(?<!all )(?<!that's )right|forwards?|ahead|straight|backwards?|a?round|north|south"
    r"|east|west|steps|paces|feet|met(?:er|re)s|degrees|through|past|along|across|towards?|into"
    r"|(?:to|up|down|out of) the|\w*stairs|door\w*|hall\w*|corridor|path"
    r"|^(?:leave|pass|cross|climb|veer|keep going)|(?:face|follow|enter|exit) the)\b"
)
_PICTURE = re.compile(r"(?:take|send|snap) (?:\w+ ){0,2}(?:pic|picture|photo\w*|image)s?\b")
_STOP = re.compile(r"(?:stop|wait|stand)\b")


def read_table(path: Path, grammar: Grammar) -> Corpus:
    """Read a table with a column ``text``, or a file with an instruction on each line."""
    labels: dict[str, Collection[str]] = {
        "reaction": REACTIONS,
        "type": grammar.types,
        "need": ("low", "high"),
        "specified": FEATURES["specified"],
        "place_in_turn": FEATURES["place"],
        "giver": ("person", "system"),
    }

    def label(row: Row, column: str) -> str | None:
        known = labels[column]
        if (value := row.cells[column].lower()) and value not in known:
            raise CorpusError(f"{row.place}: unknown {column} {value!r}. {suggest(value, known)}")
        return value or None

    notes: list[str] = []
    rows = read_rows(path, ["text"], ["speaker", "follower", *labels], notes=notes)
    records = [
        replace(
            _record(row.cells["text"], row.cells["speaker"], label(row, "place_in_turn")),
            reaction=label(row, "reaction"),
            type=label(row, "type"),
            need=label(row, "need"),
            specified=label(row, "specified"),
            by_system=label(row, "giver") == "system",
        )
        for row in rows
    ]
    corpus = _corpus(path.name, records, [row.cells["text"] for row in rows], grammar)
    if any(row.cells["follower"].lower() == "script" for row in rows):
        notes.append(f"{path.name} holds the reactions of a script, and not of people.")
        corpus = replace(corpus, name=f"{path.name} (scripted)")
    return replace(corpus, notes=(*notes, *corpus.notes))


def read_sail(path: Path, grammar: Grammar) -> Corpus:
    """Read SAIL's examples, with a row for each sentence and its writer as the speaker."""
    said = [
        (sentence, example.writer)
        for example in read_examples(path)
        for sentence in (sentences(example.text) if example.whole_route else [example.text])
        if sentence.strip()
    ]
    if not said:
        raise CorpusError(f"{path} has no example.")
    records = [_record(text, writer) for text, writer in said]
    return _corpus(path.name, records, [text for text, _ in said], grammar)


def _record(text: str, speaker: str, place: str | None = None) -> Record:
    opening, rest = split_opening(text)
    join = "then" if "then" in opening else "and" if "and" in opening else FIRST
    if join == FIRST and place == "later":
        join = "sentence"
    return Record(rest or " ".join(opening), speaker, join, None)


def _corpus(name: str, rows: Sequence[Record], typed: Sequence[str], grammar: Grammar) -> Corpus:
    """Make a corpus of the commands in the rows. ``typed`` has each row's text as it was typed."""
    spellings = {row.speaker.casefold(): row.speaker for row in reversed(rows)}  # the first of each
    rows = [replace(row, speaker=spellings[row.speaker.casefold()]) for row in rows]
    speakers, notes = {row.speaker for row in rows}, []
    held_out, named = sum(map(is_held_out, speakers)), len(speakers - {""})
    if held_out < 2 or held_out == len(speakers):
        cause = f"has only {named} speaker{'s' * (named > 1)}" if named else "names no speakers"
        notes.append(
            f"{name} {cause}, so it is split by row, and no figure is for unseen speakers."
        )
        rows = [replace(row, speaker=ROW_GROUPS[n % len(ROW_GROUPS)]) for n, row in enumerate(rows)]
    elif nameless := sum(not row.speaker for row in rows):
        notes.append(f"{name} has {nameless} rows without a speaker, which count as one speaker's.")
    checksum = hashlib.sha256(repr(rows).encode(errors="replace")).hexdigest()
    parser, commands, others = corpus_parser(grammar), [], []
    for row, text in zip(rows, typed, strict=True):
        for each in _pieces(row, text, parser):
            if _is_command(each, parser):
                commands.append(replace(each, may_hold_several=True))
            else:
                others.append(each.text)
    if others:
        notes.append(
            f"{name} has text that is no movement command, such as {others[0][:60]!r}. "
            f"It is left out ({len(others)} in all). A row with a `type` always counts."
        )
    return Corpus(name, checksum, tuple(commands), tuple(notes), named=named, others=tuple(others))


def _pieces(row: Record, typed: str, parser: CorpusParser) -> Iterator[Record]:
    """Cut a row that does not parse whole. Its reaction is to all of it, so no piece has one."""
    is_whole = row.type or parser.parse(row.text)
    parts = [part for sentence in sentences(typed) for part in _BREAK.split(sentence)]
    texts = [each for each in parts if split_opening(each)[1]]
    if is_whole or len(texts) < 2:
        yield row
        return
    for piece in (_record(text, row.speaker) for text in texts):
        yield replace(row, text=piece.text, join=piece.join, reaction=None)


def _is_command(record: Record, parser: CorpusParser) -> bool:
    text = record.text
    is_about_a_way = _WAY.search(text) and not (_PICTURE.match(text) or is_errand(text))
    seems_one = is_movement_command(text) or _STOP.match(text) or is_about_a_way
    return bool(record.type or seems_one or parser.parse(text))
