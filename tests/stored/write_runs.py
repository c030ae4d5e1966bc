"""Writes runs with the installed release into a zip file. Run it once for each new format.

python tests/stored/write_runs.py tests/stored/runs-N.zip
"""

import os
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import jointnlg

WORDS = """
[variants]
stroll = "walk"
"all the way" = "as far as you can"
"on the {side} hand side" = "on your {side}"
[nouns]
thing = ["easel"]
[assumed]
"stroll forward three steps" = 0.05
"go to the kitchen" = 0.3
"""


def write():
    Path("words.toml").write_text(WORDS)
    texts = ("turn left", "stroll forward two steps", "go to the easel")
    rows = [f"{text},person{n}@example.org" for n in range(12) for text in texts]
    Path("corpus.csv").write_text("\n".join(["text,speaker", *rows]))
    jointnlg.train(out="default")
    own = {"corpus": "corpus.csv", "words": "words.toml", "env": {"follower": {"familiar": 0.2}}}
    jointnlg.train("hmm", episodes=5, out="own", **own)
    with suppress(jointnlg.JointNLGError):  # Only format 2 had both tasks, and this setting.
        jointnlg.train("hmm", env="navigate-v0", agent={"critic": True}, episodes=60, out="critic")
        jointnlg.train("hmm", agent={"critic": False, "leg_worth": 9}, episodes=20, out="tabular")


def main(target):
    with (
        tempfile.TemporaryDirectory() as folder,
        zipfile.ZipFile(target, "x", zipfile.ZIP_LZMA) as file,
    ):
        os.chdir(folder)
        write()
        for path in sorted(Path().rglob("*.*")):
            if path.suffix != ".png":
                file.write(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
