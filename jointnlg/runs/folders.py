"""The folder that holds a run, finished or not."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from platform import python_version
from typing import Annotated

import tomli_w
from pydantic import Field

from jointnlg.agents.episodes import Outcome, summarise
from jointnlg.agents.learning import make_agent
from jointnlg.agents.protocol import StoredAgent
from jointnlg.agents.settings import AgentSettings
from jointnlg.cache import installed
from jointnlg.corpora.tables import Tables
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.dialogue.simulation import Simulation
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.errors import SettingsError, StorageError
from jointnlg.follower.reactions import ReactionModel
from jointnlg.language.grammar import Grammar
from jointnlg.plugins import Plugin
from jointnlg.realisers.fitting import RealiserSettings, restore_realiser
from jointnlg.realisers.protocol import Fitted
from jointnlg.settings import Settings, read_toml, suggest, validate
from jointnlg.storage import (
    CHECKPOINT,
    CONFIG,
    Stored,
    read_bytes,
    read_json,
    read_text,
    reporting_damage,
    stamp,
    unstamp,
    write_atomically,
    write_json,
)

VERSION = 1  # of the folder, and of every file in it
_LIBRARIES = (
    "jointnlg",
    "gymnasium",
    "hmmlearn",
    "numpy",
    "pgmpy",
    "scikit-learn",
    "torch",
    "sb3-contrib",
)


class RunSettings(Settings):
    seed: int = Field(ge=0, lt=2**63)
    realiser: Annotated[RealiserSettings, Field(discriminator="kind")]
    agent: Annotated[AgentSettings, Field(discriminator="kind")]
    env: EnvSettings

    def plugins(self) -> dict[str, Plugin]:
        parts = {
            "realiser": self.realiser,
            "agent": self.agent,
            "follower": self.env.follower.custom,
        }
        return {role: part for role, part in parts.items() if isinstance(part, Plugin)}

    def with_plugins(
        self, given: Mapping[str, object], allow_import: bool, origin: Path
    ) -> "RunSettings":
        """Stored settings, once the user has supplied or allowed each module that they name."""
        found = self.plugins()
        for role in given.keys() - found.keys():
            raise SettingsError(f"{origin} has no custom {role!r}. {suggest(role, found)}")
        for role, plugin in found.items():
            if role not in given and not allow_import:
                raise SettingsError(
                    f"{origin} takes its {role} from {plugin.factory}, and importing that runs its "
                    "code. If you trust it, add --allow-import (allow_import=True in Python)."
                )
        own = {role: found[role].changed(factory=each) for role, each in given.items()}
        follower = self.env.follower.changed(custom=own.pop("follower", None))
        return self.changed(env=self.env.changed(follower=follower), **own)


def library_versions() -> dict[str, str]:
    found = {name: installed(name) for name in _LIBRARIES}
    return {"python": python_version()} | {name: each for name, each in found.items() if each}


@dataclass(frozen=True)
class Trained:
    """What a run consists of."""

    settings: RunSettings
    libraries: dict[str, str]  # that trained it
    tables: Tables
    realiser: Fitted
    agent: StoredAgent
    history: list[Outcome]


def _write(folder: Path, name: str, stored: Stored) -> None:
    write_json(folder / f"{name}.json", name, VERSION, stored.body)
    if stored.weights:
        write_atomically(folder / f"{name}.safetensors", stored.weights)


def write_run(parts: Trained, folder: Path) -> None:
    from jointnlg.plotting import image
    from jointnlg.runs.figures import Curve, draw_curves

    settings, agent = parts.settings, parts.agent
    _write(folder, "policy", agent.stored())
    _write(folder, "space", Stored(parts.realiser.grammar.definition))
    _write(folder, "realiser", parts.realiser.stored())
    _write(folder, "follower", Stored(agent.env.simulation.reactions.to_json()))
    parts.tables.save(folder / "corpus.json")
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerow(("episode", *Outcome._fields))
    csv.writer(table, lineterminator="\n").writerows(
        (n, *o) for n, o in enumerate(parts.history, 1)
    )
    write_atomically(folder / "progress.csv", table.getvalue())
    mode = getattr(settings.agent, "mode", settings.agent.kind)
    curve = Curve.of(settings.realiser.kind, mode, [summarise(parts.history)])
    write_atomically(folder / "curve.png", image(draw_curves([curve]), "png"))
    config = settings.model_dump(mode="json", exclude_none=True) | {
        "corpus": {"name": parts.tables.corpus, "checksum": parts.tables.checksum},
        "libraries": parts.libraries,
    }
    write_atomically(folder / CONFIG, tomli_w.dumps(stamp("run", VERSION, config)))


def read_settings(folder: Path) -> tuple[RunSettings, dict[str, str]]:
    """And the libraries' versions."""
    path = folder / CONFIG
    if not path.is_file():
        remedy = "Give a folder that `jointnlg train` made."
        if (folder / CHECKPOINT).is_file():
            remedy = f"Finish it with `jointnlg train --resume --out {folder}`."
        raise StorageError(f"{folder} is not a finished run: it has no {CONFIG}. {remedy}")
    config = unstamp(read_toml(path), "run", VERSION, path)
    config.pop("corpus", None)
    if not (libraries := config.pop("libraries", None)):  # which come last in the file
        raise StorageError(f"{path} is damaged: its end is missing. Restore it from a copy.")
    return validate(RunSettings, config, path), libraries


def read_run(
    folder: Path, allow_import: bool = False, plugins: Mapping[str, object] | None = None
) -> Trained:
    def read(name: str, neural: bool = False) -> Stored:
        body = read_json(folder / f"{name}.json", name, VERSION)
        return Stored(body, read_bytes(folder / f"{name}.safetensors") if neural else b"")

    def blame(name: str, neural: bool = False) -> Path:
        return folder / f"{name}.{'safetensors' if neural else 'json'}"

    settings, libraries = read_settings(folder)
    settings = settings.with_plugins(plugins or {}, allow_import, folder)
    with reporting_damage(blame("corpus")) as path:
        tables = Tables.load(path)
    with reporting_damage(blame("space")):
        grammar = Grammar(read("space").body)
    with reporting_damage(blame("realiser", neural := settings.realiser.kind == "sclstm")):
        realiser = restore_realiser(settings.realiser, read("realiser", neural), tables, grammar)
    with reporting_damage(blame("follower")):
        reactions = ReactionModel.from_json(read("follower").body)
    with reporting_damage(blame("policy", neural := settings.agent.kind == "ppo")):
        env = NavigateEnv(simulation=Simulation(settings.env, grammar, realiser, reactions))
        agent = make_agent(settings.agent, env)
        agent.restore(read("policy", neural))
    with reporting_damage(folder / "progress.csv") as path:
        history = [Outcome.read(row) for row in csv.DictReader(read_text(path).splitlines())]
        if len(history) != settings.agent.episodes:
            raise ValueError(f"it has {len(history)} of {settings.agent.episodes} episodes")
    return Trained(settings, libraries, tables, realiser, agent, history)
