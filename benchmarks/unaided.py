"""How many arrive with repairs and from written directions alone, with people's limits on and off.

python benchmarks/unaided.py
"""

from printing import print_table

import jointnlg
from jointnlg.agents.episodes import held_out_episodes, score
from jointnlg.agents.scripted import ScriptedInstructor
from jointnlg.dialogue.settings import env_settings
from jointnlg.evaluation.unaided import unaided
from jointnlg.follower.simulated import LIMITS_OFF
from jointnlg.runs.run import agent_of

WORLDS = 500


def main() -> None:
    runs = {"learnt": jointnlg.train(), "random wording": jointnlg.train(policy="random")}
    rows = []
    for name in (*runs, "scripted"):
        for limits, follower in (("on", {}), ("off", LIMITS_OFF)):
            env, agent = agent_of(
                runs.get(name, runs["learnt"]), env_settings({"follower": follower})
            )
            if name == "scripted":
                agent = ScriptedInstructor(env.vocabulary)
            scores = score(held_out_episodes(env, agent, WORLDS, 0))
            alone = unaided(env, agent, WORLDS, 0)
            rows.append(
                (name, limits, f"{scores.success:.1%}", f"{scores.turns:.2f}", f"{alone:.1%}")
            )
    print_table("Unseen worlds", ("Instructor", "Limits", "Success", "Turns", "Unaided"), rows)


if __name__ == "__main__":
    main()
