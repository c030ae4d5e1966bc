"""jointnlg learns to give navigation instructions. Importing it registers its environments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gymnasium.envs.registration import register, registry

from jointnlg.core.errors import JointNLGError

if TYPE_CHECKING:
    from jointnlg.comparison.experiment import compare
    from jointnlg.comparison.sweeps import sweep
    from jointnlg.evaluation.following import follow
    from jointnlg.follower.custom import Hearing
    from jointnlg.realisers.custom import check_realiser
    from jointnlg.realisers.protocol import Context
    from jointnlg.runs.benchmark import benchmark
    from jointnlg.runs.curves import plot
    from jointnlg.runs.run import Run, load
    from jointnlg.runs.training import train
    from jointnlg.world.reading import load_world

__all__ = [
    "Context",
    "Hearing",
    "JointNLGError",
    "Run",
    "benchmark",
    "check_realiser",
    "compare",
    "follow",
    "load",
    "load_world",
    "plot",
    "sweep",
    "train",
]

_HOMES = {
    "Context": "realisers.protocol",
    "Hearing": "follower.custom",
    "Run": "runs.run",
    "benchmark": "runs.benchmark",
    "check_realiser": "realisers.custom",
    "compare": "comparison.experiment",
    "follow": "evaluation.following",
    "load": "runs.run",
    "load_world": "world.reading",
    "plot": "runs.curves",
    "sweep": "comparison.sweeps",
    "train": "runs.training",
}

# Wrappers would hide action_masks(), so an environment checks the order of calls by itself.
for _game, _entry in (
    ("Navigate", "navigate:NavigateEnv"),
    ("TreasureHunt", "navigate:TreasureHuntEnv"),
    ("FreeText", "free_text:FreeTextEnv"),
):
    if (_id := f"jointnlg/{_game}-v1") not in registry:
        register(_id, f"jointnlg.envs.{_entry}", order_enforce=False, disable_env_checker=True)


def __getattr__(name: str) -> Any:
    if name == "acts":
        return import_module("jointnlg.acts")
    if name not in _HOMES:
        raise AttributeError(f"module 'jointnlg' has no attribute {name!r}")
    return getattr(import_module(f"jointnlg.{_HOMES[name]}"), name)
