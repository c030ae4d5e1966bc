"""Scores any instruction giver on a fixed suite, so that separate studies can be compared."""

import inspect
import os
import re
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from scipy import stats

from jointnlg.agents.expert import Expert
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.core.arguments import FilePath, checked, require_between
from jointnlg.core.errors import SettingsError
from jointnlg.core.outputs import check_output, marked_line
from jointnlg.core.plugins import Plugin
from jointnlg.core.progress import tracked
from jointnlg.core.settings import suggest
from jointnlg.core.storage import Json, write_atomically
from jointnlg.envs.free_text import FreeTextEnv
from jointnlg.evaluation.free_text import AgentGiver, Giver, Transcript, converse
from jointnlg.evaluation.suites import SEED, signature, suite_named
from jointnlg.runs.run import Run, agent_of, load

_BASELINES: dict[str, Callable[[FreeTextEnv], Giver]] = {
    "silence": lambda env: lambda observation, info: "",
    "scripted": lambda env: AgentGiver(env, ScriptedInstructor(env.vocabulary)),
    "expert": lambda env: AgentGiver(env, Expert(env.vocabulary)),
}


@dataclass(frozen=True)
class BenchmarkScores:
    """A giver's means over a suite's dialogues.

    Args:
        success: The share in which the follower arrived.
        turns: The turns in a dialogue.
        reward: The return of FreeText-v1.
        signature: The suite, its size, and checksums of its worlds and rules.
        intervals: The 95% interval of each mean, by Wilson's formula for success and else by
            Student's t. It is empty after a single dialogue.
    """

    success: float
    turns: float
    reward: float
    signature: str
    intervals: dict[str, tuple[float, float]]


@checked
def benchmark(
    giver: object,
    suite: str = "small",
    *,
    episodes: int | None = None,
    dialogues: FilePath | None = None,
    replace: bool = False,
    allow_import: bool = False,
    progress: bool = False,
    encoding: str | None = None,
) -> BenchmarkScores:
    """Let a giver guide a suite's followers in FreeText-v1, where only its words count.

    Args:
        giver: A run or its folder; a function or its ``module:name``; or one of ``"silence"``,
            ``"scripted"`` and ``"expert"``. A function gets the observation, and ``info`` too if
            it takes that. It returns one turn's words.
        suite: ``"small"``, ``"large"`` or ``"hunts"``, with or without a version such as ``-v2``.
        episodes: Play only so many of the suite's dialogues. The signature shows it.
        dialogues: A file for a JSON line on each dialogue. If the giver fails, it gets those that
            were finished.
        replace: Whether that file may replace one that is not an earlier output.
        allow_import: Whether a run's folder may import the plug-in modules that it names.
        progress: Whether to show a progress bar on standard error.
        encoding: The encoding of text files that are not Unicode, in place of a guess.

    Returns:
        The means with their intervals, and the signature.
    """
    chosen = suite_named(suite)
    count = chosen.dialogues if episodes is None else episodes
    require_between("episodes", count, 1, chosen.dialogues)
    check_output(dialogues, "transcripts", replace, [giver])
    env = chosen.environment()
    speak, played = _giver(giver, env, allow_import), list[Transcript]()
    try:
        for episode in tracked(range(count), count, chosen.name, progress):
            played.append(converse(env, speak, SEED, episode))
    finally:
        if dialogues is not None and played:
            rows = ({"dialogue": n, **t._asdict()} for n, t in enumerate(played))
            write_atomically(
                Path(dialogues), "".join(marked_line("transcripts", row) for row in rows)
            )
    return _scores(played, signature(chosen, env, count))


def _scores(played: Sequence[Transcript], signed: str) -> BenchmarkScores:
    turns, rewards = [len(each.turns) for each in played], [each.reward for each in played]
    arrived, intervals = sum(each.success for each in played), {}
    if (count := len(played)) > 1:
        low, high = stats.binomtest(arrived, count).proportion_ci(method="wilson")
        intervals["success"] = float(low), float(high)
        for name, values in (("turns", turns), ("reward", rewards)):
            half = float(stats.t.ppf(0.975, count - 1) * stats.sem(values))
            intervals[name] = fmean(values) - half, fmean(values) + half
    return BenchmarkScores(arrived / count, fmean(turns), fmean(rewards), signed, intervals)


def _giver(given: object, env: FreeTextEnv, allow_import: bool) -> Giver:
    if isinstance(given, str) and given in _BASELINES:
        return _BASELINES[given](env)
    if isinstance(given, str | os.PathLike) and Path(given).is_dir():
        given = load(given, allow_import=allow_import)
    if isinstance(given, Run):
        return _from_run(given, env)
    if isinstance(given, str) and re.fullmatch(r"[\w.]+:[\w.]+", given):
        return _from_function(_imported(given), given, env)
    if isinstance(given, str | os.PathLike):
        raise SettingsError(
            f"unknown giver {str(given)!r}: it is no run's folder, no module:function and no "
            f"baseline. {suggest(given, _BASELINES)}"
        )
    return _from_function(given, getattr(given, "__name__", f"{given!r:.80}"), env)


def _from_run(run: Run, env: FreeTextEnv) -> Giver:
    """The run keeps its own realiser and its own way of deciding, in the suite's worlds."""
    own, suite = run._parts.settings.env, env.simulation.settings
    fixed = ("kind", "map", "world", "hunt", "follower", "turns_per_leg")
    home, agent = agent_of(run, own.changed(**{name: getattr(suite, name) for name in fixed}))
    return AgentGiver(env, agent, home.simulation)


def _imported(name: str) -> object:
    try:
        return Plugin(factory=name).find()
    except SystemExit:
        raise SettingsError(f"importing {name} ends the program. Guard its script part.") from None


def _from_function(function: object, name: str, env: FreeTextEnv) -> Giver:
    """Wrap a user's function, so that each of its faults gets one message that says where."""
    if not (callable(function) and (count := _parameters(function))):
        raise SettingsError(
            f"{name} is no giver. Give a function of the observation, or of it and info."
        )

    def speak(observation: str, info: Json) -> str:
        place = f"in turn {len(env.dialogue.turns) + 1} of dialogue {env.episode[-1]}"
        try:
            words = function(*(observation, dict(info))[:count])
        except (Exception, SystemExit) as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            raise SettingsError(
                f"the giver {name} raised {error!r:.200} {place} "
                f"({last.filename}, line {last.lineno})."
            ) from error
        if not isinstance(words, str):
            raise SettingsError(f"the giver {name} returned {words!r:.80} {place}. Return a str.")
        return words

    return speak


def _parameters(function: Callable[..., object]) -> int:
    """Return 1 if the observation alone will do, 2 if ``info`` is needed too, and else 0."""
    try:
        shape = inspect.signature(function)
    except ValueError:  # as for some built-in functions
        return 1
    wants_info = list(shape.parameters)[1:2] == ["info"]
    for count in (2, 1) if wants_info else (1, 2):
        with suppress(TypeError):
            shape.bind(*range(count))
            return count
    return 0
