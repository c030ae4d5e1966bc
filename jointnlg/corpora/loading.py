"""Loads the tables of the corpus that ``--corpus`` names. The built-in ones fill its gaps."""

import logging
import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from jointnlg.corpora.navigation import read_sail, read_table
from jointnlg.corpora.records import Corpus
from jointnlg.corpora.scout import read_scout
from jointnlg.corpora.tables import Counts, Tables, builtin_tables, tabulate
from jointnlg.language.grammar import Grammar, builtin_grammar
from jointnlg.storage import read_bytes, read_text

_FEWEST_REACTIONS = 200
_log = logging.getLogger("jointnlg")


def read_corpus(path: Path, grammar: Grammar) -> Corpus | Tables:
    """Read a corpus in any format, which is told from the file's contents and not its name."""
    if not path.is_file():
        return read_scout(path)
    start = "" if read_bytes(path).startswith(b"PK\x03\x04") else read_text(path)[:4096].lstrip()
    if re.match(r'\{\s*"format":\s*"jointnlg\.', start):
        return Tables.load(path)
    if re.match(r"<(?:\?xml|examples|!DOCTYPE)", start):
        return read_sail(path)
    return read_scout(path) if start.startswith("id\ttime\tstream\t") else read_table(path, grammar)


def tables_of(corpus: Corpus | Tables, grammar: Grammar) -> Tables:
    if isinstance(corpus, Tables):
        return corpus
    tables = tabulate(corpus, grammar)
    usual, notes = builtin_tables().fitting_counts(), [*corpus.notes]
    if corpus.records and all(record.by_system for record in corpus.records):
        notes.append(f"{corpus.name} has only a system's words, so the built-in wording is used.")
        people = {n: replace(c, reactions=Counter()) for n, c in builtin_tables().speakers.items()}
        players = {name: Counts(reactions=each.reactions) for name, each in tables.speakers.items()}
        tables = replace(tables, speakers=people | players)
    own = tables.fitting_counts()
    lacking = [name for name in grammar.types if all(key[0] != name for key in own.wordings)]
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
    """Load a corpus's tables, or the built-in ones for ``None``. Assumptions are logged."""
    if path is None:
        return builtin_tables()
    grammar = grammar or builtin_grammar()
    tables = tables_of(corpus := read_corpus(Path(path), grammar), grammar)
    for note in (tables if fitting else corpus).notes:
        _log.warning(note)
    return tables
