"""Writes one small thing of every stored format into a zip file. Run it once for a new version.

PYTHONPATH=tests python tests/stored/write_sample.py tests/stored/version-N.zip
"""

import json
import os
import sys
import tempfile
import zipfile
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import patch

import trains
from players import turn_of
from readings import COMPARISON, readings

import jointnlg
from jointnlg import acts
from jointnlg.corpora.loading import load_tables
from jointnlg.play.games import Games
from jointnlg.play.log import Log
from jointnlg.runs import training
from jointnlg.runs.run import agent_of

TINY = {"kind": "sclstm", "hidden": 4, "embedding": 4, "epochs": 1}


def write() -> None:
    Path("my.world").write_text("version: 1\nmap:\n^.K+..d\nlegend:\nK = room den\nd = desk\n")
    Path("words.toml").write_text("version = 1\n[variants]\nstroll = 'walk'\n")
    Path("corpus.txt").write_text("turn left\nstroll forward two steps\n" * 30)
    load_tables("corpus.txt").save(Path("tables.json"))
    own = {"corpus": "corpus.txt", "words": "words.toml"}
    run = jointnlg.train("hmm", episodes=10, out="run", **own)
    jointnlg.train("bn", env="treasure-hunt", episodes=1, out="hunt", **own)
    ppo = {"kind": "ppo", "hidden": 4, "envs": 2, "steps": 32, "batch": 32}
    jointnlg.train(TINY, agent=ppo, episodes=2, out="neural", **own)
    with (
        patch.object(training, "write_run", side_effect=KeyboardInterrupt),
        suppress(KeyboardInterrupt),
    ):
        jointnlg.train("hmm", episodes=10, out="unfinished", **own)
    jointnlg.compare(**COMPARISON)
    for name, model in (("lookup", "lookup"), ("sclstm", TINY)):
        acts.train(trains.write(Path("acts.csv"), trains.rows(30)), model, out=name)
    Path("log").mkdir()
    with closing(Log(Path("log"), create=True)) as log:
        games = Games(log, {"run": agent_of(run, None)}, {"run": ""})
        page, token = games.start(None, scripted=True)
        while page["phase"] == "playing":
            for action in turn_of(games):
                page = games.act(token, page["step"], action)
        games.answer(token, {"clear": 1, "natural": 2, "satisfied": 3, "comment": "By a script."})


def main(target: Path) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(target, "x", zipfile.ZIP_LZMA) as file,
    ):
        os.chdir(folder)
        write()
        for path in sorted(Path().rglob("*")):
            if path.is_file() and path.suffix not in (".png", ".svg", ".html", ".tex"):
                file.write(path)
        file.writestr(
            "expected.json", json.dumps({name: read() for name, read in readings().items()})
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
