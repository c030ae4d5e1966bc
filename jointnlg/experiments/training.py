"""Training one agent."""

import os
import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from jointnlg.agents.settings import agent_settings, overridden
from jointnlg.corpora.loading import load_tables
from jointnlg.corpora.tables import Tables
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.envs.settings import env_settings
from jointnlg.envs.simulation import Simulation
from jointnlg.errors import SettingsError, StorageError
from jointnlg.experiments.boards import board
from jointnlg.experiments.checkpoints import Checkpoint, read_checkpoint, write_checkpoint
from jointnlg.experiments.episodes import Outcome
from jointnlg.experiments.folders import (
    RunSettings,
    Trained,
    library_versions,
    read_run,
    read_settings,
    write_run,
)
from jointnlg.experiments.learning import Trainer, make_agent, make_trainer, require_libraries
from jointnlg.experiments.runs import Run
from jointnlg.extras import require
from jointnlg.language.extending import load_space
from jointnlg.language.space import Space
from jointnlg.progress import tracked
from jointnlg.realisers.fitting import fit_realiser, realiser_settings
from jointnlg.settings import Source, difference, validate
from jointnlg.storage import (
    CHECKPOINT,
    CONFIG,
    claim,
    claim_empty,
    contents,
    intact,
    remove_partial,
)

CHECKPOINT_SECONDS = 5.0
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
    if resume and out is None:
        raise SettingsError("--resume needs the folder of the run. Give it with --out.")
    folder = None if out is None else Path(out)
    begun = folder if resume and folder and {CHECKPOINT, CONFIG} & {*contents(folder)} else None
    finished = begun is not None and (begun / CONFIG).is_file()
    checkpoint = read_checkpoint(begun) if begun and not finished else None
    stored = checkpoint.settings if checkpoint else read_settings(begun)[0] if begun else None
    values = {
        "seed": stored.seed if stored and seed is None else seed or 0,
        "realiser": realiser_settings(_or(realiser, stored.realiser if stored else "bn")),
        "agent": overridden(
            agent_settings(_or(agent, stored.agent if stored else "hsmq")), mode, policy, episodes
        ),
        "env": env_settings(env or (stored.env if stored else "navigate")),
    }
    settings = validate(RunSettings, values, "arguments")
    if begun and stored:
        _refuse_other(begun, stored.model_dump(), settings.model_dump())
        named = {"realiser": realiser, "agent": agent, "follower": env}
        again = all(named[role] is not None for role in stored.plugins())
        stored.with_plugins({}, allow_import or again, begun)
    if begun and finished:
        (begun / CHECKPOINT).unlink(missing_ok=True)
        given = {role: each.given for role, each in settings.plugins().items() if each.given}
        parts = read_run(begun, True, given)
        _inputs(corpus, words, (parts.tables, parts.realiser.space), begun)
        return Run(parts)
    require_libraries(settings.agent)
    if tensorboard is not None:
        require("neural", "--tensorboard", "torch", "tensorboard")
    had = (checkpoint.tables, checkpoint.space) if checkpoint else None
    with intact(begun / CHECKPOINT) if begun else nullcontext():
        parts, trainer = _set_up(settings, *_inputs(corpus, words, had, begun), checkpoint)
    with nullcontext() if folder is None else (claim if begun else claim_empty)(folder):
        with board(None if tensorboard is None else Path(tensorboard), len(parts.history)) as log:
            done = len(parts.history)
            left = _train(parts, trainer, folder)
            for number, outcome in enumerate(
                tracked(left, settings.agent.episodes - done, "Training", progress), done + 1
            ):
                log(number, outcome)
        if folder is not None:
            write_run(parts, folder)
            (folder / CHECKPOINT).unlink()
            remove_partial(folder)
    return Run(parts)


def _or(given: object, usual: object) -> object:
    return usual if given is None else given


def _refuse_other(folder: Path, stored: object, given: object) -> None:
    if place := difference(stored, given):
        raise StorageError(
            f"{folder} holds another run: it differs in {place}. "
            "Leave that out to go on with it, or choose another --out."
        )


def _inputs(
    corpus: _Path | None, words: _Path | None, had: tuple[Tables, Space] | None, folder: Path | None
) -> tuple[Tables, Space]:
    space = had[1] if had and words is None else load_space(words)
    tables = had[0] if had and corpus is None else load_tables(corpus, space)
    if had and folder:
        stored = {"words": had[1].checksum, "corpus": had[0].checksum}
        _refuse_other(folder, stored, {"words": space.checksum, "corpus": tables.checksum})
    return tables, space


def _set_up(
    settings: RunSettings, tables: Tables, space: Space, checkpoint: Checkpoint | None
) -> tuple[Trained, Trainer]:
    fitted = fit_realiser(settings.realiser, tables, space)
    agent = make_agent(
        settings.agent, NavigateEnv(simulation=Simulation.fit(settings.env, fitted, tables))
    )
    if checkpoint:
        agent.restore(checkpoint.agent)
    trainer = make_trainer(settings.agent, agent, settings.seed)
    if checkpoint:
        trainer.restore(checkpoint.trainer)
    history = checkpoint.history if checkpoint else []
    return Trained(settings, library_versions(), tables, fitted, agent, history), trainer


def _train(parts: Trained, trainer: Trainer, folder: Path | None) -> Iterator[Outcome]:
    due, rounds = 0.0, trainer.rounds(len(parts.history))
    while True:
        if folder is not None and (began := time.monotonic()) >= due:
            write_checkpoint(folder, parts, trainer)
            due = began + max(CHECKPOINT_SECONDS, 20 * (time.monotonic() - began))
        if (outcomes := next(rounds, None)) is None:
            return
        parts.history.extend(outcomes)
        yield from outcomes
