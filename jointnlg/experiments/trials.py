"""One condition with one seed. A trial goes out as JSON and comes back as JSON."""

import json
from base64 import b64decode, b64encode
from dataclasses import asdict
from importlib.metadata import version
from statistics import fmean

from jointnlg.agents.hierarchical import HierarchicalAgent
from jointnlg.agents.protocol import Agent
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.corpora.tables import Tables
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.envs.reactions import ReactionModel
from jointnlg.envs.rendering import draw_turns, turns_of
from jointnlg.envs.reward import FACTORS
from jointnlg.envs.simulation import Simulation
from jointnlg.errors import SettingsError
from jointnlg.experiments.behaviour import behaviour
from jointnlg.experiments.conditions import SCRIPTED, Condition
from jointnlg.experiments.episodes import play, score, summarise, unseen
from jointnlg.experiments.naturalness import counts_of_dialogues, naturalness
from jointnlg.language.space import Space, builtin_space
from jointnlg.realisers.fitting import fit_realiser
from jointnlg.realisers.protocol import Stored
from jointnlg.storage import Json


def pack(condition: Condition, tables: Tables, test_episodes: int) -> str:
    """All that a worker needs besides the seed. The models are fitted here, once."""
    space = builtin_space()
    realiser = fit_realiser(condition.realiser, tables, space)
    stored = realiser.stored()
    return json.dumps(
        {
            "jointnlg": version("jointnlg"),
            "condition": condition.model_dump(mode="json"),
            "test_episodes": test_episodes,
            "space": space.definition,
            "realiser": stored.body,
            "weights": b64encode(stored.weights).decode(),
            "reactions": Simulation.fit(condition.env, realiser, tables).reactions.to_json(),
            "tables": tables.to_json(),
        }
    )


def run_trial(packed: str, seed: int) -> Json:
    body = json.loads(packed)
    if body["jointnlg"] != version("jointnlg"):
        raise SettingsError(
            f"a worker has jointnlg {version('jointnlg')}. Install {body['jointnlg']} there."
        )
    condition, space = Condition.model_validate(body["condition"]), Space(body["space"])
    realiser = condition.realiser.restore(
        Stored(body["realiser"], b64decode(body["weights"])), space
    )
    reactions = ReactionModel.from_json(body["reactions"])
    env = NavigateEnv(simulation=Simulation(condition.env, space, realiser, reactions))
    learns = condition.mode != SCRIPTED
    agent: Agent = HierarchicalAgent(condition.agent, env) if learns else ScriptedInstructor(env)
    numbers = range(condition.agent.episodes if learns else 0)
    history = [play(env, agent, seed, "train", number, True).outcome for number in numbers]
    episodes = list(unseen(env, agent, body["test_episodes"], seed))
    natural = naturalness(
        counts_of_dialogues(episodes), Tables.from_json(body["tables"]), space, seed
    )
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
        "behaviour": behaviour(episodes, space.types),
        "factors": {name: fmean(getattr(each.factors, name) for each in said) for name in FACTORS},
        "instructions_per_turn": len(said) / sum(each.outcome.turns for each in episodes),
        "curve": summarise(history),
        "dialogues": {
            "familiar" if familiar else "unfamiliar": draw_turns(turns_of(first[familiar].log))
            for familiar in sorted(first)
        },
    }
