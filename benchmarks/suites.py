"""The benchmark's table: the baselines, trained runs and a small instruction-tuned model.

python benchmarks/suites.py [LABEL=RUN[,RUN]...] [--no-lm]

A label may have a run of each game. Each suite takes the one that was trained in its game.
"""

import sys
import tomllib
from pathlib import Path

from printing import print_table

import jointnlg
from jointnlg.evaluation.suites import SUITES

sys.path.append(str(Path(__file__).parents[1] / "examples"))


def game_of(folder: str) -> str:
    return tomllib.loads(Path(folder, "config.toml").read_text())["env"]["kind"]


def main(*arguments: str) -> None:
    games = {suite.settings.get("kind", "navigate") for suite in SUITES}
    givers = {name: dict.fromkeys(games, name) for name in ("silence", "scripted", "expert")}
    for label, _, folders in (each.partition("=") for each in arguments if each != "--no-lm"):
        givers[label] = {game_of(folder): folder for folder in folders.split(",")}
    if "--no-lm" not in arguments:
        from language_model import MODEL, giver

        givers[MODEL.partition("/")[2]] = dict.fromkeys(games, giver)
    rows, signatures = [], {}
    for label, by_game in givers.items():
        rows.append([label])
        for suite in SUITES:
            if (given := by_game.get(suite.settings.get("kind", "navigate"))) is None:
                rows[-1].append("")
                continue
            scores = jointnlg.benchmark(given, suite.name)
            signatures[scores.signature], half = None, scores.intervals["reward"][1] - scores.reward
            rows[-1].append(
                f"{scores.success:.0%}, {scores.turns:.1f}, {scores.reward:.0f}±{half:.0f}"
            )
    print_table("Success, turns, reward", ("Giver", *(suite.name for suite in SUITES)), rows)
    print("", *signatures, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
