"""``train``, ``evaluate``, ``demo`` and ``draw``."""

import sys
from dataclasses import asdict
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

from typer import Option

import jointnlg
from jointnlg.cli import options
from jointnlg.cli.options import percent, print_json, print_table
from jointnlg.core import limits
from jointnlg.core.errors import StorageError
from jointnlg.core.storage import CHECKPOINT

if TYPE_CHECKING:
    from jointnlg.agents.episodes import FollowerScores, Scores
    from jointnlg.dialogue.settings import EnvSettings
    from jointnlg.runs.run import Run

_SEEDS_TRIED = 30
_SEVERAL_TURNS = 3


def _print_scores(scores: "Scores", settings: "EnvSettings") -> None:
    where = "dialogues in the given world" if settings.map else "unseen worlds"
    print(f"In {scores.episodes} {where}:")
    kinds = {"strangers": scores.strangers, "familiar": scores.familiar}
    met = {name: each for name, each in kinds.items() if each}
    columns: dict[str, Scores | FollowerScores] = (
        {**met, "all": scores} if len(met) > 1 else {**met}
    )
    print_table(
        [
            ("", *columns),
            ("  success", *(percent(each.success) for each in columns.values())),
            ("  success unaided", *(percent(each.unaided) for each in columns.values())),
            ("  turns", *(f"{each.turns:.2f}" for each in columns.values())),
            ("  satisfaction", *(f"{each.satisfaction:.3f}" for each in columns.values())),
            ("  reward", *(f"{each.reward:.1f}" for each in columns.values())),
        ]
    )
    print(f"An instruction has {scores.words_per_instruction:.2f} words.")


def _seed_of_a_stranger(run: "Run", first: int) -> int:
    """Find a demo in which a stranger needs several turns, whether or not they arrive.

    Someone who knows the building is often told no more than a room's name, which shows little.
    Where the settings allow no such dialogue, the first seed serves.
    """
    from jointnlg.agents.episodes import held_out_episodes
    from jointnlg.runs.run import agent_of

    for seed in range(first, first + _SEEDS_TRIED):
        (episode,) = held_out_episodes(*agent_of(run), 1, seed)
        if not episode.familiar and episode.outcome.turns >= _SEVERAL_TURNS:
            return seed
    return first


def train(
    realiser: Annotated[
        str | None,
        Option(
            metavar="bn|hmm|sclstm|lm|FILE",
            help="The model of wording. lm=NAME names a language model on the hub or in a folder. "
            "[default: bn]",
        ),
    ] = None,
    agent: Annotated[
        str | None,
        Option(metavar="hierarchy|hsmq|ppo|FILE", help="The learner. [default: hierarchy]"),
    ] = None,
    env: Annotated[str | None, options.ENV] = None,
    mode: Annotated[
        str | None,
        Option(metavar="joint|isolated", help="Whether stages see each other. [default: joint]"),
    ] = None,
    policy: options.Policy = None,
    corpus: options.Corpus = None,
    words: options.Words = None,
    episodes: options.Episodes = None,
    test_episodes: Annotated[
        int, Option(min=1, max=limits.TEST_EPISODES, metavar="N", help="Worlds to score it in.")
    ] = 500,
    seed: Annotated[int | None, Option(min=0, metavar="N", help="[default: 0]")] = None,
    out: options.Out = None,
    resume: Annotated[bool, Option("--resume", help="Go on with the training in --out.")] = False,
    allow_import: options.AllowImport = False,
    tensorboard: Annotated[Path | None, Option(metavar="DIR", help="Write its logs here.")] = None,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Train an agent to guide a simulated follower, and save the run."""
    from jointnlg.runs.run import settings_of

    if resume:
        from jointnlg.runs.training import require_folder

        require_folder(out)  # before a fresh one is made
    with options.output_folder(out, "train") as out:
        try:
            run = jointnlg.train(
                realiser,
                agent=agent,
                env=env,
                mode=mode,
                policy=policy,
                corpus=corpus,
                words=words,
                episodes=episodes,
                seed=seed,
                out=out,
                resume=resume,
                allow_import=allow_import,
                tensorboard=tensorboard,
                progress=True,
            )
        except (KeyboardInterrupt, StorageError) as error:
            if (out / CHECKPOINT).exists() and "--out" not in str(error):
                print(f"To go on: jointnlg train --resume --out {quote(str(out))}", file=sys.stderr)
            raise
    scores = run.evaluate(test_episodes)
    if as_json:
        print_json({"run": str(out), "curve": str(out / "curve.png"), **asdict(scores)})
        return
    _print_scores(scores, settings_of(run))
    shown = _seed_of_a_stranger(run, seed or 0)
    print(f"\n{run.demo(shown)}\n")
    print(f"To see this dialogue again: jointnlg demo {quote(str(out))} --seed {shown}")
    print(f"The run is in {out}, and its curve in {out / 'curve.png'}")


def evaluate(
    run: options.RunFolder,
    env: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="Other settings than the run's, or a world file."),
    ] = None,
    episodes: Annotated[int, Option(min=1, metavar="N", help="How many worlds.")] = 500,
    dialogues: Annotated[
        Path | None, Option(metavar="FILE", help="Also write each dialogue as a JSON line.")
    ] = None,
    seed: options.Seed = 0,
    allow_import: options.AllowImport = False,
    replace: options.Replace = False,
    encoding: options.Encoding = None,
    as_json: options.AsJson = False,
) -> None:
    """Score a run in worlds that it has never seen."""
    from jointnlg.runs.run import settings_of

    loaded = jointnlg.load(run, allow_import=allow_import)
    settings = settings_of(loaded, env)
    scores = loaded.evaluate(episodes, seed, settings, dialogues=dialogues, replace=replace)
    if as_json:
        print_json(asdict(scores))
    else:
        _print_scores(scores, settings)


def demo(
    run: options.RunFolder,
    seed: options.Seed = 0,
    gif: Annotated[Path | None, Option(metavar="FILE", help="Also animate it.")] = None,
    explain: Annotated[
        bool, Option("--explain", help="Also show why each decision fell as it did.")
    ] = False,
    allow_import: options.AllowImport = False,
    replace: options.Replace = False,
    as_json: options.AsJson = False,
) -> None:
    """Show the map of an unseen world, and one dialogue in it."""
    from jointnlg.runs.explaining import as_text

    loaded = jointnlg.load(run, allow_import=allow_import)
    decisions = loaded.explain(seed) if explain else []
    text = loaded.demo(seed, gif, replace=replace)
    if as_json:
        print_json({"text": text} | ({"decisions": [*map(asdict, decisions)]} if explain else {}))
    else:
        print(f"{text}\n\n{as_text(decisions)}" if explain else text)


def draw(
    run: options.RunFolder,
    out: options.Out = None,
    formats: Annotated[
        str, Option(metavar="LIST", help="Any of png, svg and pdf, with commas.")
    ] = "png,svg",
    allow_import: options.AllowImport = False,
    replace: options.Replace = False,
    as_json: options.AsJson = False,
) -> None:
    """Draw a run's hierarchy, and its Bayesian network or its HMM's trellis, for print."""
    loaded = jointnlg.load(run, allow_import=allow_import)
    with options.output_folder(out, "draw") as out:
        files = loaded.draw(out, formats, replace=replace)
    if as_json:
        print_json({"out": str(out), "files": [file.name for file in files]})
    else:
        print(*(f"Wrote {file}" for file in files), sep="\n")
