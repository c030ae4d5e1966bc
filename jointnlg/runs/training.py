"""Training one agent."""

import os
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from jointnlg.agents.episodes import Outcome
from jointnlg.agents.learning import Trainer, make_agent, make_trainer, require_libraries
from jointnlg.agents.settings import agent_settings, overridden
from jointnlg.corpora.loading import load_tables
from jointnlg.corpora.tables import Tables
from jointnlg.dialogue.settings import env_settings
from jointnlg.dialogue.simulation import Simulation
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.extras import require
from jointnlg.language.extending import load_grammar
from jointnlg.language.grammar import Grammar
from jointnlg.progress import tracked
from jointnlg.realisers.fitting import fit_realiser, realiser_settings
from jointnlg.runs.checkpoints import write_checkpoint
from jointnlg.runs.folders import (
    RunSettings,
    Trained,
    library_versions,
    read_run,
    write_run,
)
from jointnlg.runs.resuming import ResumeState, require_folder
from jointnlg.runs.run import Run
from jointnlg.runs.tensorboard import board
from jointnlg.settings import Source, validate
from jointnlg.storage import CHECKPOINT, claim, claim_empty, remove_partial, reporting_damage

CHECKPOINT_SECONDS = 5.0
_USUAL = {"seed": 0, "realiser": "bn", "agent": "hsmq", "env": "navigate"}
_Path = str | os.PathLike[str]


def train(
    realiser: Source | object | None = None,
    *,
    agent: Source | object | None = None,
    env: Source | None = None,
    mode: str | None = None,
    policy: str | None = None,
    corpus: _Path | None = None,
    words: _Path | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    out: _Path | None = None,
    resume: bool = False,
    allow_import: bool = False,
    tensorboard: _Path | None = None,
    progress: bool = False,
) -> Run:
    """Fit the realiser (``"bn"``) and the follower, and train the agent (``"hsmq"``).

    ``realiser``, ``agent`` and ``env`` each take a name, a settings file or a dictionary of
    settings, and the first two also a class of your own. ``mode``, ``policy`` and ``episodes``
    override the agent's. ``corpus`` replaces the built-in tables, and ``words`` extends the
    generation space. The run is saved, and checkpointed meanwhile, only if ``out`` is given.
    ``resume`` goes on with the training in ``out``, from which it takes what is not given again.
    """
    folder = None if out is None else Path(out)
    begun = ResumeState.in_folder(require_folder(folder)) if resume else None
    usual = dict(begun.settings) if begun else _USUAL
    given = {"seed": seed, "realiser": realiser, "agent": agent, "env": env}
    chosen: dict[str, Any] = {n: usual[n] if each is None else each for n, each in given.items()}
    values = chosen | {
        "realiser": realiser_settings(chosen["realiser"]),
        "agent": overridden(agent_settings(chosen["agent"]), mode, policy, episodes),
        "env": env_settings(chosen["env"]),
    }
    settings = validate(RunSettings, values, "arguments")
    if begun:
        begun.refuse_other(settings, corpus, words)
        roles = ("env" if role == "follower" else role for role in settings.plugins())
        named_again = all(given[role] is not None for role in roles)
        settings.with_plugins({}, allow_import or named_again, begun.folder)
    if begun and not begun.checkpoint:
        return _finished(begun.folder, settings)
    require_libraries(settings.agent)
    if tensorboard is not None:
        require("neural", "--tensorboard", "torch", "tensorboard")
    grammar = begun.grammar if begun else load_grammar(words)
    parts, trainer = _set_up(
        settings, begun.tables if begun else load_tables(corpus, grammar), grammar, begun
    )
    done, logs = len(parts.history), None if tensorboard is None else Path(tensorboard)
    with (
        (claim if begun else claim_empty)(folder) if folder else nullcontext(),
        board(logs, done) as log,
    ):
        left = tracked(
            _train(parts, trainer, folder), settings.agent.episodes - done, "Training", progress
        )
        for number, outcome in enumerate(left, done + 1):
            log(number, outcome)
        if folder:
            write_run(parts, folder)
            _tidy(folder)
    return Run(parts)


def _finished(folder: Path, settings: RunSettings) -> Run:
    _tidy(folder)  # which a kill at the last moment may have prevented
    own = {role: each.given for role, each in settings.plugins().items() if each.given is not None}
    return Run(read_run(folder, True, own))


def _tidy(folder: Path) -> None:
    (folder / CHECKPOINT).unlink(missing_ok=True)
    remove_partial(folder)


def _set_up(
    settings: RunSettings, tables: Tables, grammar: Grammar, begun: ResumeState | None
) -> tuple[Trained, Trainer]:
    fitted = fit_realiser(settings.realiser, tables, grammar)
    env = NavigateEnv(simulation=Simulation.fit(settings.env, fitted, tables))
    parts = Trained(
        settings, library_versions(), tables, fitted, make_agent(settings.agent, env), []
    )
    if not (begun and begun.checkpoint):
        return parts, make_trainer(settings.agent, parts.agent, settings.seed)
    with reporting_damage(begun.folder / CHECKPOINT):
        parts.history.extend(begun.checkpoint.history)
        parts.agent.restore(begun.checkpoint.agent)
        trainer = make_trainer(settings.agent, parts.agent, settings.seed)
        trainer.restore(begun.checkpoint.trainer)
    return parts, trainer


def _train(parts: Trained, trainer: Trainer, folder: Path | None) -> Iterator[Outcome]:
    """Checkpoints take at most a twentieth of the time."""
    due, rounds = 0.0, trainer.rounds(len(parts.history))
    while True:
        if folder is not None and (began := time.monotonic()) >= due:
            write_checkpoint(folder, parts, trainer)
            due = began + max(CHECKPOINT_SECONDS, 20 * (time.monotonic() - began))
        if (outcomes := next(rounds, None)) is None:
            return
        parts.history.extend(outcomes)
        yield from outcomes
