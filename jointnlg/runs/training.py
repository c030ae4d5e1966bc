"""Trains one agent, from the start or from a checkpoint."""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from jointnlg.agents.episodes import Outcome
from jointnlg.agents.learning import Trainer, make_trainer, require_libraries
from jointnlg.agents.settings import agent_settings, overridden
from jointnlg.core import limits
from jointnlg.core.arguments import FilePath, checked, require_between
from jointnlg.core.errors import SettingsError, StorageError
from jointnlg.core.extras import require
from jointnlg.core.progress import tracked
from jointnlg.core.rules import rules
from jointnlg.core.settings import Source, difference, reporting_extremes, validate
from jointnlg.core.storage import CHECKPOINT, claim, claim_empty, remove_partial
from jointnlg.core.validation import reporting_damage
from jointnlg.corpora.loading import load_tables
from jointnlg.dialogue.settings import EnvSettings, env_settings
from jointnlg.language.extending import load_grammar
from jointnlg.realisers.fitting import realiser_settings
from jointnlg.runs.folders import read_begun, write_checkpoint, write_run
from jointnlg.runs.paths import with_relative_paths
from jointnlg.runs.record import RunParts, RunRecord
from jointnlg.runs.run import Run
from jointnlg.runs.settings import RunSettings
from jointnlg.runs.tensorboard import episode_logger

CHECKPOINT_SECONDS = 5.0
_USUAL = {"seed": 0, "realiser": "bn", "agent": "hierarchy", "env": "navigate"}


@checked
def train(
    realiser: Source | object | None = None,
    *,
    agent: Source | object | None = None,
    env: Source | EnvSettings | None = None,
    mode: str | None = None,
    policy: str | None = None,
    corpus: FilePath | None = None,
    words: FilePath | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    out: FilePath | None = None,
    resume: bool = False,
    allow_import: bool = False,
    tensorboard: FilePath | None = None,
    progress: bool = False,
    encoding: str | None = None,
) -> Run:
    """Fit a realiser (a model of wording) and a simulated follower, and train an agent on them.

    Args:
        realiser: A name (``"bn"`` by default), a settings file, a dictionary or your own class.
        agent: The learner (``"hierarchy"`` by default), in any of the same forms.
        env: A name (``"navigate"`` by default), a settings file, a world file or a dictionary.
        mode: ``"joint"`` or ``"isolated"``, in place of the agent's setting.
        policy: How wording is chosen, such as ``"argmax"``, in place of the agent's setting.
        corpus: Human instructions to fit on, in place of the built-in tables.
        words: A file of your own words, which extends the grammar.
        episodes: How many dialogues to train on, in place of the agent's setting.
        seed: The same seed gives the same run. The default is 0.
        out: A new or empty folder for checkpoints and the run. Without it, nothing is saved.
        resume: Whether to go on with the training in ``out``, which supplies what is not given.
        allow_import: Whether a resumed run may import the plug-in modules that it names.
        tensorboard: A folder for TensorBoard's logs.
        progress: Whether to show a progress bar on standard error.
        encoding: The encoding of text files that are not Unicode, in place of a guess.

    Returns:
        The trained run.
    """
    folder = None if out is None else Path(out)
    begun = read_begun(require_folder(folder)) if resume else None
    usual = dict(begun.settings) if begun else _USUAL
    given = {"seed": seed, "realiser": realiser, "agent": agent, "env": env}
    chosen: dict[str, Any] = {n: usual[n] if each is None else each for n, each in given.items()}
    values = chosen | {
        "realiser": realiser_settings(chosen["realiser"]),
        "agent": overridden(agent_settings(chosen["agent"]), mode, policy, episodes),
        "env": env_settings(chosen["env"]),
    }
    settings = validate(RunSettings, values, "arguments")
    finished = begun is not None and begun.trainer is None
    if begun:
        dumps = (each.model_dump() for each in (begun.settings, settings))
        _refuse_other(begun, *(with_relative_paths(each, begun.folder) for each in dumps))
        roles = (role if role in ("realiser", "agent") else "env" for role in settings.plugins())
        named_again = all(given[role] is not None for role in roles)
        settings.with_plugins({}, allow_import or named_again, begun.folder)
    if not finished:
        require_libraries(settings.agent)
        if tensorboard is not None:
            require("neural", "--tensorboard", "torch", "tensorboard")
    if begun:
        parts = _reopen(replace(begun, settings=settings), corpus, words)
        if finished:
            _tidy(begun.folder)  # which a kill at the last moment may have prevented
            return Run(parts)
    else:
        require_between("episodes", settings.agent.episodes, 0, limits.EPISODES)
        grammar = load_grammar(words)
        parts = RunParts.fit(settings, load_tables(corpus, grammar), grammar)
    with reporting_extremes(settings.agent):
        trainer = make_trainer(settings.agent, parts.instructor, settings.seed)
    if begun and begun.trainer:
        with reporting_damage(begun.folder / CHECKPOINT):
            trainer.restore(begun.trainer, partly=begun.has_other_rules)
        parts = replace(parts, rules=list(dict.fromkeys([*parts.rules, rules()])))
    done, logs = len(parts.history), None if tensorboard is None else Path(tensorboard)
    with (
        (claim if begun else claim_empty)(folder) if folder else nullcontext(),
        episode_logger(logs, done) as log,
        reporting_extremes(settings.realiser, settings.agent),
    ):
        left = tracked(
            _train(parts, trainer, folder), settings.agent.episodes - done, "Training", progress
        )
        for number, outcome in enumerate(left, done + 1):
            log(number, outcome)
        if folder:
            write_run(parts.record(), folder)
            _tidy(folder)
    return Run(parts)


def require_folder(out: Path | None) -> Path:
    if out is None:
        raise SettingsError("--resume needs the folder of the run. Give it with --out.")
    return out


def _reopen(begun: RunRecord, corpus: FilePath | None, words: FilePath | None) -> RunParts:
    """Restore the run, unless a corpus or words are given that it was not begun with."""
    parts = begun.restore()
    own = parts.realiser.grammar
    grammar = own if words is None else load_grammar(words)
    tables = parts.tables if corpus is None else load_tables(corpus, grammar)
    stored = {"words": [own.variants, own.nouns, own.assumed], "corpus": parts.tables.checksum}
    given = {"words": [grammar.variants, grammar.nouns, grammar.assumed], "corpus": tables.checksum}
    _refuse_other(begun, stored, given)
    return parts


def _refuse_other(begun: RunRecord, stored: object, given: object) -> None:
    if place := difference(stored, given):
        raise StorageError(
            f"{begun.folder} holds another run: it differs in {place}. "
            "Leave that out to go on with it, or choose another --out."
        )


def _tidy(folder: Path) -> None:
    (folder / CHECKPOINT).unlink(missing_ok=True)
    remove_partial(folder)


def _train(parts: RunParts, trainer: Trainer, folder: Path | None) -> Iterator[Outcome]:
    """Yield each episode's outcome, and spend at most a twentieth of the time on checkpoints."""
    due, rounds = 0.0, trainer.rounds(len(parts.history))
    while True:
        if folder is not None and (began := time.monotonic()) >= due:
            write_checkpoint(parts.record(), trainer.stored(), folder)
            due = began + max(CHECKPOINT_SECONDS, 20 * (time.monotonic() - began))
        if (outcomes := next(rounds, None)) is None:
            return
        parts.history.extend(outcomes)
        yield from outcomes
