"""Blind ratings of pairs of sentences, as in section 4.3 of the 2015 paper."""

import json
import sqlite3
from collections import Counter
from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from random import SystemRandom

from jointnlg.acts.scoring import TOP, read_outputs
from jointnlg.acts.style import Style
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import Tokeniser, without_final_mark
from jointnlg.errors import CorpusError, RequestError
from jointnlg.play.log import Log, admit, person_of
from jointnlg.storage import Json, checksum_of

Item = tuple[str, str, str]  # an act, and two systems' sentences for it
Pairs = dict[tuple[str, str], list[Item]]  # by the two systems
_PLAIN, _NO_ACT = Style({"s": "'s"}, False, {}), Act("", ())


def pairs_of(files: Mapping[str, Path]) -> Pairs:
    """Pair each two systems' outputs of equal rank for an act, unless their words are the same."""
    outputs: dict[str, dict[str, list[str]]] = {name: {} for name in files}
    for name, path in files.items():
        for _, act, texts in read_outputs(path):
            outputs[name].setdefault(act, [_shown(text) for text in texts[:TOP]])
    pairs = {}
    for one, other in combinations(files, 2):
        pairs[one, other] = [
            (act, first, second)
            for act, texts in outputs[one].items()
            for first, second in zip(texts, outputs[other].get(act, ()), strict=False)
            if _words(first) != _words(second)
        ]
        if not pairs[one, other]:
            raise CorpusError(
                f"{files[one]} and {files[other]} have no act for which their sentences differ."
            )
    return pairs


def _shown(text: str) -> str:
    """Write the benchmark's tokens as ordinary text, so that spacing gives no system away."""
    return _PLAIN.write(tuple(text.split()), _NO_ACT)


def _words(text: str) -> tuple[str, ...]:
    return without_final_mark(Tokeniser({}).phrase(text))


class Ratings:
    def __init__(self, log: Log, files: Mapping[str, Path], pairs: Pairs, per_round: int) -> None:
        self.log, self._pairs, self._per_round, self._rng = log, pairs, per_round, SystemRandom()
        for name, path in files.items():
            if log.register(name, checksum := checksum_of([path])):
                with log.transaction() as db:
                    db.execute("INSERT INTO systems VALUES (?, ?, NULL)", [name, checksum])

    def current(self, token: str | None) -> Json:
        with self.log.transaction() as db:
            return self._page(db, person_of(db, token))

    def start(self, token: str | None, scripted: bool) -> tuple[Json, str]:
        """Deal a round: the least dealt pairs of systems, in random order and on random sides."""
        with self.log.transaction() as db:
            person, token = admit(db, token, scripted)
            if self._page(db, person)["phase"] != "rating":
                dealt = db.execute("SELECT * FROM ratings").fetchall()
                counts = Counter(frozenset((row["first"], row["second"])) for row in dealt)
                met = {
                    _key(r["act"], r["first_text"], r["second_text"])
                    for r in dealt
                    if r["person"] == person
                }
                for row in self._deal(counts, met):
                    db.execute(
                        "INSERT INTO ratings VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)", [person, *row]
                    )
            return self._page(db, person), token

    def _deal(self, counts: Counter[frozenset[str]], met: set[object]) -> list[tuple[str, ...]]:
        left = {pair: self._rng.sample(items, len(items)) for pair, items in self._pairs.items()}
        rows: list[tuple[str, ...]] = []
        while len(rows) < self._per_round and any(left.values()):
            pair = min(
                filter(left.get, left), key=lambda p: (counts[frozenset(p)], self._rng.random())
            )
            act, *texts = left[pair].pop()
            if _key(act, *texts) not in met:
                met.add(_key(act, *texts))
                counts[frozenset(pair)] += 1
                order = self._rng.choice((1, -1))
                rows.append((act, *pair[::order], *texts[::order]))
        return self._rng.sample(rows, len(rows))

    def answer(self, token: str | None, number: int, answers: Json) -> Json:
        with self.log.transaction() as db:
            rows = self._rows(db, person := person_of(db, token))
            due = [row for row in rows if row["answers"] is None]
            if not due or number != len(rows) - len(due):
                raise RequestError(409, "that pair is not the one that is due. Fetch it again.")
            db.execute(
                "UPDATE ratings SET answers = ? WHERE id = ?", [json.dumps(answers), due[0]["id"]]
            )
            return self._page(db, person)

    def _rows(self, db: sqlite3.Connection, person: int | None) -> list[sqlite3.Row]:
        return db.execute("SELECT * FROM ratings WHERE person = ? ORDER BY id", [person]).fetchall()

    def _page(self, db: sqlite3.Connection, person: int | None) -> Json:
        rows = self._rows(db, person)
        if not (due := [row for row in rows if row["answers"] is None]):
            return {"phase": "thanks" if rows else "welcome"}
        return {
            "phase": "rating",
            "number": len(rows) - len(due),
            "left": len(due),
            "act": due[0]["act"],
            "sentences": [due[0]["first_text"], due[0]["second_text"]],
        }


def _key(act: str, *texts: str) -> object:
    return act, frozenset(texts)
