"""jointnlg learns to give navigation instructions. Importing it registers its environment."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gymnasium.envs.registration import register, registry

from jointnlg.errors import JointNLGError

if TYPE_CHECKING:
    from jointnlg.experiments.comparison import compare
    from jointnlg.experiments.runs import Run, load
    from jointnlg.experiments.training import train

__all__ = ["JointNLGError", "Run", "compare", "load", "train"]

_HOMES = {"Run": "runs", "compare": "comparison", "load": "runs", "train": "training"}

# Wrappers would hide action_masks(), so the environment checks order and truncates by itself.
if "jointnlg/Navigate-v0" not in registry:
    register(
        "jointnlg/Navigate-v0",
        "jointnlg.envs.navigate:NavigateEnv",
        order_enforce=False,
        disable_env_checker=True,
    )


def __getattr__(name: str) -> Any:
    if name == "acts":
        return import_module("jointnlg.acts")
    if name not in _HOMES:
        raise AttributeError(f"module 'jointnlg' has no attribute {name!r}")
    return getattr(import_module(f"jointnlg.experiments.{_HOMES[name]}"), name)
