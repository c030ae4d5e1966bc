"""What a system said, gathered from its dialogues or from a text file, for ``naturalness``."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from jointnlg.agents.episodes import Episode
from jointnlg.corpora import r2r
from jointnlg.corpora.annotation import guess_type, shape
from jointnlg.corpora.phrases import CorpusParser
from jointnlg.corpora.records import Record
from jointnlg.corpora.sheets import read_rows
from jointnlg.corpora.tables import Counts, Key, Tables
from jointnlg.language.cleaning import clean
from jointnlg.language.grammar import Grammar
from jointnlg.language.speaking import FIRST, speak_turn


@dataclass(frozen=True)
class Sample:
    """A system's output. The two lists have an entry for each dialogue or line."""

    counts: Counts = field(default_factory=Counts)
    instructions: list[list[Key]] = field(default_factory=list)  # the types and wordings that parse
    texts: list[str] = field(default_factory=list)


def sample_of_dialogues(episodes: Iterable[Episode]) -> Sample:
    """Gather the instructions, apart from a hunt's own, which have no human counterpart."""
    sample = Sample()
    for episode in episodes:
        log = [each for each in episode.log if each.said.navigates]
        keys = [(each.said.instruction.type, *each.said.instruction.wording) for each in log]
        sample.counts.lines.update((key[0], "parsed") for key in keys)
        sample.counts.wordings.update(keys)
        sample.instructions.append(keys)
        turns = groupby(log, lambda each: each.turn)
        sample.texts.append(
            " ".join(speak_turn([each.said.instruction for each in turn]) for _, turn in turns)
        )
    return sample


def sample_of_file(path: Path, tables: Tables, grammar: Grammar) -> Sample:
    lines = [row.cells["text"] for row in read_rows(path, ["text"])]
    return sample_of_lines(lines, tables, CorpusParser(grammar))


def sample_of_lines(lines: Iterable[str], tables: Tables, parser: CorpusParser) -> Sample:
    """Every line that has words counts, by the same rules as a person's in these tables."""
    sample = Sample()
    for line in filter(clean, lines):
        keys: list[Key] = []
        for text in _commands(line, parser, tables):
            sample.counts.add(Record(text, "", FIRST, None), parser)
            parsed = parser.parse(text) or ()
            keys += [(each.type, *each.wording) for each in parsed]
            if not parsed:
                sample.counts.shapes[guess_type(text), shape(text)] += 1
        sample.instructions.append(keys)
        sample.texts.append(line)
    return sample


def _commands(line: str, parser: CorpusParser, tables: Tables) -> list[str]:
    """Cut a line as the corpus's own text was cut. A line with no clause in it counts whole.

    Directions are always cut into clauses, a user's rows only if they do not parse, and SCOUT's
    utterances not at all, so beside those one sentence stays whole.
    """
    whole = clean(line)
    has_directions = bool(tables.plans.follows)
    if not has_directions and parser.parse(whole):
        return [whole]
    if tables.corpus == "SCOUT" and " . " not in whole:
        return [whole]
    clauses = {text for text, _ in r2r.clauses(line)}
    found = [clean(text) for text, _ in r2r.pieces(line) if text in clauses or parser.parse(text)]
    return found or [whole]
