"""Unfinished training, in one file that is replaced whole."""

from dataclasses import dataclass
from pathlib import Path

from jointnlg.agents.episodes import Outcome
from jointnlg.agents.learning import Trainer
from jointnlg.corpora.tables import Tables
from jointnlg.language.grammar import Grammar
from jointnlg.runs.folders import RunSettings, Trained
from jointnlg.settings import validate
from jointnlg.storage import CHECKPOINT, Stored, read_json, reporting_damage, write_json

VERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    """The models are not in it, since fitting them again on its tables gives the same ones."""

    settings: RunSettings
    tables: Tables
    grammar: Grammar
    agent: Stored
    trainer: Stored
    history: list[Outcome]


def write_checkpoint(folder: Path, parts: Trained, trainer: Trainer) -> None:
    body = {
        "settings": parts.settings.model_dump(mode="json"),
        "tables": parts.tables.to_json(),
        "space": parts.realiser.grammar.definition,
        "agent": parts.agent.stored().to_json(),
        "trainer": trainer.stored().to_json(),
        "history": parts.history,
    }
    write_json(folder / CHECKPOINT, "checkpoint", VERSION, body)


def read_checkpoint(folder: Path) -> Checkpoint:
    with reporting_damage(folder / CHECKPOINT) as path:
        body = read_json(path, "checkpoint", VERSION)
        return Checkpoint(
            validate(RunSettings, body["settings"], path),
            Tables.from_json(body["tables"]),
            Grammar(body["space"]),
            Stored.from_json(body["agent"]),
            Stored.from_json(body["trainer"]),
            [Outcome(*each) for each in body["history"]],
        )
