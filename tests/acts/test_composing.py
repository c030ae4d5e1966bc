"""Where no candidate is true, a sentence is composed from parts, or the act is refused."""

import json
import re
from itertools import combinations

import pytest
import trains

from jointnlg import JointNLGError, acts

ROWS = [
    ("tell(to=Ely;at=9)", "A ferry sails to Ely at 9."),
    ("tell(to=Rye;day=Monday)", "A ferry sails to Rye on Monday."),
    ("tell(at=7;to=Hove)", "We leave at 7 to Hove."),
    ("tell(at=8;day=Friday;pier=B)", "We leave at 8 on Friday from pier B."),
    ("tell(fare=£4) @ ask(seats)", "The fare is £4. How many seats?"),
    ("tell(fare=£6)", "The fare is £6."),
    ("tell(ship=Ada;fare=£5)", "Ada charges £5."),
    ("ask(day)", "Which day suits you?"),
    ("ask(seats)", "How many seats?"),
    ("none(at=6)", "No boat goes out at 6."),
    ("pick(to=Looe;day=Sunday)", "Is Looe Sunday any good?"),
]
TINY = {"kind": "sclstm", "hidden": 8, "embedding": 8, "epochs": 1}


@pytest.fixture(scope="module", params=["lookup", "classlm", TINY], ids=str)
def folder(request, tmp_path_factory):
    """A stored model. The network has hardly been trained, and so proposes nonsense."""
    rows = [*((*row, "train") for row in ROWS), (*ROWS[0], "valid")]
    rows += [("tell(to=Ayr;pier=C)", "To Ayr from C.", "test"), ("pick(at=1)", "At 1?", "test")]
    data = trains.write(tmp_path_factory.mktemp("parts") / "t.csv", rows, ("act", "text", "split"))
    acts.train(data, request.param, out=data.parent / "m")
    return data.parent / "m"


@pytest.mark.parametrize(
    ("act", "expected"),
    [
        ("ask(day) @ tell(fare=£9)", "The fare is £9. Which day suits you?"),
        ("tell(to=Ayr;pier=C)", "A ferry sails to Ayr from pier C."),
        ("none(to=Ayr)", "No boat goes out to Ayr."),
        ("tell(to=Ayr) @ none(to=Oban)", "A ferry sails to Ayr. No boat goes out to Oban."),
        ("tell(to=Ayr;ship=Bea)", "A ferry sails to Ayr. Ship: Bea."),
        ("ask(day;day) @ tell(fare=£2)", "The fare is £2. Which day suits you?"),
        ("tell(to=Ayr) @ pick(at=1)", "A ferry sails to Ayr. Pick at: 1."),
        ("pick() @ tell(to=Ayr)", "A ferry sails to Ayr. Pick?"),
    ],
)
def test_a_new_act_is_said_with_parts_of_old_sentences(folder, act, expected):
    assert acts.load(folder).generate(act) == [expected]


def test_every_set_of_slots_is_said_with_the_right_words_and_no_others(folder):
    said = {"to": "to X1", "at": "at X2", "day": "on X3", "pier": "from pier X4", "fare": "is X5"}
    model = acts.load(folder)
    for keys in (*combinations(said, 2), *combinations(said, 4)):
        (text,) = model.generate(f"tell({';'.join(f'{x}={said[x][-2:]}' for x in keys)})", 1)
        assert sorted(re.findall(r"(?:from )?\w+ X\d", text)) == sorted(said[x] for x in keys)
        assert not re.search(r"No|\?|£", text)


def test_an_act_of_which_no_part_says_anything_is_refused_and_counted(folder, cli):
    with pytest.raises(JointNLGError, match="no sentence with just the slots"):
        acts.load(folder).generate("pick(at=1)")
    scores = json.loads(cli("acts", "evaluate", folder, folder.parent / "t.csv", "--json")[1])
    assert (scores["rows"], scores["composed"], scores["unanswered"]) == (2, 1, 1)
    assert scores["err"] == pytest.approx(100 / 3)


def test_a_later_sentence_begins_with_a_value_only_as_people_wrote_it(tmp_path, monkeypatch):
    """A bigram model forgets its subject, so it would call the maker a toy."""
    monkeypatch.setattr("jointnlg.acts.models.inventory._FEW", 0)  # as with much data
    rows = [(f"f(name=N{n};by=M{n})", f"N{n} is a toy. M{n} is a firm.", "train") for n in range(6)]
    data = trains.write(tmp_path / "t.csv", rows, ("act", "text", "split"))
    model = acts.train(data, {"kind": "classlm", "order": 2})
    act, false = "f(name=Top;by=Acme)", "Top is a toy. Acme is a toy."
    assert false in model.generate(act, 20, decoding={"verify": False, "enforce_values": True})
    said = model.generate(act, 20, decoding={"enforce_values": True})
    assert "Top is a toy. Acme is a firm." in said
    assert false not in said
