"""``train``, ``evaluate`` and ``demo``."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import jointnlg
from jointnlg.cli import options
from jointnlg.cli.options import percent, print_json, print_table
from jointnlg.storage import fresh_folder

if TYPE_CHECKING:
    from jointnlg.experiments.episodes import Scores


def _print_scores(scores: "Scores") -> None:
    print(f"In {scores.episodes} unseen worlds:")
    print_table(
        [
            ("  success", percent(scores.success)),
            ("  turns", f"{scores.turns:.2f}"),
            ("  satisfaction", f"{scores.satisfaction:.3f}"),
            ("  reward", f"{scores.reward:.1f}"),
            ("  words per instruction", f"{scores.words_per_instruction:.2f}"),
        ]
    )


def train(
    realiser: Annotated[
        str, Option(metavar="bn|hmm|sclstm|FILE", help="The model of wording, or its settings.")
    ] = "bn",
    agent: options.Agent = "hsmq",
    env: options.Env = "navigate",
    mode: Annotated[
        str | None,
        Option(metavar="joint|isolated", help="Whether stages see each other. [default: joint]"),
    ] = None,
    policy: options.Policy = None,
    corpus: options.Corpus = None,
    episodes: options.Episodes = None,
    seed: options.Seed = 0,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Train an agent to guide a simulated follower, and save the run."""
    run = jointnlg.train(
        realiser,
        agent=agent,
        env=env,
        mode=mode,
        policy=policy,
        corpus=corpus,
        episodes=episodes,
        seed=seed,
        out=out,
        progress=True,
    )
    if out is None:
        out = fresh_folder("train")
        run.save(out)
    scores = run.evaluate()
    if as_json:
        print_json({"run": str(out), "curve": str(out / "curve.png"), **asdict(scores)})
        return
    _print_scores(scores)
    print(f"\n{run.demo(seed)}\n\nThe run is in {out}, and its curve in {out / 'curve.png'}")


def evaluate(
    run: options.RunFolder,
    env: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Other settings, or a world file.")
    ] = None,
    episodes: Annotated[int, Option(min=1, metavar="N", help="How many worlds.")] = 500,
    seed: options.Seed = 0,
    as_json: options.AsJson = False,
) -> None:
    """Score a run in worlds that it has never seen."""
    scores = jointnlg.load(run).evaluate(episodes, seed, env)
    if as_json:
        print_json(asdict(scores))
    else:
        _print_scores(scores)


def demo(
    run: options.RunFolder,
    seed: options.Seed = 0,
    gif: Annotated[Path | None, Option(metavar="FILE", help="Also animate it.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Show the map of an unseen world, and one dialogue in it."""
    text = jointnlg.load(run).demo(seed, gif)
    if as_json:
        print_json({"text": text})
    else:
        print(text)
