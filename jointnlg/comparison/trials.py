"""One condition with one seed. Its models go out as JSON, and its result comes back so."""

import json
from dataclasses import asdict
from importlib.metadata import version
from itertools import chain
from statistics import fmean

from jointnlg.agents.episodes import Outcome, held_out_episodes, score, summarise
from jointnlg.agents.learning import make_agent, make_trainer, require_libraries
from jointnlg.agents.protocol import Agent
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.comparison.conditions import SCRIPTED, Condition
from jointnlg.corpora.tables import Tables
from jointnlg.dialogue.reward import FACTORS
from jointnlg.dialogue.simulation import Simulation
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.errors import SettingsError
from jointnlg.evaluation.behaviour import behaviour
from jointnlg.evaluation.naturalness import counts_of_dialogues, naturalness
from jointnlg.follower.reactions import ReactionModel
from jointnlg.language.grammar import Grammar
from jointnlg.realisers.fitting import fit_realiser, restore_realiser
from jointnlg.render.text import draw_turns, turns_of
from jointnlg.storage import Json, Stored


def pack(condition: Condition, tables: Tables, grammar: Grammar, test_episodes: int) -> str:
    """All that a worker needs besides the condition and the seed. Models are fitted here, once."""
    realiser = fit_realiser(condition.realiser, tables, grammar)
    simulation = Simulation.fit(condition.env, realiser, tables)
    require_libraries(condition.agent)
    make_agent(condition.agent, NavigateEnv(simulation=simulation))  # so that a fault shows now
    return json.dumps(
        {
            "jointnlg": version("jointnlg"),
            "test_episodes": test_episodes,
            "space": grammar.definition,
            "realiser": realiser.stored().to_json(),
            "reactions": simulation.reactions.to_json(),
            "tables": tables.to_json(),
        }
    )


def run_trial(condition: Condition, packed: str, seed: int) -> Json:
    body = json.loads(packed)
    if body["jointnlg"] != version("jointnlg"):
        raise SettingsError(
            f"a worker has jointnlg {version('jointnlg')}. Install {body['jointnlg']} there."
        )
    grammar, tables = Grammar(body["space"]), Tables.from_json(body["tables"])
    realiser = restore_realiser(
        condition.realiser, Stored.from_json(body["realiser"]), tables, grammar
    )
    reactions = ReactionModel.from_json(body["reactions"])
    env = NavigateEnv(simulation=Simulation(condition.env, grammar, realiser, reactions))
    agent: Agent = ScriptedInstructor(env.vocabulary)
    history: list[Outcome] = []
    if condition.mode != SCRIPTED:
        agent = learner = make_agent(condition.agent, env)
        history += chain.from_iterable(make_trainer(condition.agent, learner, seed).rounds(0))
    episodes = list(held_out_episodes(env, agent, body["test_episodes"], seed))
    natural = naturalness(counts_of_dialogues(episodes), tables, grammar, seed)
    said = [exchange for episode in episodes for exchange in episode.log]
    first = {episode.familiar: episode for episode in reversed(episodes)}
    return {
        **asdict(score(episodes)),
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
