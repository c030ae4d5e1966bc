"""What a folder already holds of a run, and whether a command may go on with it."""

import os
from dataclasses import dataclass
from pathlib import Path

from jointnlg.corpora.loading import load_tables
from jointnlg.corpora.tables import Tables
from jointnlg.errors import SettingsError, StorageError
from jointnlg.language.extending import load_grammar
from jointnlg.language.grammar import Grammar
from jointnlg.runs.checkpoints import Checkpoint, read_checkpoint
from jointnlg.runs.folders import VERSION, RunSettings, read_settings
from jointnlg.settings import difference
from jointnlg.storage import CHECKPOINT, CONFIG, read_json, reporting_damage

_Path = str | os.PathLike[str] | None


def require_folder(out: Path | None) -> Path:
    if out is None:
        raise SettingsError("--resume needs the folder of the run. Give it with --out.")
    return out


@dataclass(frozen=True)
class ResumeState:
    folder: Path
    settings: RunSettings
    tables: Tables
    grammar: Grammar
    checkpoint: Checkpoint | None  # None if the run is finished

    @classmethod
    def in_folder(cls, folder: Path) -> "ResumeState | None":
        if (folder / CONFIG).is_file():
            with reporting_damage(folder / "space.json") as path:
                grammar = Grammar(read_json(path, "space", VERSION))
            return cls(
                folder, read_settings(folder)[0], Tables.load(folder / "corpus.json"), grammar, None
            )
        if (folder / CHECKPOINT).is_file():
            found = read_checkpoint(folder)
            return cls(folder, found.settings, found.tables, found.grammar, found)
        return None

    def refuse_other(self, settings: RunSettings, corpus: _Path, words: _Path) -> None:
        grammar = self.grammar if words is None else load_grammar(words)
        tables = self.tables if corpus is None else load_tables(corpus, grammar)
        stored, given = (
            each.model_dump() | {"words": said.checksum, "corpus": counts.checksum}
            for each, said, counts in (
                (self.settings, self.grammar, self.tables),
                (settings, grammar, tables),
            )
        )
        if place := difference(stored, given):
            raise StorageError(
                f"{self.folder} holds another run: it differs in {place}. "
                "Leave that out to go on with it, or choose another --out."
            )
