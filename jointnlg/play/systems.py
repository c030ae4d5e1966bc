"""How a study knows its systems again, and how a command finds its study.

A *system* is one of the things that are compared: a run, or a file of outputs. The log knows it by
a checksum of its contents, and by the name that it got when it joined.
"""

import json
import logging
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from jointnlg.dialogue.settings import EnvSettings
from jointnlg.errors import SettingsError, StorageError
from jointnlg.play.log import FILE, Log
from jointnlg.storage import checksum_of

# The settings of the first release, whose logs hold a checksum of exactly these. It never grows.
_RELEASED: dict[str, Any] = {
    **dict.fromkeys(("kind", "turns_per_leg", "enforce_detail", "high_need", "map"), True),
    "world": {
        *("rooms", "side_rooms", "room_size", "landmarks_per_room", "duplicates"),
        *("unigram", "bigram", "landmarks", "furniture"),
    },
    "hunt": {"barriers", "alarm_share", "stray_alarms", "code_length", "distractors", "colours"},
    "follower": {"familiar", "doubt", "slip_scale", "features", "custom"},
    "reward": {
        *("action_cost", "weight", "factors", "probability", "unparsed_probability"),
        *("success_weight", "partial_success", "cas_peak", "cas_width", "cas_memory"),
        *("turn_cost", "masked_cost"),
    },
}


def system_checksum(run: Path, settings: EnvSettings, seed: int) -> str:
    """Return the checksum of a run's policy, of its worlds' settings and of their seed.

    Later settings count only where they differ from v0's values, so new ones change nothing.
    """
    kind = f"{settings.game}-v{settings.version}" if settings.version else settings.game
    text = settings.model_copy(update={"kind": kind}).model_dump_json(include=_RELEASED)
    rest = settings.model_dump(mode="json", exclude=_RELEASED, exclude_defaults=True)
    if later := {name: value for name, value in rest.items() if value != {}}:
        text += json.dumps(later, sort_keys=True)
    return checksum_of(sorted(run.glob("policy.*")), f"{seed} {text}")


def study_of(checksums: Sequence[str]) -> Path | None:
    """Return the newest folder in ``runs/`` whose study has exactly these systems, if any has."""
    for path in sorted(Path("runs").glob(f"*-people*/{FILE}"), reverse=True):
        try:
            with closing(Log(path)) as log:
                if sorted(log.systems().values()) == sorted(checksums):
                    return path.parent
        except StorageError as error:
            logging.getLogger("jointnlg").warning("%s It is passed over.", error)
    return None


def _name(path: Path, parts: int) -> str:
    name = "/".join(path.resolve().parts[-parts:]).removesuffix(".jsonl")
    return name.encode(errors="replace").decode()


def name_systems(
    paths: Sequence[Path], checksums: Sequence[str], stored: Mapping[str, str]
) -> list[str]:
    """Name each system by the last part of its path, or by more of it where those clash.

    Args:
        paths: The runs or the files of outputs.
        checksums: The checksum of each.
        stored: The checksums in the log, by name. These systems keep their names, even if moved.

    Returns:
        The names, in the order of the paths.
    """
    depths = range(1, 1 + max(len(path.resolve().parts) for path in paths))
    if len({_name(path, depths[-1]) for path in paths}) < len(paths):
        raise SettingsError("a system is given twice. Give each once, under a name of its own.")
    kept: dict[int, str] = {}
    for by_path in (True, False):  # Copies of one system are told apart by their paths.
        for n, path in enumerate(paths):
            own = [_name(path, parts) for parts in reversed(depths)] if by_path else [*stored]
            free = (name for name in own if name not in kept.values())
            if n not in kept and (same := [e for e in free if stored.get(e) == checksums[n]]):
                kept[n] = same[0]
    new = [n for n in range(len(paths)) if n not in kept]
    for n in new:
        absent = {_name(paths[n], parts) for parts in depths} & stored.keys() - {*kept.values()}
        if absent:
            raise StorageError(
                f"the log holds another system called {min(absent)!r}: {paths[n]} or its "
                "settings have changed. Give it a new name, or choose another --log."
            )
    for parts in depths:
        names = kept | {n: _name(paths[n], parts) for n in new}
        if len({*names.values(), *stored}) == len(stored) + len(new):
            return [names[n] for n in range(len(paths))]
    raise SettingsError("two systems have the same name. Give each a name of its own.")
