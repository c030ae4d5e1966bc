"""A run's record on disk: a file for each part when it is finished, and one file until then."""

import csv
from pathlib import Path

import tomli_w

from jointnlg.agents.episodes import Outcome, summarise
from jointnlg.corpora.tables import VERSION as TABLES_VERSION
from jointnlg.errors import StorageError
from jointnlg.runs.record import RunRecord, library_versions
from jointnlg.runs.settings import VERSION, RunSettings, migrate
from jointnlg.settings import read_toml, validate
from jointnlg.storage import (
    CHECKPOINT,
    CONFIG,
    Json,
    Stored,
    read_bytes,
    read_json,
    read_text,
    reporting_damage,
    stamp,
    unstamp,
    write_atomically,
    write_json,
)


def write_run(record: RunRecord, folder: Path) -> None:
    """Write a finished run. Its settings come last, and so mark the folder as complete."""
    from jointnlg.plotting import image
    from jointnlg.runs.figures import Curve, draw_curves

    for name, part in (("policy", record.policy), ("realiser", record.realiser)):
        assert part
        write_json(folder / f"{name}.json", name, VERSION, part.body)
        if part.weights:
            write_atomically(folder / f"{name}.safetensors", part.weights)
    write_json(folder / "space.json", "space", VERSION, record.space)
    assert record.follower
    write_json(folder / "follower.json", "follower", VERSION, record.follower)
    write_json(folder / "corpus.json", "tables", TABLES_VERSION, record.corpus)
    settings, history = record.settings, [Outcome(*row) for row in record.history]
    rows = [("episode", *Outcome._fields), *((n, *row) for n, row in enumerate(history, 1))]
    write_atomically(folder / "progress.csv", "".join(",".join(map(str, r)) + "\n" for r in rows))
    mode = getattr(settings.agent, "mode", settings.agent.kind)
    curve = Curve.of(settings.realiser.kind, mode, [summarise(history)])
    write_atomically(folder / "curve.png", image(draw_curves([curve]), "png"))
    config = settings.model_dump(mode="json", exclude_none=True) | {
        "corpus": {"name": record.corpus["corpus"], "checksum": record.corpus["checksum"]},
        "libraries": record.libraries,
    }
    write_atomically(folder / CONFIG, tomli_w.dumps(stamp("run", VERSION, config)))


def read_run(folder: Path) -> RunRecord:
    def read(name: str, neural: bool = False) -> Stored:
        body = read_json(folder / f"{name}.json", name, VERSION)
        return Stored(body, read_bytes(folder / f"{name}.safetensors") if neural else b"")

    path = folder / CONFIG
    if not path.is_file():
        remedy = "Give a folder that `jointnlg train` made."
        if (folder / CHECKPOINT).is_file():
            remedy = f"Finish it with `jointnlg train --resume --out {folder}`."
        raise StorageError(f"{folder} is not a finished run: it has no {CONFIG}. {remedy}")
    with reporting_damage(path):
        config = unstamp(read_toml(path), "run", VERSION, path, migrate)
    config.pop("corpus", None)
    if not (libraries := config.pop("libraries", None)):  # which come last in the file
        raise StorageError(f"{path} is damaged: its end is missing. Restore it from a copy.")
    settings = validate(RunSettings, config, path)
    with reporting_damage(folder / "progress.csv") as path:
        history = [Outcome.read(row) for row in csv.DictReader(read_text(path).splitlines())]
        if len(history) != settings.agent.episodes:
            raise ValueError(f"it has {len(history)} of {settings.agent.episodes} episodes")
    return RunRecord(
        settings,
        libraries,
        read_json(folder / "corpus.json", "tables", TABLES_VERSION),
        read("space").body,
        history,
        read("policy", settings.agent.kind == "ppo"),
        read("realiser", settings.realiser.kind == "sclstm"),
        read("follower").body,
        folder=folder,
    )


def write_checkpoint(record: RunRecord, trainer: Stored, folder: Path) -> None:
    assert record.policy
    body = {
        "settings": record.settings.model_dump(mode="json"),
        "tables": record.corpus,
        "space": record.space,
        "agent": record.policy.to_json(),
        "trainer": trainer.to_json(),
        "history": record.history,
    }
    write_json(folder / CHECKPOINT, "checkpoint", VERSION, body)


def read_begun(folder: Path) -> RunRecord | None:
    """Return the finished run in the folder, or else its checkpoint, or else None."""

    def upgrade(body: Json, version: int) -> Json:
        return body | {"settings": migrate(body["settings"], version)}

    if (folder / CONFIG).is_file():
        return read_run(folder)
    if not (folder / CHECKPOINT).is_file():
        return None
    with reporting_damage(folder / CHECKPOINT) as path:
        body = read_json(path, "checkpoint", VERSION, upgrade)
        return RunRecord(
            validate(RunSettings, body["settings"], path),
            library_versions(),
            body["tables"],
            body["space"],
            body["history"],
            Stored.from_json(body["agent"]),
            trainer=Stored.from_json(body["trainer"]),
            folder=folder,
        )
