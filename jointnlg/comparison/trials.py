"""A trial is one condition of a comparison, trained and scored with one seed."""

from dataclasses import asdict
from importlib.metadata import version
from itertools import chain
from statistics import fmean

from jointnlg.agents.episodes import held_out_episodes, score, summarise
from jointnlg.agents.learning import make_trainer, require_libraries
from jointnlg.agents.protocol import Agent
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.comparison.conditions import SCRIPTED, Condition
from jointnlg.corpora.tables import Tables
from jointnlg.dialogue.reward import FACTORS
from jointnlg.errors import SettingsError
from jointnlg.evaluation.behaviour import behaviour
from jointnlg.evaluation.naturalness import counts_of_dialogues, naturalness
from jointnlg.language.grammar import Grammar
from jointnlg.render.text import draw_turns, turns_of
from jointnlg.runs.record import RunParts, RunRecord
from jointnlg.runs.settings import RunSettings
from jointnlg.settings import reporting_extremes
from jointnlg.storage import Json


def prepare(condition: Condition, tables: Tables, grammar: Grammar) -> RunRecord:
    """Fit the condition's models once, and return the untrained run that its workers start from."""
    require_libraries(condition.agent)
    settings = RunSettings(
        seed=0, realiser=condition.realiser, agent=condition.agent, env=condition.env
    )
    return RunParts.fit(settings, tables, grammar).record(with_policy=False)


def run_trial(record: RunRecord, mode: str, test_episodes: int, seed: int) -> Json:
    if (wanted := record.libraries["jointnlg"]) != version("jointnlg"):
        raise SettingsError(f"a worker has jointnlg {version('jointnlg')}. Install {wanted} there.")
    parts = record.restore()
    env, tables, grammar = parts.env, parts.tables, parts.realiser.grammar
    agent: Agent = ScriptedInstructor(env.vocabulary) if mode == SCRIPTED else parts.agent
    rounds = (
        []
        if mode == SCRIPTED
        else make_trainer(parts.settings.agent, parts.instructor, seed).rounds(0)
    )
    with reporting_extremes(parts.settings.realiser, parts.settings.agent):
        history = list(chain.from_iterable(rounds))
    episodes = list(held_out_episodes(env, agent, test_episodes, seed))
    natural = naturalness(counts_of_dialogues(episodes), tables, grammar, seed)
    said = [exchange for episode in episodes for exchange in episode.log]
    first = {episode.familiar: episode for episode in reversed(episodes)}
    return {
        **{name: x for name, x in asdict(score(episodes)).items() if x is not None},
        "kl": natural.kl,
        "human_kl": natural.human_kl,
        "kl_ratio": natural.ratio,
        "kl_ratio_all": natural.ratio_all,
        "kl_ratio_by_type": {kind: row["ratio"] for kind, row in natural.by_type.items()},
        "signature": natural.signature,
        "behaviour": behaviour(episodes, grammar.types),
        "factors": {name: fmean(getattr(each.factors, name) for each in said) for name in FACTORS},
        "instructions_per_turn": len(said) / sum(each.outcome.turns for each in episodes),
        "curve": summarise(history),
        "dialogues": {
            "familiar" if familiar else "unfamiliar": draw_turns(turns_of(first[familiar].log))
            for familiar in sorted(first)
        },
    }
