"""The claims of the 2012 paper's section 5. Each is the paper's answer to one of our questions."""

from collections import Counter
from collections.abc import Sequence

from jointnlg.comparison import findings as asked
from jointnlg.comparison.findings import FAILS, HOLDS, INCONCLUSIVE, Finding, paper_realisers
from jointnlg.comparison.gaps import Gap, Measured
from jointnlg.comparison.plans import Entry
from jointnlg.core.storage import Json

REPRODUCED, NOT_REPRODUCED = "reproduced", "not reproduced"
# Each claim, the gap that the paper reports, its question and realiser, and the paper's answer.
_CLAIMS = (
    ("Joint BN and joint HMM are level", "under 1%", asked.LEVEL, "{bn} and {hmm}", HOLDS),
    ("Joint BN beats greedy", "+6%", asked.GREEDY, "{bn}", HOLDS),
    ("Joint HMM beats greedy", "+6%", asked.GREEDY, "{hmm}", HOLDS),
    ("The BN loses nothing in isolation", "0%", asked.ISOLATION, "{bn}", FAILS),
    ("The HMM loses in isolation", "+5%", asked.ISOLATION, "{hmm}", HOLDS),
    ("BN and HMM are equally natural", "+1%", asked.ALIKE, "{bn} and {hmm}", HOLDS),
    ("The BN is less natural than people", "+60%", asked.UNNATURAL, "{bn}", HOLDS),
    ("The HMM is less natural than people", "+58%", asked.UNNATURAL, "{hmm}", HOLDS),
)


def judge_claims(conditions: Sequence[Entry], findings: Sequence[Finding]) -> list[Json]:
    """Compare our answers with the paper's. Any answer but a yes or a no is inconclusive."""
    bn, hmm = paper_realisers(conditions)
    found, rows = {(each.question, each.realiser): each for each in findings}, []
    for claim, paper, question, realiser, papers in _CLAIMS:
        label = realiser.format(bn=bn, hmm=hmm)
        ours = found.get((question, label)) or Finding(question, label, Measured(Gap("", "", "")))
        verdict = REPRODUCED if ours.verdict == papers else NOT_REPRODUCED
        verdict = verdict if ours.verdict in (HOLDS, FAILS) else INCONCLUSIVE
        rows.append({"claim": claim, "paper": paper} | ours.to_json() | {"verdict": verdict})
    return rows


def tally(claims: Sequence[Json]) -> str:
    """Say in a sentence how many of the claims hold."""
    counts = Counter(each["verdict"] if each.get("seeds") else "untested" for each in claims)
    parts = [f"{counts[REPRODUCED]} reproduced"]
    for key, words in (
        (NOT_REPRODUCED, "contradicted"),
        (INCONCLUSIVE, "unclear"),
        ("untested", "not tested"),
    ):
        if counts[key]:
            parts.append(f"{counts[key]} {words}")
    return f"The paper makes {len(claims)} claims: {', '.join(parts)}."
