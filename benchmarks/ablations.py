"""The questions that a reviewer would ask, each as one sweep.

    python benchmarks/ablations.py [SWEEP ...] [--seeds 3] [--env navigate] [--out DIR]

With --out, the same command goes on from its finished runs. The reward's factors are left out in
turn by the controls of `jointnlg compare`.
"""

import argparse
import sys
from pathlib import Path

from printing import print_table

import jointnlg
from jointnlg.comparison.report_tables import sweep_table
from jointnlg.core.storage import fresh_folder

BOTH, HMM, MODES = "realiser=bn,hmm", "realiser=hmm", "agent.mode=joint,isolated"
SWEEPS = {
    "temperature": ["agent.temperature=0.1,0.25,0.5,1,3,9", BOTH],
    "content-temperature": ["agent.content_temperature=0.1,0.5,1,3", HMM],
    "policy": ["agent.policy=anchored,argmax", BOTH, MODES],
    "enforced-detail": ["env.enforce_detail=false,true", BOTH, MODES],
    "need": ["realiser.parents=[previous,given],[previous,need,given]", MODES],
    "budget": ["agent.episodes=1000,3000,9000", BOTH, MODES],
    # Each assumed number is halved and doubled, and is also tried at 0 where that has a meaning.
    "familiar": ["env.follower.familiar=0,0.25,0.5,1", HMM, MODES],
    "doubt": ["env.follower.doubt=0,0.25,0.5,1", HMM, MODES],
    "slips": ["env.follower.slip_scale=0,0.5,1,2", HMM, MODES],
    "assumed-wording": ["realiser.assumed_wording=0.5,1,2", HMM, MODES],
    "weight": ["env.reward.weight=0,4,8,16", HMM, MODES],
    "cas-width": ["env.reward.cas_width=0.1,0.2,0.4", HMM, MODES],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweeps", nargs="*", help=f"any of {', '.join(SWEEPS)}; by default all")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--env", default="navigate")
    parser.add_argument("--out", type=Path)
    given = parser.parse_args()
    if unknown := set(given.sweeps) - set(SWEEPS):
        parser.error(f"unknown sweep {unknown.pop()}")
    folder = given.out or fresh_folder("ablations")
    for name in given.sweeps or SWEEPS:
        results = jointnlg.sweep(
            SWEEPS[name], out=folder / name, env=given.env, seeds=given.seeds, progress=True
        )
        if results["failures"]:
            sys.exit(f"runs failed: {results['failures']}")
        print_table(name, *sweep_table(results))


if __name__ == "__main__":
    main()
