"""Steps a second beside MiniGrid's, learning, start-up, and growth with episodes and area.

    pip install minigrid && python benchmarks/speed.py

Each rate is the median of several rounds, in which every entry runs once in a fresh process.
"""

import os
import sys
import tempfile
import time
from random import Random
from statistics import median
from subprocess import check_output

from measuring import keep_to_one_core, measure
from printing import print_table

ROUNDS, STEPS = 5, 150_000
PEERS = ("MiniGrid-FourRooms-v0", "BabyAI-GoToLocal-v0")
WORLDS = {
    "": {},
    "larger rooms": {"room_size": [12, 17]},
    "more rooms": {"rooms": [30, 40], "side_rooms": [30, 40]},
}
ENTRIES = [
    *((name,) for name in PEERS),
    *(("Navigate-v1", realiser, "") for realiser in ("bn", "hmm", "sclstm")),
    ("Navigate-v1", "bn", "larger rooms"),
    ("Navigate-v1", "bn", "more rooms"),
    ("TreasureHunt-v1", "bn", ""),
    ("HSMQ training in Navigate-v1", "bn", ""),
]
MAKE = "import gymnasium as gym, jointnlg; gym.make('jointnlg/Navigate-v1', realiser={!r}).reset()"


def peer(name: str) -> tuple[float, ...]:
    import gymnasium as gym

    env, rng, steps = gym.make(f"minigrid:{name}").unwrapped, Random(0), STEPS // 15
    env.reset(seed=0)
    start = time.perf_counter()
    for _ in range(steps):
        if any(env.step(rng.randrange(7))[2:4]):
            env.reset()
    return steps / (time.perf_counter() - start), 0, 0


def ours(name: str, realiser: str, worlds: str) -> tuple[float, ...]:
    """Steps and instructions a second, and the mean number of cells."""
    import gymnasium as gym

    import jointnlg  # noqa: F401
    from jointnlg.agents.episodes import play
    from jointnlg.agents.hsmq import HSMQAgent, HSMQSettings

    learning, settings = name.startswith("HSMQ"), {"world": WORLDS[worlds]}
    env = gym.make(
        f"jointnlg/{'Navigate-v1' if learning else name}", realiser=realiser, settings=settings
    )
    agent, rng, steps, said, cells = (
        HSMQAgent(HSMQSettings(), env.vocabulary),
        Random(0),
        0,
        0,
        [],
    )
    start = time.perf_counter()
    while steps < STEPS:
        if learning:
            steps += play(env, agent, 0, "train", len(cells), True).outcome.decisions
        else:
            _, info = env.reset(seed=None if cells else 0)
            while "is_success" not in info:
                info = env.step(rng.choice(info["action_mask"].nonzero()[0]))[4]
                steps += 1
        said += len(env.dialogue.log)
        cells.append(len(env.dialogue.game.task.world.area_of))
    seconds = time.perf_counter() - start
    return steps / seconds, said / seconds, sum(cells) / len(cells)


def rates() -> None:
    def run(entry: tuple[str, ...]) -> list[float]:
        return [
            *map(float, check_output([sys.executable, __file__, *entry]).splitlines()[-1].split())
        ]

    rounds = [[run(entry) for entry in ENTRIES] for _ in range(ROUNDS)]
    found = [[*map(median, zip(*runs, strict=True))] for runs in zip(*rounds, strict=True)]
    fastest = max(row[0] for row in found[: len(PEERS)])
    rows = [
        (
            ", ".join(filter(None, entry)),
            *(f"{x:,.0f}" if x else "" for x in row),
            f"{row[0] / fastest:.1f}",
        )
        for entry, row in zip(ENTRIES, found, strict=True)
    ]
    print_table(
        "One core", ("", "Steps/s", "Instructions/s", "Cells", "Times the faster peer"), rows
    )


def main() -> None:
    keep_to_one_core()
    os.environ["JOINTNLG_CACHE"] = (cache := tempfile.TemporaryDirectory()).name
    rows = [("`python -c 'import gymnasium'`", *measure("-c", "import gymnasium"))]
    rows.append(("`jointnlg --help`", *measure("-m", "jointnlg", "--help")))
    for realiser in ("bn", "hmm", "sclstm"):
        for state in ("first", "cached"):
            rows.append(
                (
                    f"`gym.make` and `reset`, {realiser}, {state}",
                    *measure("-c", MAKE.format(realiser)),
                )
            )
    for episodes in (3000, 9000):
        with tempfile.TemporaryDirectory() as out:
            command = f"jointnlg train --episodes {episodes}"
            cost = measure("-m", *command.split(), "--out", out)
        rows.append((f"`{command}`", *cost))
    print_table("Start-up and memory", ("Command", "Seconds", "Peak MB"), rows)
    rates()
    cache.cleanup()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(*(peer if len(sys.argv) == 2 else ours)(*sys.argv[1:]))
    else:
        main()
