"""What a policy does, read off its transcripts."""

from collections.abc import Iterable
from itertools import pairwise
from statistics import fmean

from jointnlg.envs.content import SEVERAL
from jointnlg.experiments.episodes import Episode
from jointnlg.language.space import DETAILS


def behaviour(episodes: Iterable[Episode], types: Iterable[str]) -> dict[str, float | None]:
    """Shares of instructions. One with a room's name needs no detail, and is left out of those."""
    cases: dict[str, list[bool]] = {
        "detail: one reading, familiar follower": [],
        "detail: one reading, unfamiliar follower": [],
        "detail: several readings": [],
        "room name: familiar follower": [],
        "room name: unfamiliar follower": [],
        "changed words after an unclear instruction failed": [],
        "changed words after a clear one failed by chance": [],
        "detail or a name after an unclear bare instruction": [],
    } | {f"type: {name}": [] for name in types}
    for _, familiar, log in episodes:
        follower = "familiar follower" if familiar else "unfamiliar follower"
        for said in (exchange.said for exchange in log):
            cases[f"room name: {follower}"].append("name" in said.given)
            if "name" not in said.given:
                where = (
                    "several readings" if said.readings in SEVERAL else f"one reading, {follower}"
                )
                cases[f"detail: {where}"].append(not DETAILS.isdisjoint(said.given))
            for name, found in cases.items():
                if name.startswith("type: "):
                    found.append(name == f"type: {said.instruction.type}")
        for before, after in pairwise(exchange for exchange in log if exchange.on_plan):
            if before.reaction in ("help", "hesitate"):  # it has not moved, so the same would do
                why = (
                    "an unclear instruction failed"
                    if before.caused
                    else "a clear one failed by chance"
                )
                cases[f"changed words after {why}"].append(before.said.words != after.said.words)
            if before.caused and "none" in before.said.given:
                richer = "none" not in after.said.given
                cases["detail or a name after an unclear bare instruction"].append(richer)
    return {name: fmean(found) if found else None for name, found in cases.items()}
