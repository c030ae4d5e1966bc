"""Loads the tables of the corpus that ``--corpus`` names. The built-in ones fill its gaps."""

import logging
import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from jointnlg.core.errors import CorpusError
from jointnlg.core.storage import read_text
from jointnlg.corpora import r2r
from jointnlg.corpora.own import read_sail, read_table
from jointnlg.corpora.records import Corpus
from jointnlg.corpora.scout import read_scout
from jointnlg.corpora.sheets import is_workbook
from jointnlg.corpora.tables import BUILTIN, Counts, Tables, builtin_tables, tabulate
from jointnlg.language.grammar import Grammar, builtin_grammar

_FEWEST_REACTIONS = 200
_log = logging.getLogger("jointnlg")


def _names_builtin(source: str | os.PathLike[str]) -> bool:
    path = Path(source)
    return source in BUILTIN and not (
        path.is_file() or r2r.files_of(path) or any(path.rglob("*dialogue-structure.txt"))
    )


def read_corpus(
    source: str | os.PathLike[str] | None, grammar: Grammar, only_shipped: bool = False
) -> Corpus | Tables:
    """Read a corpus in any format, which is told from the file's contents and not its name.

    The strings "r2r" and "scout" name the built-in tables, unless a corpus lies at that path.
    ``None`` stands for R2R's. With ``only_shipped``, SCOUT is read without the
    speakers that its built-in tables lack.
    """
    if source is None or _names_builtin(source):
        return builtin_tables(str(source or BUILTIN[0]))
    path = Path(source)
    if only_shipped:
        return read_scout(path, builtin_tables("scout").speakers)
    if not path.is_file():
        return r2r.read_r2r(path) if r2r.files_of(path) else read_scout(path)
    start = "" if is_workbook(path) else read_text(path)[:4096].lstrip()
    if re.match(r'\{\s*"format":\s*"jointnlg\.', start):
        return Tables.load(path)
    if r2r.is_r2r(path, start):
        return r2r.read_r2r(path)
    if re.match(r"<(?:\?xml|examples|!DOCTYPE)", start):
        return read_sail(path, grammar)
    return read_scout(path) if start.startswith("id\ttime\tstream\t") else read_table(path, grammar)


def tables_of(corpus: Corpus | Tables, grammar: Grammar) -> Tables:
    if isinstance(corpus, Tables):
        return corpus
    if corpus.others and not corpus.records:
        raise CorpusError(
            f"{corpus.name} holds no movement command: it begins {corpus.others[0][:60]!r}. "
            "Give instructions such as 'turn left', or add your own words with --words."
        )
    return completed(tabulate(corpus, grammar), corpus, grammar)


def completed(tables: Tables, corpus: Corpus, grammar: Grammar) -> Tables:
    """Fill the gaps in a corpus's tables from the built-in ones, with a note for each."""
    notes = [*corpus.notes]
    # SCOUT is in the public domain, and stays so by borrowing nothing from R2R.
    builtin = builtin_tables("scout" if corpus.name == "SCOUT" else "r2r")
    reactions = builtin_tables("scout").fitting_counts().reactions
    usual = replace(builtin.fitting_counts(), reactions=reactions)
    if corpus.records and all(record.by_system for record in corpus.records):
        notes.append(f"{corpus.name} has only a system's words, so the built-in wording is used.")
        people = {n: replace(c, reactions=Counter()) for n, c in builtin.speakers.items()}
        players = {name: Counts(reactions=each.reactions) for name, each in tables.speakers.items()}
        held_out = [*builtin.held_out, *tables.held_out]
        tables = replace(
            tables, speakers=people | players, held_out=held_out, passages=builtin.passages
        )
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
    path: str | os.PathLike[str] | None,
    grammar: Grammar | None = None,
    fitting: bool = True,
    only_shipped: bool = False,
) -> Tables:
    """Load the tables of what ``read_corpus`` takes. Assumptions are logged."""
    grammar = grammar or builtin_grammar()
    tables = tables_of(corpus := read_corpus(path, grammar, only_shipped), grammar)
    if path is None or _names_builtin(path):
        return tables
    for note in (tables if fitting else corpus).notes:
        _log.warning(note)
    return tables
