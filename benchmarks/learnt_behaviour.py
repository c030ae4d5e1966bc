"""What the default HMM policy does in 500 unseen worlds, beside the untrained agent."""

from printing import print_table

from jointnlg.agents.episodes import held_out_episodes, play, score
from jointnlg.agents.hsmq_agent import HSMQAgent
from jointnlg.agents.hsmq_settings import HSMQSettings
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.envs.navigate import NavigateEnv
from jointnlg.evaluation.behaviour import behaviour


def main() -> None:
    env, settings = NavigateEnv("hmm"), HSMQSettings()
    agents = {
        "Untrained": HSMQAgent(settings, env.vocabulary),
        "Trained": HSMQAgent(settings, env.vocabulary),
        "Always full detail": ScriptedInstructor(env.vocabulary),
    }
    for episode in range(settings.episodes):
        play(env, agents["Trained"], 0, "train", episode, learning=True)
    columns = []
    for agent in agents.values():
        episodes = list(held_out_episodes(env, agent, 500, 0))
        scores, shares = score(episodes), behaviour(episodes, env.simulation.grammar.types)
        per_turn = sum(len(each.log) for each in episodes) / (scores.turns * scores.episodes)
        columns.append(
            {
                "success": f"{scores.success:.1%}",
                "turns": f"{scores.turns:.2f}",
                "instructions per turn": f"{per_turn:.2f}",
                "words per instruction": f"{scores.words_per_instruction:.2f}",
            }
            | {name: "-" if share is None else f"{share:.0%}" for name, share in shares.items()}
        )
    rows = [(name, *(column[name] for column in columns)) for name in columns[0]]
    print_table("HMM, seed 0", ("", *agents), rows)


if __name__ == "__main__":
    main()
