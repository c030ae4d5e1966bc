"""Reader of SCOUT's dialogue-structure tables (Lukin et al., LREC-COLING 2024)."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

from jointnlg.core.errors import CorpusError
from jointnlg.core.pseudonyms import pseudonym
from jointnlg.core.storage import read_text
from jointnlg.corpora.records import Corpus, Record
from jointnlg.language.cleaning import is_movement_command, split_opening
from jointnlg.language.speaking import FIRST

_FILE = re.compile(r"(p(\d+)\.\d+)_.*dialogue-structure\.txt")
_COLUMNS = ["id", "time", "stream", "text", "tu", "rel", "ant", "context"]
_AUTOMATED = "4"  # in this experiment a program answered, so its reactions are not people's

# The relations that stand for each reaction. Where a line has several, the first here counts.
_REACTIONS = (
    ("help", re.compile(r"req-clar|missing-info|req-repeat|nack")),
    ("undesired", re.compile(r"correction.*|.*error.*|ack-cant")),
    ("hesitate", re.compile(r"ack-unsure|ack-try")),
    ("perform", re.compile(r"translation-r.*")),
)


@dataclass(frozen=True)
class _Line:
    id: str
    stream: str
    text: str
    antecedent: str
    relation: str


def read_scout(path: Path, only: Container[str] | None = None) -> Corpus:
    """Read the movement commands in a SCOUT clone, in any folder of one, or in one table.

    Where ``only`` has the pseudonyms of some speakers, the dialogues of others are left out.
    """
    if not path.exists():
        raise CorpusError(
            f"there is no corpus at {path}. Give r2r or scout for the built-in tables, a table, or "
            "the folder of R2R or of a SCOUT clone (github.com/USArmyResearchLab/ARL-SCOUT)."
        )
    candidates = path.rglob("*dialogue-structure.txt") if path.is_dir() else [path]
    tables: dict[str, Path] = {}
    for file in sorted(candidates):
        named = _FILE.fullmatch(file.name)
        is_wanted = named and (only is None or pseudonym(named[1]) in only)
        if is_wanted and tables.setdefault(file.name, file) != file:
            raise CorpusError(
                f"{tables[file.name]} and {file} are the same dialogue. Give a folder with one."
            )
    if not tables:
        raise CorpusError(
            f"{path} holds no SCOUT table (p1.02_main1_dialogue-structure.txt, for example). "
            "Give the folder of a SCOUT clone, or the one that holds R2R_train.json."
        )
    checksum = hashlib.sha256()
    records: list[Record] = []
    for name, file in sorted(tables.items()):
        text = read_text(file)
        checksum.update(f"{name}\n{text}".encode())
        speaker, experiment = _FILE.findall(name)[0]
        records += _records(list(_lines(text, file)), speaker, experiment != _AUTOMATED)
    return Corpus("SCOUT", checksum.hexdigest(), tuple(records))


def strip_markup(text: str) -> str:
    """Remove <tags>, the asides in them, and the words that are marked as broken off."""
    text = re.sub(r"(?<![\w'])[\w']+<disfl>", " ", text)
    kept, depth = [], 0
    for piece in re.split(r"([<>])", text):
        if piece in ("<", ">"):
            depth = depth + 1 if piece == "<" else max(depth - 1, 0)
        elif not depth:
            kept.append(piece)
    return " ".join(kept)


def _lines(text: str, file: Path) -> Iterator[_Line]:
    rows = [(n, row.split("\t")) for n, row in enumerate(text.split("\n"), 1) if row.strip()]
    if rows and not rows[0][1][-1] and all(not cells[-1] for _, cells in rows):
        rows = [(n, cells[:-1]) for n, cells in rows]  # a tab at the end of every line
    if not rows or [name.strip(' "').lower() for name in rows[0][1]] != _COLUMNS:
        raise CorpusError(
            f"{file}, line {rows[0][0] if rows else 1}: expected the tab-separated header "
            f"'{' '.join(_COLUMNS)}'. Restore the file from SCOUT."
        )
    for number, cells in rows[1:]:
        if len(cells) < len(_COLUMNS):
            raise CorpusError(
                f"{file}, line {number}: {len(cells)} columns where {len(_COLUMNS)} are needed. "
                "Restore the file from SCOUT."
            )
        cells = [cell.strip(' "') for cell in cells]
        # The text may hold tabs, and SCOUT's header has "rel" and "ant" the wrong way round.
        yield _Line(cells[0], cells[2], " ".join(cells[3:-4]), cells[-3], cells[-2])


def _records(lines: list[_Line], speaker: str, human_follower: bool) -> Iterator[Record]:
    continues = {
        line.id: line.antecedent.rstrip("*") for line in lines if line.relation == "continue"
    }
    relations: defaultdict[str, set[str]] = defaultdict(set)
    for line in lines:
        # A starred antecedent stands for that line and for the lines that it continues.
        target: str | None = line.antecedent.rstrip("*")
        seen = set()
        while target is not None and target not in seen:
            relations[target].add(line.relation)
            seen.add(target)
            target = continues.get(target) if line.antecedent.endswith("*") else None
    for line in lines:
        if line.stream != "CMD":
            continue
        opening, text = split_opening(strip_markup(line.text))
        if is_movement_command(text):
            link = next((word for word in ("then", "and") if word in opening), "sentence")
            yield Record(
                text,
                speaker,
                link if line.id in continues else FIRST,
                _reaction(relations[line.id]) if human_follower else None,
            )


def _reaction(relations: set[str]) -> str | None:
    return next((name for name, rule in _REACTIONS if any(map(rule.fullmatch, relations))), None)
