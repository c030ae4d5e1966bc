"""A trial is one condition of a comparison or a sweep, trained and scored with one seed."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from statistics import fmean
from typing import NamedTuple

from jointnlg.agents.episodes import Episode, Outcome, held_out_episodes, play, score, summarise
from jointnlg.agents.expert import Expert
from jointnlg.agents.learning import make_agent, make_trainer, require_libraries
from jointnlg.agents.protocol import Agent
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.comparison.conditions import CURVED, EXPERT, SCRIPTED, Condition
from jointnlg.comparison.controls import UNTRAINED
from jointnlg.comparison.worlds import share_worlds
from jointnlg.core.settings import reporting_extremes
from jointnlg.core.storage import Json
from jointnlg.corpora.tables import Tables
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.evaluation.behaviour import behaviour
from jointnlg.evaluation.naturalness import report_on_dialogues
from jointnlg.evaluation.unaided import with_unaided
from jointnlg.language.grammar import Grammar
from jointnlg.render.text import draw_turns, turns_of
from jointnlg.runs.record import RunParts, RunRecord
from jointnlg.runs.run import Run, agent_of
from jointnlg.runs.settings import RunSettings

_KEPT = 16  # sets of fitted models in memory at once
_MOMENTS = (1 / 20, 1 / 5, 1 / 2, 3 / 4, 1)  # of training, at which a curve has a point
_TESTS_PER_CURVE_WORLD = 5  # A curve is scored in a fifth as many worlds as the trained policy.


class _Tested(NamedTuple):
    """A test dialogue, with the parts of its reward."""

    episode: Episode
    cost: float
    probability: float
    cas: float


def settings_of(condition: Condition) -> RunSettings:
    return RunSettings(
        seed=0, realiser=condition.realiser, agent=condition.agent, env=condition.env
    )


def prepare(
    conditions: Iterable[Condition], tables: Tables, grammar: Grammar
) -> Iterator[RunRecord]:
    """Yield the untrained run that each condition's workers start from.

    Every condition's agent is made here once, so that wrong settings are refused before any trial.
    Conditions with the same realiser and task share their fitted models.
    """
    fitted: deque[tuple[RunParts, RunRecord]] = deque(maxlen=_KEPT)
    corpus = tables.to_json()
    for each in conditions:
        require_libraries(each.agent)
        settings, same = settings_of(each), (each.realiser, each.scored_in or each.env)
        found = [x for x in fitted if (x[0].settings.realiser, x[0].settings.env) == same]
        if found:
            parts, record = found[0]
            make_agent(each.agent, parts.env)
        else:
            parts = RunParts.fit(settings, tables, grammar)
            record = replace(parts.record(with_policy=False), corpus=corpus)
            fitted.append((parts, record))
        yield replace(record, settings=settings)


def run_trial(record: RunRecord, condition: Condition, test_episodes: int, seed: int) -> Json:
    """Train and score the condition. A control is spared the scores that no finding asks of it.

    Strangers are the headline, so a test world whose follower is familiar is also played with one.
    """
    parts = record.restore()
    env: NavigateEnv = parts.env
    if condition.mode in (SCRIPTED, EXPERT):
        script = ScriptedInstructor if condition.mode == SCRIPTED else Expert
        agent: Agent = script(env.vocabulary)
        result: Json = {"curve": []}
    else:
        result = _train(parts, condition, test_episodes // _TESTS_PER_CURVE_WORLD, seed)
        env, agent = agent_of(Run(parts), condition.scored_in)
    share_worlds(env.simulation, seed, "test", test_episodes)
    drawn = [_test(env, agent, seed, number) for number in range(test_episodes)]
    strangers = [
        _test(env, agent, seed, number, familiar=False) if each.episode.familiar else each
        for number, each in enumerate(drawn)
    ]
    episodes = [each.episode for each in drawn]
    scores = (
        score(episodes) if condition.control else with_unaided(score(episodes), env, agent, seed)
    )
    result |= asdict(scores) | _paid(drawn)
    if scores.strangers:
        in_all = asdict(score(each.episode for each in strangers))["strangers"]
        result["strangers"] = in_all | _paid(strangers) | {"unaided": scores.strangers.unaided}
    if not condition.control or condition.mode == UNTRAINED:
        result |= _naturalness((each.episode for each in strangers), parts, seed)
    first = {episode.familiar: episode for episode in reversed(episodes)}
    return result | {
        "behaviour": behaviour(episodes, parts.realiser.grammar.types),
        "dialogues": {
            "familiar" if familiar else "unfamiliar": draw_turns(turns_of(first[familiar].log))
            for familiar in sorted(first)
        },
    }


def _train(parts: RunParts, condition: Condition, worlds: int, seed: int) -> Json:
    """Train the agent. Return the curve of training, and its progress in some fixed worlds."""
    settings, simulation = parts.settings, parts.env.simulation
    total, history, progress = settings.agent.episodes, list[Outcome](), []
    due = {round(share * total) for share in _MOMENTS if total and condition.mode in CURVED}
    share_worlds(simulation, seed, "train", total)
    share_worlds(simulation, seed, "validation", worlds if due else 0)
    familiar = settings.env.follower.familiar == 1  # Without strangers, the curve is of the others.
    with reporting_extremes(settings.realiser, settings.agent):
        rounds = make_trainer(settings.agent, parts.instructor, seed).rounds(0)
        for outcomes in rounds:
            history += outcomes
            if len(history) in due:
                played = held_out_episodes(*parts.instructor, worlds, seed, "validation", familiar)
                progress.append([len(history), score(played).reward])
    return {"curve": summarise(history), "progress": progress}


def _test(
    env: NavigateEnv, agent: Agent, seed: int, number: int, familiar: bool | None = None
) -> _Tested:
    episode = play(env, agent, seed, "test", number, familiar=familiar)
    ending, cost = env.dialogue.ending(), env.dialogue.product.paid - episode.outcome.reward
    return _Tested(episode, round(cost, 6), ending["dialogue_probability"], ending["dialogue_cas"])


def _paid(tested: Sequence[_Tested]) -> Json:
    return {name: fmean(getattr(each, name) for each in tested) for name in _Tested._fields[1:]}


def _naturalness(episodes: Iterable[Episode], parts: RunParts, seed: int) -> Json:
    report = report_on_dialogues(episodes, parts.tables, parts.realiser.grammar, seed)
    same = (
        "kl",
        "human_kl",
        "people_ratio",
        "auc",
        "auc_wording",
        "auc_all",
        "unsaid",
        "signature",
        "auc_signature",
    )
    return {name: getattr(report, name) for name in same} | {
        "kl_ratio": report.ratio,
        "kl_ratio_all": report.ratio_all,
        "kl_ratio_by_type": {kind: row["ratio"] for kind, row in report.by_type.items()},
        "notes": list(report.notes),
    }
