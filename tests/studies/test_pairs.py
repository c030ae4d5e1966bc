"""Which pairs `rate` makes of users' files, and how it explains an act."""

import json

import pytest

from jointnlg import JointNLGError
from jointnlg.studies.explanations import explain
from jointnlg.studies.pairs import pairs_of

TYPED = ["Wait 5 s .", "Try  the -ly ending", "Menu:\n- tea\n- bun", "", " مرحبا! ", "Yes?"]


def test_outputs_are_paired_as_they_were_typed(write_outputs):
    ours = [("f()", [text]) for text in TYPED] + [("g(a=1;b='x y')", ["One."])]
    theirs = [("G( b = x y, a=1 )", ["one"])] + [("f()", ["Yes."])] * len(TYPED)
    pairs = pairs_of(write_outputs({"x": ours, "y": theirs}), notes := [])
    assert pairs["x", "y"] == [*(("f()", t, "Yes.") for t in TYPED), (ours[-1][0], "One.", "one")]
    assert "x and y have 7 pairs to rate." in notes
    assert not any("Left out" in note for note in notes)


def test_all_that_is_left_out_is_counted(write_outputs):
    ours = [("a()", [*"1234567"]), ("b()", ["same"]), ("c()", ["x"]), ("a()", ["1"])]
    theirs = [("a()", [*"abc"]), ("b()", ["same "]), ("a()", ["a"]), ("d()", ["x"])]
    files = write_outputs({"x": ours, "y": theirs})
    assert len(pairs_of(files, notes := [])["x", "y"]) == 3
    assert [note.replace(str(files["x"]), "X").strip() for note in notes] == [
        "Left out of X: 2 outputs after the first 5 of their rows.",
        "x and y have 3 pairs to rate.",
        "Left out, outputs with none of the same rank in the other file: 2 (first at X, line 1).",
        "Left out, pairs that repeat an earlier one: 1 (first at X, line 4).",
        "Left out, pairs of identical sentences: 1 (first at X, line 2).",
        "Left out, rows with no row of the same act in the other file: 2 (first at X, line 3).",
    ]


def test_tokens_become_words_only_where_the_user_or_the_file_says_so(write_outputs):
    files = write_outputs({"x": {"f()": ["child -s eat free ."] * 2}, "y": {"f()": ["it s ok"]}})
    assert pairs_of(files, notes := [])["x", "y"][0][1:] == ("child -s eat free .", "it s ok")
    assert "--tokenised" in notes[0]
    assert pairs_of(files, tokenised=True)["x", "y"][0][1:] == ("children eat free.", "it's ok")
    files["x"].write_text(json.dumps({"act": "f()", "outputs": ["room -s"], "tokenised": True}))
    assert pairs_of(files)["x", "y"][0][1:] == ("rooms", "it s ok")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (None, "y.jsonl is empty"),
        (("f()", ["Hello. "]), "no act for which their sentences differ; pairs of identical"),
        (("f()", ["Hi \ud83d"]), r"y.jsonl, line 1: '\\ud83d' is half of a character"),
        (("f(a=\udc00)", ["Hi"]), "half of a character"),
        (("f()", ["a" * 20_001]), "over 20000 characters"),
    ],
    ids=range(5),
)
def test_files_that_cannot_be_rated_are_refused(write_outputs, row, message):
    with pytest.raises(JointNLGError, match=message):
        pairs_of(write_outputs({"x": {"f()": ["Hello."]}, "y": [row] if row else []}))


@pytest.mark.parametrize(
    ("act", "purpose", "details"),
    [
        ("?request(near)", "Ask the listener about this", [["near", "to be asked for"]]),
        ("?reqmore()", "Ask whether the listener needs anything else", []),
        (
            "inform_count(count=3;kidsallowed=dont_care;hasWifi=true)",
            "Say how many were found that fit this",
            [["how many", "3"], ["children allowed", "any will do"], ["has wifi", "yes"]],
        ),
        (
            "warn_driver(road_name='A 9')",
            "Say something whose aim is “warn driver”",
            [["road name", "A 9"]],
        ),
    ],
)
def test_an_act_is_explained(act, purpose, details):
    assert explain(act) == [{"purpose": purpose, "details": details}]


def test_a_prompt_that_is_no_act_is_left_as_it_is():
    assert explain("Describe the weather") == []
