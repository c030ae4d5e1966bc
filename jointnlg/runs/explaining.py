"""Why a hierarchy said what it did: each decision of a dialogue, with its alternatives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random
from typing import Any

from jointnlg.agents.episodes import held_out_episodes
from jointnlg.agents.hierarchical import Explanation, HierarchicalAgent
from jointnlg.core.errors import SettingsError
from jointnlg.core.storage import Json
from jointnlg.dialogue.decisions import State
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.runs.record import RunParts

_SHOWN = 4  # of a decision's actions, besides the chosen one
_KEY = """\
Each decision with a choice is shown under its instruction: the subtask, what that sees, and the
likeliest actions. The prior is how likely people are to take one, the value is what training found
it worth, and the probability is the policy's, which draws from it. A * marks the action drawn."""


@dataclass(frozen=True)
class Decision:
    """One decision of a dialogue. The last four fields have an entry for each legal action.

    Args:
        turn: The turn that it belongs to, from 1.
        instruction: The number of the instruction that it led to, from 1.
        words: That instruction.
        subtask: The subtask that took it.
        state: The variables that the subtask sees, with their values.
        chosen: The action that was drawn.
        actions: The names of the legal actions.
        prior: How likely people are to take each.
        values: What has been learnt of each, in units of reward.
        probabilities: The probabilities that the policy draws from.
    """

    turn: int
    instruction: int
    words: str
    subtask: str
    state: dict[str, str]
    chosen: str
    actions: list[str]
    prior: list[float]
    values: list[float]
    probabilities: list[float]


class _Watched:
    """An agent that acts as the hierarchy does, and keeps each decision's explanation."""

    skips_forced = False

    def __init__(self, agent: HierarchicalAgent[Any], env: NavigateEnv) -> None:
        self._agent, self._env, self.suggest = agent, env, agent.suggest
        self.taken: list[tuple[int, str, Explanation]] = []  # after so many instructions

    def begin(self, rng: Random, learning: bool) -> None:
        self._agent.begin(rng, learning)

    def act(self, observation: State, info: Json) -> int:
        why, action = self._agent.explain(observation, info), self._agent.act(observation, info)
        self.taken.append((len(self._env.dialogue.log), self._env.vocabulary.actions[action], why))
        return action

    def learn(self, reward: float, observation: State, info: Json) -> None:
        """Nothing is learnt from a dialogue that is explained."""


def decisions(parts: RunParts, seed: int) -> list[Decision]:
    """Play the dialogue that ``demo`` shows for this seed, and return its decisions."""
    if not isinstance(parts.agent, HierarchicalAgent):
        raise SettingsError(
            f"the agent {parts.settings.agent.kind} has no subtasks or tables to explain. "
            "Give a run with --agent hierarchy or hsmq."
        )
    watched = _Watched(parts.agent, parts.env)
    ((_, _, log),) = held_out_episodes(parts.env, watched, 1, seed)
    return [
        Decision(log[n].turn, n + 1, log[n].said.command.words, chosen=chosen, **why._asdict())
        for n, chosen, why in watched.taken
    ]


def as_text(found: Sequence[Decision]) -> str:
    lines = [_KEY]
    for (turn, _, words), group in groupby(found, lambda d: (d.turn, d.instruction, d.words)):
        lines += ["", f'Turn {turn}: "{words}"']
        lines += (line for each in group if len(each.actions) > 1 for line in _table(each))
    return "\n".join(lines)


def _table(decision: Decision) -> Iterator[str]:
    state = ", ".join(f"{name}={value}" for name, value in decision.state.items())
    rows = zip(
        decision.actions, decision.prior, decision.values, decision.probabilities, strict=True
    )
    yield f"  {decision.subtask} sees {state}"
    yield f"{'prior':>53}{'value':>8}{'probability':>13}"
    rest = []
    for rank, (action, prior, value, chance) in enumerate(sorted(rows, key=lambda row: -row[3])):
        if rank < _SHOWN or action == decision.chosen:
            mark = "*" if action == decision.chosen else " "
            yield f"    {mark} {action:<41}{prior:6.3f}{value:8.2f}{chance:13.3f}"
        else:
            rest.append(chance)
    if rest:
        yield f"      {f'and {len(rest)} more':<55}{sum(rest):13.3f}"
