"""How a study knows its systems again, and how a command finds its study.

A *system* is one of the things that are compared: a run, or a file of outputs. The log knows it by
a checksum of its contents, and by the name that it got when it joined. A run under other
rules is another system.
"""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from jointnlg.comparison.portable import portable
from jointnlg.core.errors import SettingsError, StorageError
from jointnlg.core.rules import rules
from jointnlg.core.storage import CONFIG, checksum_of
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.studies.log import FILE, Log, System

_FILES_OF_RUN = (CONFIG, "policy.*", "realiser.*", "follower.*", "space.*")
_SUFFIXES = (".jsonl", ".csv", ".tsv", ".txt", ".xlsx")
_RULES_IN_NAME = re.compile(r" \(rules [\w-]+\)$")


def system_of(run: Path, settings: EnvSettings, seed: int) -> System:
    """Describe a run that is played, under today's rules, in worlds of these settings and seed."""
    files = [path for pattern in _FILES_OF_RUN for path in sorted(run.glob(pattern))]
    worlds = json.dumps(portable(settings.model_dump(mode="json")), sort_keys=True)
    return System(checksum_of(files, f"{seed} {worlds}"), rules())


def study_of(
    paths: Sequence[Path], systems: Sequence[System], todays: Mapping[str, str] | None = None
) -> Path | None:
    """Return the newest folder in ``runs/`` whose study has exactly these systems, if any has.

    ``todays`` has the systems' checksums by those that an earlier release gave them.
    """
    for path in sorted(Path("runs").glob(f"*-people*/{FILE}"), reverse=True):
        try:
            with closing(Log(path)) as log:
                log.replace_checksums(todays or {})
                if _is_study_of(log.systems(), paths, systems):
                    return path.parent
        except StorageError as error:
            logging.getLogger("jointnlg").warning("%s It is passed over.", error)
    return None


def _is_study_of(
    stored: Mapping[str, System], paths: Sequence[Path], systems: Sequence[System]
) -> bool:
    """Checksums do not compare across rules, so a study under other rules is known by names."""
    if alike := [each for each in stored.values() if each.rules == systems[0].rules]:
        return sorted(alike) == sorted(systems)
    names = {_RULES_IN_NAME.sub("", name) for name, each in stored.items() if each.rules}
    return bool(systems[0].rules) and names == set(_names(paths, [""] * len(paths), {}))


def _name(path: Path, parts: int) -> str:
    return "/".join(path.parts[-parts:]).encode(errors="replace").decode()


def _without_suffixes(paths: Sequence[Path]) -> list[Path]:
    """Return whole paths. A file keeps its suffix only if nothing else tells it from another."""
    whole = [path.resolve() for path in paths]
    short = [path.with_suffix("") if path.suffix.lower() in _SUFFIXES else path for path in whole]
    return [
        stem if short.count(stem) == 1 else path for path, stem in zip(whole, short, strict=True)
    ]


def name_systems(
    paths: Sequence[Path], systems: Sequence[System], stored: Mapping[str, System]
) -> list[str]:
    """Name each system. Where one under other rules has the name, the new one's says its rules."""
    own = systems[0].rules
    alike = {
        _RULES_IN_NAME.sub("", name): each.checksum
        for name, each in stored.items()
        if each.rules == own
    }
    taken = {name for name, each in stored.items() if own and each.rules != own}
    names = _names(paths, [each.checksum for each in systems], alike)
    return [f"{name} (rules {own})" if name in taken else name for name in names]


def _names(paths: Sequence[Path], checksums: Sequence[str], stored: Mapping[str, str]) -> list[str]:
    """Name each system by the last part of its path, or by more of it where those clash.

    Args:
        paths: The runs or the files of outputs.
        checksums: The checksum of each.
        stored: The checksums in the log, by name. These systems keep their names, even if moved.

    Returns:
        The names, in the order of the paths.
    """
    given, paths = paths, _without_suffixes(paths)
    depths = range(1, 1 + max(len(path.parts) for path in paths))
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
                f"the log holds another system called {min(absent)!r}: {given[n]} or its "
                "settings have changed. Give it a new name, or choose another --log."
            )
    for parts in depths:
        names = kept | {n: _name(paths[n], parts) for n in new}
        if len({*names.values(), *stored}) == len(stored) + len(new):
            return [names[n] for n in range(len(paths))]
    raise SettingsError("two systems have the same name. Give each a name of its own.")
