"""The folder that holds a run."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
from jointnlg.envs.simulation import EnvSettings, Simulation
from jointnlg.errors import StorageError
from jointnlg.experiments.episodes import Outcome, summarise
from jointnlg.language.space import Space
from jointnlg.realisers.compiled import CompiledRealiser
from jointnlg.realisers.fitting import RealiserSettings
from jointnlg.settings import Settings, read_toml, validate
from jointnlg.storage import (
    claim,
    contents,
    read_json,
    read_text,
    stamp,
    unstamp,
    write_atomically,
    write_json,
)

VERSION = 1  # of the folder, and of every file in it
CONFIG = "config.toml"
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
    realiser: CompiledRealiser
    agent: HierarchicalAgent
    history: Sequence[Outcome]


@contextmanager
def claim_empty(folder: Path) -> Iterator[None]:
    with claim(folder):
        if found := contents(folder):
            what = "another run" if CONFIG in found else f"other files, such as {found[0]}"
            raise StorageError(f"{folder} already holds {what}. Choose another --out.")
        yield


def write_run(parts: Trained, folder: Path) -> None:
    from jointnlg.experiments.figures import Curve, draw_curves, image

    settings, agent = parts.settings, parts.agent
    write_json(folder / "policy.json", "policy", VERSION, agent.to_json())
    write_json(folder / "space.json", "space", VERSION, parts.realiser.space.definition)
    write_json(folder / "realiser.json", "realiser", VERSION, {"types": parts.realiser.types})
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
    with _intact(folder / "space.json") as path:
        space = Space(read_json(path, "space", VERSION))
    with _intact(folder / "realiser.json") as path:
        realiser = CompiledRealiser(space, read_json(path, "realiser", VERSION)["types"])
    with _intact(folder / "follower.json") as path:
        reactions = ReactionModel.from_json(read_json(path, "follower", VERSION))
    with _intact(folder / "policy.json") as path:
        env = NavigateEnv(simulation=Simulation(settings.env, space, realiser, reactions))
        agent = HierarchicalAgent(settings.agent, env)
        agent.restore(read_json(path, "policy", VERSION))
    with _intact(folder / "progress.csv") as path:
        history = [Outcome.read(row) for row in csv.DictReader(read_text(path).splitlines())]
    with _intact(folder / "corpus.json") as path:
        tables = Tables.load(path)
    return Trained(settings, libraries, tables, realiser, agent, history)


@contextmanager
def _intact(path: Path) -> Iterator[Path]:
    try:
        yield path
    except (AttributeError, IndexError, KeyError, TypeError, ValueError, csv.Error) as error:
        raise StorageError(
            f"{path} is damaged, or does not match {CONFIG} ({error!r}). "
            "Restore the run from a copy."
        ) from None
