"""An invented corpus of dialogue acts about trains, for tests that need no real one."""

import csv
from random import Random

TOWNS = ["Aldwick", "Brook End", "Carne", "St. Ives", "Dunmore", "Élan"]
DINING = {
    "yes": ["has a buffet", "offers a buffet", "comes with a buffet"],
    "no": ["has no buffet", "does not offer a buffet", "comes without a buffet"],
}


def rows(count=240):
    rng, found = Random(0), []
    for _ in range(count // 6):
        (one, two), time = rng.sample(TOWNS, 2), f"{rng.randrange(6, 22)}:15"
        train, dining = rng.choice(["The train", "Our service"]), rng.choice(["yes", "no"])
        leaves = rng.choice(["leaves", "departs", "goes"])
        found += [
            (f"tell(to='{one}';time={time})", f"{train} to {one} {leaves} at {time}."),
            (
                f"tell(to='{one}';dining car={dining})",
                f"{train} to {one} {rng.choice(DINING[dining])}.",
            ),
            (
                f"tell(time={time};dining car={dining})",
                f"{train} at {time} {rng.choice(DINING[dining])}.",
            ),
            (
                f"offer(to='{one}';to='{two}')",
                f"{rng.choice(['Do', 'Would'])} you want {one} or {two}?",
            ),
            (f"offer(time={time})", f"{rng.choice(['Do', 'Would'])} you want the one at {time}?"),
            ("ask(to)", f"Sorry, where {rng.choice(['do', 'may', 'shall'])} I send you?"),
        ]
    return found


def write(path, table=None, header=("act", "text")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *(rows() if table is None else table)])
    return path
