"""The corpus that a path names, split as asked."""

import os
from pathlib import Path

from jointnlg.acts.readers import SPLITS, ActCorpus, read_act_table
from jointnlg.acts.rnnlg import read_rnnlg
from jointnlg.errors import SettingsError
from jointnlg.settings import suggest


def read_data(data: str | os.PathLike[str], split: str) -> ActCorpus:
    if split not in SPLITS:
        raise SettingsError(f"unknown split {split!r}. {suggest(split, SPLITS)}")
    path = Path(data)
    corpus = read_rnnlg(path) if path.is_dir() else read_act_table(path)
    return corpus.with_unseen_acts() if split == "unseen" else corpus
