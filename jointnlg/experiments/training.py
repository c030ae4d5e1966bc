"""Training one agent."""

import os
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from jointnlg.agents.hierarchical import HierarchicalAgent
from jointnlg.agents.settings import agent_settings
from jointnlg.corpora.tables import load_tables
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.envs.settings import env_settings
from jointnlg.envs.simulation import Simulation
from jointnlg.experiments.episodes import play
from jointnlg.experiments.folders import (
    RunSettings,
    Trained,
    library_versions,
    write_run,
)
from jointnlg.experiments.runs import Run
from jointnlg.language.space import builtin_space
from jointnlg.progress import tracked
from jointnlg.realisers.fitting import fit_realiser, realiser_settings
from jointnlg.settings import Source, validate
from jointnlg.storage import claim_empty


def train(
    realiser: Source = "bn",
    *,
    agent: Source = "hsmq",
    env: Source = "navigate",
    mode: str | None = None,
    policy: str | None = None,
    corpus: str | os.PathLike[str] | None = None,
    episodes: int | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    progress: bool = False,
) -> Run:
    """Fit the realiser and the follower, and train the hierarchy.

    ``realiser``, ``agent`` and ``env`` each take a name, a settings file or a dictionary of
    settings. ``mode``, ``policy`` and ``episodes`` override the agent's. ``corpus`` is a SCOUT
    clone to fit on in place of the built-in tables. The run is saved only if ``out`` is given.
    """
    values = {
        "seed": seed,
        "realiser": realiser_settings(realiser),
        "agent": agent_settings(agent).changed(mode=mode, policy=policy, episodes=episodes),
        "env": env_settings(env),
    }
    settings = validate(RunSettings, values, "arguments")
    tables = load_tables(None if corpus is None else Path(corpus))
    fitted = fit_realiser(settings.realiser, tables, builtin_space())
    environment = NavigateEnv(simulation=Simulation.fit(settings.env, fitted, tables))
    learner = HierarchicalAgent(settings.agent, environment)
    with nullcontext() if out is None else claim_empty(Path(out)):
        numbers: Iterable[int] = range(settings.agent.episodes)
        numbers = tracked(numbers, settings.agent.episodes, "Training", progress)
        history = [play(environment, learner, seed, "train", n, True).outcome for n in numbers]
        trained = Trained(settings, library_versions(), tables, fitted, learner, history)
        if out is not None:
            write_run(trained, Path(out))
    return Run(trained)
