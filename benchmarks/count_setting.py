"""Counts the tables of generated worlds from the nouns of R2R's fitting directions.

python benchmarks/count_setting.py R2R_FOLDER

It writes jointnlg/world/setting.json. One room follows another if a direction names it next. A
landmark stands in the room that was named last, unless the direction has just left that room.
Writers also name what lies beyond a room, so it keeps only what is commoner there than elsewhere.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from jointnlg import world
from jointnlg.corpora.r2r import read_r2r

# The name that worlds use, and the words that count for it.
ROOMS = {
    "bathroom": "bathroom|restroom|washroom",
    "bedroom": "bedroom",
    "corridor": "corridor|hallway|hall",
    "dining room": "dining (?:room|area)",
    "kitchen": "kitchen",
    "laundry room": "laundry room",
    "library": "library",
    "living room": "living (?:room|area)",
    "lobby": "lobby",
    "lounge": "lounge|sitting (?:room|area)",
    "office": "office",
}
THINGS = {
    "bathtub": "bathtub|tub",
    "bookcase": "bookcase|bookshelf",
    "cabinet": "cabinet|dresser",
    "fridge": "fridge|refrigerator",
    "oven": "oven|stove",
    "painting": "painting|picture",
    "sofa": "sofa|couch",
    "television": "television|tv",
    "washing machine": "washing machine|washer",
}
_PLAIN = "bed bench chair clock counter desk fireplace lamp mirror piano plant rug sink statue"
THINGS |= {name: name for name in (*_PLAIN.split(), "table", "vase")}
LEAST = 3  # mentions of a pair
MOST = 8  # entries in a row
_LEFT = r"(?P<left>(?:exit|leave|out of) (?:the )?(?:\w+ )?)?"


def mentions(direction):
    """Yield each room or landmark that a direction names, and whether one leaves it."""
    names = ROOMS | THINGS
    nouns = "|".join(names.values())
    for found in re.finditer(rf"\b{_LEFT}(?P<noun>{nouns})(?:e?s)?\b", direction):
        name = next(name for name, words in names.items() if re.fullmatch(words, found["noun"]))
        yield name, bool(found["left"])


def commonest(counts):
    return {name: n for name, n in counts.most_common(MOST) if n >= LEAST}


def main(folder):
    corpus = read_r2r(Path(folder))
    unigram, landmarks = Counter(), Counter()
    bigram, furniture = defaultdict(Counter), defaultdict(Counter)
    for building, direction in corpus.directions:
        if building in corpus.held_out:
            continue
        rooms, here = [], None
        for name, is_left in mentions(direction.lower()):
            if name in ROOMS:
                rooms += [name] * (name not in rooms[-1:])
                here = None if is_left else name
                continue
            landmarks[name] += 1
            if here:
                furniture[here][name] += 1
        unigram.update(rooms)
        for before, after in pairwise(rooms):
            bigram[before][after] += 1
    for row in furniture.values():
        expected = row.total() / landmarks.total()
        row -= {name: count for name, count in row.items() if count < expected * landmarks[name]}
    tables = {"unigram": dict(unigram.most_common()), "landmarks": commonest(landmarks)}
    for name, table in (("bigram", bigram), ("furniture", furniture)):
        tables[name] = {room: row for room in ROOMS if (row := commonest(table[room]))}
    text = re.sub(r"(?<=\d,)\n\s+|(?<={)\n {6}|\n {4}(?=})", " ", json.dumps(tables, indent=2))
    Path(world.__file__).with_name("setting.json").write_text(text + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
