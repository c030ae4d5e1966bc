"""What a policy does, read off its transcripts."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean

from jointnlg.agents.episodes import Episode
from jointnlg.language.grammar import DETAILS
from jointnlg.speaker.situation import SEVERAL

_ROWS = (
    "detail: one reading, familiar follower",
    "detail: one reading, unfamiliar follower",
    "detail: several readings",
    "room name: familiar follower",
    "room name: unfamiliar follower",
    "changed after an unclear instruction failed",
    "changed after a clear one failed by chance",
)
_TURNING = ("direction", "orientation")


def behaviour(episodes: Iterable[Episode], types: Iterable[str]) -> dict[str, float | None]:
    """Return the share of instructions that show each kind of behaviour.

    The rows on detail are over instructions to walk that name no room, since a turn nearly always
    has its extent and a name needs no detail. An instruction has changed if its type or its detail
    has: another verb is no change. Only failures that left the follower in place are counted.
    """
    cases: defaultdict[str, list[bool]] = defaultdict(list)
    kinds = list(types)
    for _, familiar, log in episodes:
        follower = "familiar follower" if familiar else "unfamiliar follower"
        for said in (exchange.said for exchange in log if exchange.said.navigates):
            cases[f"room name: {follower}"].append("name" in said.given)
            if "name" not in said.given and said.instruction.type not in _TURNING:
                where = (
                    "several readings" if said.readings in SEVERAL else f"one reading, {follower}"
                )
                cases[f"detail: {where}"].append(not DETAILS.isdisjoint(said.given))
            for kind in kinds:
                cases[f"type: {kind}"].append(kind == said.instruction.type)
        for before, after in pairwise(exchange for exchange in log if exchange.on_plan):
            if before.reaction in ("help", "hesitate"):
                one, other = ((e.said.instruction.type, e.said.given) for e in (before, after))
                cases[_ROWS[-2] if before.caused else _ROWS[-1]].append(one != other)
    rows = (*_ROWS, *(f"type: {kind}" for kind in kinds))
    return {row: fmean(cases[row]) if cases[row] else None for row in rows}
