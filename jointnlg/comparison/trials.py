"""A trial is one condition of a comparison or a sweep, trained and scored with one seed."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import chain
from statistics import fmean

from jointnlg.agents.episodes import Episode, held_out_episodes, play, score, summarise
from jointnlg.agents.expert import Expert
from jointnlg.agents.learning import make_agent, make_trainer, require_libraries
from jointnlg.agents.protocol import Agent
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.comparison.conditions import EXPERT, SCRIPTED, Condition
from jointnlg.comparison.controls import UNTRAINED
from jointnlg.core.settings import reporting_extremes
from jointnlg.core.storage import Json
from jointnlg.corpora.tables import Tables
from jointnlg.dialogue.reward import FACTORS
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
    """Train and score the condition. A control is spared the scores that no finding asks of it."""
    parts = record.restore()
    env, agent, curve = _trained(parts, condition, seed)
    episodes, result = _scored(env, agent, test_episodes, seed, not condition.control)
    if not condition.control or condition.mode == UNTRAINED:
        strangers = (
            play(env, agent, seed, "test", number, familiar=False) if each.familiar else each
            for number, each in enumerate(episodes)
        )
        result |= _naturalness(strangers, parts, seed)
    first = {episode.familiar: episode for episode in reversed(episodes)}
    return result | {
        "behaviour": behaviour(episodes, parts.realiser.grammar.types),
        "curve": curve,
        "dialogues": {
            "familiar" if familiar else "unfamiliar": draw_turns(turns_of(first[familiar].log))
            for familiar in sorted(first)
        },
    }


def _trained(
    parts: RunParts, condition: Condition, seed: int
) -> tuple[NavigateEnv, Agent, list[list[float]]]:
    """Return the environment to score in, the agent, and its learning curve."""
    if condition.mode in (SCRIPTED, EXPERT):
        script = ScriptedInstructor if condition.mode == SCRIPTED else Expert
        return parts.env, script(parts.env.vocabulary), []
    settings = parts.settings
    with reporting_extremes(settings.realiser, settings.agent):
        rounds = make_trainer(settings.agent, parts.instructor, seed).rounds(0)
        curve = summarise(list(chain.from_iterable(rounds)))
    return *agent_of(Run(parts), condition.scored_in), curve


def _scored(
    env: NavigateEnv, agent: Agent, count: int, seed: int, unaided: bool
) -> tuple[list[Episode], Json]:
    """Play the test worlds, and return their dialogues and the means over them.

    P(words) and CAS are those that the reward pays for, which are of whole dialogues.
    """
    episodes, endings = [], []
    for episode in held_out_episodes(env, agent, count, seed):
        episodes.append(episode)
        endings.append(env.dialogue.ending())
    said = [exchange for episode in episodes for exchange in episode.log]
    factors = {name: fmean(getattr(each.factors, name) for each in said) for name in FACTORS}
    paid = {
        name: fmean(each[f"dialogue_{name}"] for each in endings) for name in ("probability", "cas")
    }
    turns = sum(each.outcome.turns for each in episodes)
    more = {"factors": factors, "instructions_per_turn": len(said) / turns}
    scores = score(episodes)
    return episodes, asdict(
        with_unaided(scores, env, agent, seed) if unaided else scores
    ) | paid | more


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
