"""Reads a study's log as plain records, and checks them."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from jointnlg.core.storage import Json
from jointnlg.core.validation import reporting_damage
from jointnlg.migrations.logs import instruction
from jointnlg.studies.log import Log

_GAMES = """
SELECT games.id, person, system, rules, world, outcome, answers, scripted FROM games
JOIN people ON people.id = person JOIN systems ON name = system ORDER BY games.id
"""
_RATINGS = """
SELECT ratings.*, scripted FROM ratings JOIN people ON people.id = person
WHERE answers IS NOT NULL ORDER BY ratings.id
"""


class _Simulated(BaseModel):
    success: float
    turns: float
    satisfaction: float


class _Outcome(BaseModel):
    ending: str
    turns: int
    graded_success: float
    brevity: float
    satisfaction: float


class _Questionnaire(BaseModel):
    clear: int
    natural: int
    satisfied: int


class _Instruction(BaseModel):
    text: str
    type: str
    need: str
    readings: int
    observed: str
    predicted: list[float] = Field(min_length=4)


class _Rating(BaseModel):
    informativeness: tuple[int, int]
    naturalness: tuple[int, int]
    preferred: Literal[0, 1]


@dataclass(frozen=True)
class Records:
    who: str  # "people" or "scripts"
    left_out: int  # games and ratings of the other kind
    simulated: dict[str, Json | None]  # by system, if strangers were simulated under its rules
    games: list[Json]
    instructions: list[Json]
    ratings: list[Json]
    lacks_wal: bool = False  # the first release wrote the log, and no -wal file is beside it

    def rules(self) -> list[str]:
        """List the rules that games were played under, beginning with the latest game's."""
        return list(dict.fromkeys(game["rules"] for game in reversed(self.games)))


def read_records(folder: Path, scripted: bool) -> Records:
    """Read what people did, or else what scripts did, from a study's folder or its log file."""
    with closing(Log(folder)) as log, log.transaction() as db, reporting_damage(log.path):
        return _records(db, scripted, log.lacks_wal)


def _records(db: sqlite3.Connection, scripted: bool, lacks_wal: bool) -> Records:
    systems = db.execute("SELECT * FROM systems WHERE rules IS NOT NULL ORDER BY rowid").fetchall()
    games, rated = db.execute(_GAMES).fetchall(), db.execute(_RATINGS).fetchall()
    own = {
        row["id"]: {"game": row["id"], "player": row["person"]}
        | {key: row[key] for key in ("system", "rules", "world")}
        | (_checked(_Outcome, row["outcome"]) or {"ending": "unfinished"})
        | _checked(_Questionnaire, row["answers"])
        for row in games
        if row["scripted"] == scripted
    }
    return Records(
        "scripts" if scripted else "people",
        sum(row["scripted"] != scripted for row in (*games, *rated)),
        {row["name"]: _checked(_Simulated, row["simulated"]) or None for row in systems},
        list(own.values()),
        [
            {key: own[row["game"]][key] for key in ("game", "player", "system", "rules")}
            | {"turn": row["turn"]}
            | instruction(_checked(_Instruction, row["facts"]))
            for row in db.execute("SELECT * FROM instructions ORDER BY rowid")
            if row["game"] in own
        ],
        [
            dict(row) | _checked(_Rating, row["answers"])
            for row in rated
            if row["scripted"] == scripted
        ],
        lacks_wal,
    )


def _checked(model: type[BaseModel], cell: str | None) -> Json:
    """Return all that a cell of JSON holds, if it has what the model asks for."""
    if cell is None:
        return {}
    model.model_validate_json(cell, strict=True)
    return dict(json.loads(cell))
