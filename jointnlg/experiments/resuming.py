"""What a folder already holds of a run, and whether a command may go on with it."""

import os
from dataclasses import dataclass
from pathlib import Path

from jointnlg.corpora.loading import load_tables
from jointnlg.corpora.tables import Tables
from jointnlg.errors import SettingsError, StorageError
from jointnlg.experiments.checkpoints import Checkpoint, read_checkpoint
from jointnlg.experiments.folders import VERSION, RunSettings, read_settings
from jointnlg.language.extending import load_space
from jointnlg.language.space import Space
from jointnlg.settings import difference
from jointnlg.storage import CHECKPOINT, CONFIG, intact, read_json

_Path = str | os.PathLike[str] | None


def require_folder(out: Path | None) -> Path:
    if out is None:
        raise SettingsError("--resume needs the folder of the run. Give it with --out.")
    return out


@dataclass(frozen=True)
class Begun:
    folder: Path
    settings: RunSettings
    tables: Tables
    space: Space
    checkpoint: Checkpoint | None  # None if the run is finished

    @classmethod
    def in_folder(cls, folder: Path) -> "Begun | None":
        if (folder / CONFIG).is_file():
            with intact(folder / "space.json") as path:
                space = Space(read_json(path, "space", VERSION))
            return cls(
                folder, read_settings(folder)[0], Tables.load(folder / "corpus.json"), space, None
            )
        if (folder / CHECKPOINT).is_file():
            found = read_checkpoint(folder)
            return cls(folder, found.settings, found.tables, found.space, found)
        return None

    def refuse_other(self, settings: RunSettings, corpus: _Path, words: _Path) -> None:
        space = self.space if words is None else load_space(words)
        tables = self.tables if corpus is None else load_tables(corpus, space)
        stored, given = (
            each.model_dump() | {"words": said.checksum, "corpus": counts.checksum}
            for each, said, counts in (
                (self.settings, self.space, self.tables),
                (settings, space, tables),
            )
        )
        if place := difference(stored, given):
            raise StorageError(
                f"{self.folder} holds another run: it differs in {place}. "
                "Leave that out to go on with it, or choose another --out."
            )
