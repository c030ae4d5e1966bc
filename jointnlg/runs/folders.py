"""A run's record on disk: a file for each part when it is finished, and one file until then."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import Base64Bytes, Field

from jointnlg.agents.episodes import Outcome
from jointnlg.core.errors import StorageError, WorldError
from jointnlg.core.settings import read_toml, validate
from jointnlg.core.storage import (
    CHECKPOINT,
    CONFIG,
    Json,
    Stored,
    Upgrade,
    read_bytes,
    read_json,
    stamp,
    unstamp,
    write_atomically,
    write_json,
)
from jointnlg.core.validation import Shape, expect, reporting_damage
from jointnlg.migrations import policies, tables
from jointnlg.migrations.runs import VERSION, upgrade_checkpoint, upgrade_config, upgrade_space
from jointnlg.runs.checks import History
from jointnlg.runs.paths import with_absolute_paths, with_relative_paths
from jointnlg.runs.record import RunRecord, library_versions
from jointnlg.runs.settings import RunSettings


class _Config(Shape):
    """What ``config.toml`` holds besides the settings."""

    rules: list[str] = Field(min_length=1)
    corpus: Json = {}
    libraries: dict[str, str] = Field(min_length=1)  # which come last in the file


class _Part(Shape):
    body: Json
    weights: Base64Bytes


class _Checkpoint(Shape):
    settings: Json
    rules: list[str] = Field(min_length=1)
    tables: Json
    space: Json
    agent: _Part
    trainer: _Part
    history: list[Any]


def write_run(record: RunRecord, folder: Path) -> None:
    """Write a finished run. Its settings come last, and so mark the folder as complete."""
    from jointnlg.core.plotting import image
    from jointnlg.runs.figures import draw_curves

    for name, part in (("policy", record.policy), ("realiser", record.realiser)):
        assert part
        write_json(folder / f"{name}.json", name, VERSION, part.body)
        if part.weights:
            write_atomically(folder / f"{name}.safetensors", part.weights)
    write_json(folder / "space.json", "space", VERSION, record.space)
    assert record.follower
    write_json(folder / "follower.json", "follower", VERSION, record.follower)
    write_json(folder / "corpus.json", "tables", tables.VERSION, record.corpus)
    settings, history = record.settings, record.history
    rows = [("episode", *Outcome._fields), *((n, *row) for n, row in enumerate(history, 1))]
    write_atomically(folder / "progress.csv", "".join(",".join(map(str, r)) + "\n" for r in rows))
    mode = getattr(settings.agent, "mode", settings.agent.kind)
    figure = draw_curves({f"{settings.realiser.kind} {mode}": history})
    write_atomically(folder / "curve.png", image(figure, "png"))
    config = with_relative_paths(settings.model_dump(mode="json", exclude_none=True), folder) | {
        "rules": record.rules,
        "corpus": {"name": record.corpus["corpus"], "checksum": record.corpus["checksum"]},
        "libraries": record.libraries,
    }
    write_atomically(folder / CONFIG, tomli_w.dumps(stamp("run", VERSION, config)))


def read_run(folder: Path) -> RunRecord:
    def read(name: str, neural: bool = False, upgrade: Upgrade | None = None) -> Stored:
        with reporting_damage(folder / f"{name}.json"):
            body = read_json(folder / f"{name}.json", name, VERSION, upgrade)
        return Stored(body, read_bytes(folder / f"{name}.safetensors") if neural else b"")

    path = folder / CONFIG
    if not path.is_file():
        remedy = "Give a folder that `jointnlg train` made."
        if (folder / CHECKPOINT).is_file():
            remedy = f"Finish it with `jointnlg train --resume --out {folder}`."
        raise StorageError(f"{folder} is not a finished run: it has no {CONFIG}. {remedy}")
    with reporting_damage(path):
        body = unstamp(read_toml(path), "run", VERSION, path, upgrade_config)
        config = _Config.model_validate(body)
    stored = {key: value for key, value in body.items() if key not in _Config.model_fields}
    settings = _read_settings(stored, path)
    with reporting_damage(path := folder / "progress.csv"):
        history, wanted = _read_progress(path), settings.agent.episodes
        expect(len(history) == wanted, f"it has {len(history)} of {CONFIG}'s {wanted} episodes")
    with reporting_damage(path := folder / "corpus.json"):
        corpus = read_json(path, "tables", tables.VERSION, tables.upgrade)
    return RunRecord(
        settings,
        config.libraries,
        config.rules,
        corpus,
        read("space", upgrade=upgrade_space).body,
        history,
        read("policy", settings.agent.kind == "ppo", policies.upgrade),
        read("realiser", settings.realiser.kind == "sclstm"),
        read("follower").body,
        folder=folder,
    )


def _read_settings(stored: Json, path: Path) -> RunSettings:
    try:
        return validate(RunSettings, with_absolute_paths(stored, path.parent), path)
    except WorldError as error:  # which names the setting that holds the world, and not the file
        raise StorageError(f"{path}: {error}") from None


def _read_progress(path: Path) -> list[Outcome]:
    header, *rows = read_bytes(path).decode(errors="replace").split() or [""]
    expect(header.split(",")[1:] == list(Outcome._fields), "its header is not ours")
    return _outcomes([row.split(",")[1:] for row in rows])


def _outcomes(rows: Sequence[object]) -> list[Outcome]:
    return [Outcome(*row) for row in History.model_validate({"rows": rows}).rows]


def write_checkpoint(record: RunRecord, trainer: Stored, folder: Path) -> None:
    assert record.policy
    body = {
        "settings": with_relative_paths(record.settings.model_dump(mode="json"), folder),
        "rules": record.rules,
        "tables": record.corpus,
        "space": record.space,
        "agent": record.policy.to_json(),
        "trainer": trainer.to_json(),
        "history": record.history,
    }
    write_json(folder / CHECKPOINT, "checkpoint", VERSION, body)


def read_begun(folder: Path) -> RunRecord | None:
    """Return the finished run in the folder, or else its checkpoint, or else None."""
    if (folder / CONFIG).is_file():
        return read_run(folder)
    if not (path := folder / CHECKPOINT).is_file():
        return None
    with reporting_damage(path):
        stored = _Checkpoint.model_validate(
            read_json(path, "checkpoint", VERSION, upgrade_checkpoint)
        )
        settings = _read_settings(stored.settings, path)
        history = _outcomes(stored.history)
        expect(len(history) <= settings.agent.episodes, "it has more episodes than were asked for")
    return RunRecord(
        settings,
        library_versions(),
        stored.rules,
        stored.tables,
        stored.space,
        history,
        Stored(stored.agent.body, stored.agent.weights),
        trainer=Stored(stored.trainer.body, stored.trainer.weights),
        folder=folder,
    )
