"""Loads the tables of the corpus that ``--corpus`` names. The built-in ones fill its gaps."""

import hashlib
import logging
import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from jointnlg.corpora import r2r
from jointnlg.corpora.annotation import FEATURES
from jointnlg.corpora.records import REACTIONS, Corpus, Record
from jointnlg.corpora.sail import read_examples
from jointnlg.corpora.scout import read_scout
from jointnlg.corpora.sheets import Row, read_rows
from jointnlg.corpora.tables import BUILTIN, Counts, Tables, builtin_tables, is_held_out, tabulate
from jointnlg.errors import CorpusError
from jointnlg.language.cleaning import split_opening
from jointnlg.language.grammar import Grammar, builtin_grammar
from jointnlg.language.speaking import FIRST
from jointnlg.settings import suggest
from jointnlg.storage import read_bytes, read_text

_FEWEST_REACTIONS = 200
_log = logging.getLogger("jointnlg")
_ROW_GROUPS = 30  # that stand in for speakers


def _names_builtin(source: str | os.PathLike[str]) -> bool:
    path = Path(source)
    return source in BUILTIN and not (
        path.is_file() or r2r.files_of(path) or any(path.rglob("*dialogue-structure.txt"))
    )


def read_corpus(source: str | os.PathLike[str] | None, grammar: Grammar) -> Corpus | Tables:
    """Read a corpus in any format, which is told from the file's contents and not its name.

    The strings "r2r" and "scout" name the built-in tables, unless a corpus lies at that path.
    ``None`` stands for the grammar's default.
    """
    if source is None or _names_builtin(source):
        return builtin_tables(str(source or BUILTIN[grammar.version]), grammar.version)
    path = Path(source)
    if not path.is_file():
        return r2r.read_r2r(path) if r2r.files_of(path) else read_scout(path)
    start = "" if read_bytes(path).startswith(b"PK\x03\x04") else read_text(path)[:4096].lstrip()
    if re.match(r'\{\s*"format":\s*"jointnlg\.', start):
        return Tables.load(path)
    if r2r.is_r2r(path, start):
        return r2r.read_r2r(path)
    if re.match(r"<(?:\?xml|examples|!DOCTYPE)", start):
        return read_sail(path)
    return read_scout(path) if start.startswith("id\ttime\tstream\t") else read_table(path, grammar)


def tables_of(corpus: Corpus | Tables, grammar: Grammar) -> Tables:
    if isinstance(corpus, Tables):
        return corpus.under(grammar.version)
    return completed(tabulate(corpus, grammar), corpus, grammar)


def completed(tables: Tables, corpus: Corpus, grammar: Grammar) -> Tables:
    """Fill the gaps in a corpus's tables from the built-in ones, with a note for each."""
    notes = [*corpus.notes]
    # SCOUT is in the public domain, and stays so by borrowing nothing from R2R.
    lender = "scout" if corpus.name == "SCOUT" else BUILTIN[grammar.version]
    builtin = builtin_tables(lender, grammar.version)
    reactions = builtin_tables("scout", grammar.version).fitting_counts().reactions
    usual = replace(builtin.fitting_counts(), reactions=reactions)
    if corpus.records and all(record.by_system for record in corpus.records):
        notes.append(f"{corpus.name} has only a system's words, so the built-in wording is used.")
        people = {n: replace(c, reactions=Counter()) for n, c in builtin.speakers.items()}
        players = {name: Counts(reactions=each.reactions) for name, each in tables.speakers.items()}
        tables = replace(tables, speakers=people | players)
        if builtin.split is not None:
            tables = replace(tables, split=(*builtin.split, *filter(is_held_out, players)))
    own = tables.fitting_counts()
    wanted = {key[0] for key in usual.wordings} - {key[0] for key in own.wordings}
    lacking = [name for name in grammar.types if name in wanted]
    if lacking:
        notes.append(
            f"{corpus.name} has no {', '.join(lacking)} instruction to fit on, "
            "so the built-in tables are used for that."
        )
    if not own.reactions:
        notes.append(f"{corpus.name} has no reactions to fit on, so the built-in follower is used.")
    elif own.reactions.total() < _FEWEST_REACTIONS:
        notes.append(
            f"Too little data: the follower is fitted on {own.reactions.total()} reactions. "
            f"With under {_FEWEST_REACTIONS}, its rates are rough."
        )
    borrowed = Counts(
        wordings=Counter({key: n for key, n in usual.wordings.items() if key[0] in lacking}),
        reactions=Counter(
            {k: n for k, n in usual.reactions.items() if k[0] in lacking or not own.reactions}
        ),
    )
    return replace(tables, borrowed=borrowed, notes=tuple(notes))


def load_tables(
    path: str | os.PathLike[str] | None, grammar: Grammar | None = None, fitting: bool = True
) -> Tables:
    """Load the tables of what ``read_corpus`` takes. Assumptions are logged."""
    grammar = grammar or builtin_grammar()
    tables = tables_of(corpus := read_corpus(path, grammar), grammar)
    if path is None or _names_builtin(path):
        return tables
    for note in (tables if fitting else corpus).notes:
        _log.warning(note)
    return tables


def tables_to_save(source: str, grammar: Grammar) -> Tables:
    """Return a corpus's tables with the counts of both versions of the grammar."""
    tables = load_tables(source, grammar)
    if grammar.earlier is None or not tables.version:
        return tables
    return replace(tables, earlier=tables_of(read_corpus(source, grammar.earlier), grammar.earlier))


def read_table(path: Path, grammar: Grammar) -> Corpus:
    labels: dict[str, Collection[str]] = {
        "reaction": REACTIONS,
        "type": dict.fromkeys([*grammar.types, *builtin_grammar().types]),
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
