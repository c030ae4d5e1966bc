"""What a user would ask of each thing in a stored sample, which lies in the working folder."""

from pathlib import Path

import jointnlg
from jointnlg import acts
from jointnlg.corpora.loading import load_tables
from jointnlg.language.extending import load_grammar
from jointnlg.play.findings import read_records

COMPARISON = {
    "realisers": "hmm",
    "out": "comparison",
    "seeds": 1,
    "episodes": 2,
    "test_episodes": 50,
    "jobs": 1,
}


def readings():
    return {
        "run": lambda: jointnlg.load("run").demo(),
        "hunt": lambda: jointnlg.load("hunt").demo(),
        "neural run": lambda: jointnlg.load("neural").demo(),
        "checkpoint": lambda: jointnlg.train(out="unfinished", resume=True).demo(),
        "world": lambda: list(
            jointnlg.load("run").instruct("my.world", "start", "desk").instructions
        ),
        "words": lambda: list(
            load_grammar("words.toml", 0).types["straight"].constituents[0].variants
        ),
        "tables": lambda: load_tables("tables.json").fitting_counts().wordings.total(),
        "comparison": lambda: [
            row["turns"] for row in jointnlg.compare(**COMPARISON)["conditions"]
        ],
        "look-up": lambda: acts.load("lookup").generate("offer(time=9)"),
        "network": lambda: acts.load("sclstm").generate("offer(time=9)", 1),
        "log": lambda: [list(game.values()) for game in read_records(Path("log"), True).games],
    }
