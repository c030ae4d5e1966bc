"""Blind ratings of pairs of sentences, as in section 4.3 of the 2015 paper."""

import json
import sqlite3
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from random import SystemRandom

from jointnlg.core.errors import RequestError
from jointnlg.core.storage import Json
from jointnlg.studies.explanations import explain
from jointnlg.studies.log import Log, System, admit, person_of
from jointnlg.studies.pairs import Pairs, identities_of


class Ratings:
    """A study's ratings. Each method returns what the rater's page is to show next.

    Args:
        log: Where the pairs that are dealt and their answers are stored.
        checksums: By which the log knows each system again, by the system's name.
        pairs: What ``pairs_of`` made of the systems' outputs.
        per_round: How many pairs a rater gets at a time.
    """

    def __init__(
        self, log: Log, checksums: Mapping[str, str], pairs: Pairs, per_round: int
    ) -> None:
        self.log, self._pairs, self._per_round, self._rng = log, pairs, per_round, SystemRandom()
        with log.transaction() as db:
            for name, checksum in checksums.items():
                if log.is_new(name, System(checksum)):
                    db.execute("INSERT INTO systems VALUES (?, ?, NULL, NULL)", [name, checksum])

    def current(self, token: str | None) -> Json:
        with self.log.transaction() as db:
            return self._page(db, person_of(db, token))

    def start(
        self, token: str | None, scripted: bool, shown: str | None = None
    ) -> tuple[Json, str]:
        """Deal a round: the least dealt pairs of systems, in random order and on random sides.

        Nothing is dealt if a round is under way, or if ``shown`` is the id of an earlier screen.
        """
        with self.log.transaction() as db:
            person, token = admit(db, token, scripted)
            page = self._page(db, person)
            if page["phase"] == "welcome" or (page.get("more") and shown in (None, page["id"])):
                for row in self._deal(self._dealt(db, person), _met(self._rows(db, person))):
                    db.execute(
                        "INSERT INTO ratings VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)", [person, *row]
                    )
            return self._page(db, person), token

    def _dealt(self, db: sqlite3.Connection, person: int) -> Counter[frozenset[str]]:
        """Count how often each two systems have met. People and scripts are counted apart."""
        rows = db.execute(
            "SELECT first, second FROM ratings JOIN people ON people.id = person "
            "WHERE scripted = (SELECT scripted FROM people WHERE id = ?)",
            [person],
        )
        return Counter(map(frozenset, rows))

    def _deal(self, counts: Counter[frozenset[str]], met: set[Hashable]) -> list[tuple[str, ...]]:
        left = {pair: [*items] for pair, items in self._pairs.items()}
        rows: list[tuple[str, ...]] = []
        while len(rows) < self._per_round and any(left.values()):
            pair = min(
                filter(left.get, left), key=lambda p: (counts[frozenset(p)], self._rng.random())
            )
            act, *texts = left[pair].pop(self._rng.randrange(len(left[pair])))
            if met.isdisjoint(identities := identities_of(act, *texts)):
                met |= identities
                counts[frozenset(pair)] += 1
                order = self._rng.choice((1, -1))
                rows.append((act, *pair[::order], *texts[::order]))
        return self._rng.sample(rows, len(rows))

    def answer(
        self, token: str | None, number: int, answers: Json, shown: str | None = None
    ) -> Json:
        """Store the answers to a pair. ``number`` counts the rater's earlier ones."""
        with self.log.transaction() as db:
            rows = self._rows(db, person := person_of(db, token))
            due = [row for row in rows if row["answers"] is None]
            expected = due and number == len(rows) - len(due)
            if not expected or shown not in (None, self.log.screen_id(due[0]["id"])):
                raise RequestError(409, "that pair is not the one that is due. Fetch it again.")
            db.execute(
                "UPDATE ratings SET answers = ? WHERE id = ?", [json.dumps(answers), due[0]["id"]]
            )
            return self._page(db, person)

    def _rows(self, db: sqlite3.Connection, person: int | None) -> list[sqlite3.Row]:
        return db.execute("SELECT * FROM ratings WHERE person = ? ORDER BY id", [person]).fetchall()

    def _page(self, db: sqlite3.Connection, person: int | None) -> Json:
        if not (rows := self._rows(db, person)):
            return {"phase": "welcome"}
        due = [row for row in rows if row["answers"] is None]
        page = {"id": self.log.screen_id((due[0] if due else rows[-1])["id"]), "person": person}
        if not due:
            met, items = _met(rows), (item for each in self._pairs.values() for item in each)
            return page | {
                "phase": "thanks",
                "more": any(met.isdisjoint(identities_of(*item)) for item in items),
            }
        return page | {
            "phase": "rating",
            "number": len(rows) - len(due),
            "left": len(due),
            "act": due[0]["act"],
            "meaning": explain(due[0]["act"]),
            "sentences": [due[0]["first_text"], due[0]["second_text"]],
        }


def _met(rows: Sequence[sqlite3.Row]) -> set[Hashable]:
    pairs = ((row["act"], row["first_text"], row["second_text"]) for row in rows)
    return {identity for pair in pairs for identity in identities_of(*pair)}
