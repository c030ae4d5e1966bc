"""The folder that holds a run."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Annotated

import tomli_w
from pydantic import Field

from jointnlg.agents.hierarchical import HierarchicalAgent
from jointnlg.agents.settings import HSMQSettings
from jointnlg.corpora.tables import Tables
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.envs.reactions import ReactionModel
from jointnlg.envs.settings import EnvSettings
from jointnlg.envs.simulation import Simulation
from jointnlg.errors import StorageError
from jointnlg.experiments.episodes import Outcome, summarise
from jointnlg.language.space import Space
from jointnlg.realisers.fitting import RealiserSettings
from jointnlg.realisers.protocol import Fitted, Stored
from jointnlg.settings import Settings, read_toml, validate
from jointnlg.storage import (
    CONFIG,
    intact,
    read_bytes,
    read_json,
    read_text,
    stamp,
    unstamp,
    write_atomically,
    write_json,
)

VERSION = 1  # of the folder, and of every file in it
_WEIGHTS = "realiser.safetensors"
_LIBRARIES = ("jointnlg", "gymnasium", "hmmlearn", "numpy", "pgmpy", "scikit-learn")


class RunSettings(Settings):
    seed: int = Field(ge=0, lt=2**63)
    realiser: Annotated[RealiserSettings, Field(discriminator="kind")]
    agent: HSMQSettings
    env: EnvSettings


def library_versions() -> dict[str, str]:
    return {"python": python_version()} | {name: version(name) for name in _LIBRARIES}


@dataclass(frozen=True)
class Trained:
    """What a run consists of."""

    settings: RunSettings
    libraries: dict[str, str]  # that trained it
    tables: Tables
    realiser: Fitted
    agent: HierarchicalAgent
    history: Sequence[Outcome]


def write_run(parts: Trained, folder: Path) -> None:
    from jointnlg.experiments.figures import Curve, draw_curves
    from jointnlg.plotting import image

    settings, agent = parts.settings, parts.agent
    write_json(folder / "policy.json", "policy", VERSION, agent.to_json())
    write_json(folder / "space.json", "space", VERSION, parts.realiser.space.definition)
    body, weights = parts.realiser.stored()
    write_json(folder / "realiser.json", "realiser", VERSION, body)
    if weights:
        write_atomically(folder / _WEIGHTS, weights)
    write_json(
        folder / "follower.json", "follower", VERSION, agent.env.simulation.reactions.to_json()
    )
    parts.tables.save(folder / "corpus.json")
    table = io.StringIO()
    rows = ((number, *outcome) for number, outcome in enumerate(parts.history, 1))
    csv.writer(table, lineterminator="\n").writerows([("episode", *Outcome._fields), *rows])
    write_atomically(folder / "progress.csv", table.getvalue())
    curve = Curve.of(settings.realiser.kind, settings.agent.mode, [summarise(parts.history)])
    write_atomically(folder / "curve.png", image(draw_curves([curve]), "png"))
    config = settings.model_dump(mode="json") | {
        "corpus": {"name": parts.tables.corpus, "checksum": parts.tables.checksum},
        "libraries": parts.libraries,
    }
    # Last, so that a folder with this file is complete.
    write_atomically(folder / CONFIG, tomli_w.dumps(stamp("run", VERSION, config)))


def read_run(folder: Path) -> Trained:
    path = folder / CONFIG
    if not path.is_file():
        raise StorageError(
            f"{folder} is not a finished run: it has no {CONFIG}. "
            "Give a folder that `jointnlg train` made."
        )
    config = unstamp(read_toml(path), "run", VERSION, path)
    config.pop("corpus", None)
    libraries = config.pop("libraries", {})
    settings = validate(RunSettings, config, path)
    with intact(folder / "space.json") as path:
        space = Space(read_json(path, "space", VERSION))
    neural = settings.realiser.kind == "sclstm"
    with intact(folder / (_WEIGHTS if neural else "realiser.json")) as path:
        body = read_json(folder / "realiser.json", "realiser", VERSION)
        stored = Stored(body, read_bytes(path) if neural else b"")
        realiser: Fitted = settings.realiser.restore(stored, space)
    with intact(folder / "follower.json") as path:
        reactions = ReactionModel.from_json(read_json(path, "follower", VERSION))
    with intact(folder / "policy.json") as path:
        env = NavigateEnv(simulation=Simulation(settings.env, space, realiser, reactions))
        agent = HierarchicalAgent(settings.agent, env)
        agent.restore(read_json(path, "policy", VERSION))
    with intact(folder / "progress.csv") as path:
        history = [Outcome.read(row) for row in csv.DictReader(read_text(path).splitlines())]
    with intact(folder / "corpus.json") as path:
        tables = Tables.load(path)
    return Trained(settings, libraries, tables, realiser, agent, history)
