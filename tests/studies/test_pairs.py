"""Which pairs `rate` makes of users' files, and how it explains an act."""

import json

import pytest
from openpyxl import Workbook

from jointnlg import JointNLGError
from jointnlg.studies.explanations import explain
from jointnlg.studies.pairs import pairs_of
from jointnlg.studies.submissions import read_submissions

TYPED = ["Wait 5 s .", "Try  the -ly ending", "Menu:\n- tea\n- bun", "", " مرحبا! ", "Yes?"]


def test_outputs_are_paired_as_they_were_typed(make_pairs):
    ours = [("f()", [text]) for text in TYPED] + [("g(a=1;b='x y')", ["One."])]
    theirs = [("G( b = x\xa0y, a=1 )", ["one"])] + [("f()", ["Yes."])] * len(TYPED)
    pairs = make_pairs({"x": ours, "y": theirs}, notes := [])
    assert pairs["x", "y"] == [*(("f()", t, "Yes.") for t in TYPED), (ours[-1][0], "One.", "one")]
    assert "x and y have 7 pairs to rate." in notes
    assert not any("Left out" in note for note in notes)


def test_all_that_is_left_out_is_counted(make_pairs, tmp_path):
    ours = [("a()", [*"1234567"]), ("b()", ["same"]), ("c()", ["x"]), ("a()", ["1"])]
    theirs = [("a()", [*"abc"]), ("b()", ["same "]), ("a()", ["a"]), ("d()", ["x"])]
    assert len(make_pairs({"x": ours, "y": theirs}, notes := [])["x", "y"]) == 3
    assert [note.replace(str(tmp_path / "x.jsonl"), "X").strip() for note in notes] == [
        "Left out of X: 2 outputs after the first 5 of their rows.",
        "x and y have 3 pairs to rate.",
        "Left out, outputs with none of the same rank in the other file: 2 (first at X, line 1).",
        "Left out, pairs that repeat an earlier one: 1 (first at X, line 4).",
        "Left out, pairs of identical sentences: 1 (first at X, line 2).",
        "Left out, rows with no row of the same act in the other file: 2 (first at X, line 3).",
    ]


def test_tokens_become_words_only_where_the_user_or_the_file_says_so(make_pairs, tmp_path):
    rows = {"x": {"f()": ["child -s eat free ."] * 2}, "y": {"f()": ["it s ok"]}}
    assert make_pairs(rows, notes := [])["x", "y"][0][1:] == ("child -s eat free .", "it s ok")
    assert "--tokenised" in notes[0]
    assert make_pairs(rows, tokenised=True)["x", "y"][0][1:] == ("children eat free.", "it's ok")
    marked = {"act": "f()", "outputs": ["room -s"], "tokenised": True}
    (tmp_path / "x.jsonl").write_text(json.dumps(marked))
    systems = dict(zip("xy", read_submissions(sorted(tmp_path.iterdir())), strict=True))
    assert pairs_of(systems)["x", "y"][0][1:] == ("rooms", "it s ok")


def test_meanings_that_only_look_alike_are_not_paired(make_pairs):
    acts = ["f(name='True')", "f(name=yes)", "Nice (France)", "nice (France)"]
    pairs = make_pairs({"x": {a: [a] for a in acts}, "y": {a: [a * 2] for a in reversed(acts)}})
    assert pairs["x", "y"] == [(act, act, act * 2) for act in acts]


ELM, ASH = "inform(name=Elm;area=north)", "name[Ash], food[Thai]"
SAID = [(ELM, 'Elm  is "north", 2 km off.'), (ASH, "3 Thai cooks; one Ash.")]
LINES = "".join(f"{text}\n" for _, text in SAID)
TSV = "".join(f"{act}\t{text}\n" for act, text in SAID)
CSV = "".join(f'"{act}","{text.replace(chr(34), chr(34) * 2)}"\n' for act, text in SAID)


def read(folder, name, content, acts=None):
    (folder / name).write_text(content)
    if acts:
        (folder / acts[0]).write_text(acts[1])
    (system,) = read_submissions([folder / name], acts and folder / acts[0])
    return [(row.act, *row.texts) for row in system.rows]


@pytest.mark.parametrize(
    ("name", "content", "acts"),
    [
        ("a.csv", f"act,output\n{CSV}", None),
        ("a.csv", CSV, None),
        ("a.tsv", f"Run 7\n\nMR\tsystem output\n{TSV}\n", None),
        ("a.tsv", "".join(f"{text}\t{act}\n" for act, text in SAID), None),
        ("a.txt", LINES, ("acts.txt", f"{ELM}\n{ASH}\n")),
        ("a.txt", f"{LINES}\n", ("acts.csv", f'MR\n"{ELM}"\n"{ASH}"\n')),
        ("a.txt", LINES, ("data.tsv", f"mr\tref\n{ELM}\tA.\n{ELM}\tB.\n{ASH}\tC.\n")),
        (
            "a.txt",
            LINES,
            ("data.tsv", f"mr\tref\tsplit\nf()\tA.\ttrain\n{ELM}\tB.\ttest\n{ASH}\tC.\ttest\n"),
        ),
    ],
    ids=range(8),
)
def test_tables_and_plain_lines_are_read_as_typed(tmp_path, name, content, acts):
    assert read(tmp_path, name, content, acts) == SAID


def test_a_row_that_is_taken_for_a_header_gets_a_note(tmp_path, caplog):
    assert read(tmp_path, "a.tsv", TSV) == read(tmp_path, "a.tsv", f"mr\tmine\n{TSV}")
    assert not caplog.text
    assert read(tmp_path, "a.tsv", f"Oslo\tCold.\n{TSV}") == SAID
    assert "a.tsv, line 2 is the first act" in caplog.text


def test_a_workbook_is_the_same_system_as_a_table_in_another_order(tmp_path):
    book = Workbook()
    for row in [("act", "output"), *reversed(SAID)]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    (tmp_path / "a.csv").write_text(CSV)
    (tmp_path / "b.csv").write_text(CSV.replace("2 km", "3 km"))
    table, workbook, other = read_submissions(tmp_path / n for n in ("a.csv", "a.xlsx", "b.csv"))
    assert table.checksum() == workbook.checksum() != other.checksum()


def test_plain_lines_may_answer_prompts_and_be_empty(tmp_path):
    prompts = ["3 Little Pigs", "Solve 3y = 9", "Oslo (Norway)"]
    found = read(
        tmp_path, "a.txt", "A tale.\n\nOslo (Norway) is cold.", ("p.txt", "\n".join(prompts))
    )
    assert found == [*zip(prompts, ["A tale.", "", "Oslo (Norway) is cold."], strict=True)]


@pytest.mark.parametrize(
    ("content", "acts", "message"),
    [
        (LINES, None, "no column of acts.*--acts FILE"),
        (LINES, ("p.txt", "a\nb\nc"), "has 2 lines, and .*p.txt asks for 3"),
        ("Oslo,Cold.\nRome,Hot.", ("p.txt", "Oslo\nRome"), "seems to be a table"),
        ("act,output\n,Hello.", None, "line 2: the act is empty"),
        ("", None, "has no outputs"),
    ],
    ids=range(5),
)
def test_a_table_or_lines_that_could_be_misread_are_refused(tmp_path, content, acts, message):
    with pytest.raises(JointNLGError, match=message):
        read(tmp_path, "a.csv", content, acts)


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
def test_files_that_cannot_be_rated_are_refused(make_pairs, row, message):
    with pytest.raises(JointNLGError, match=message):
        make_pairs({"x": {"f()": ["Hello."]}, "y": [row] if row else []})


@pytest.mark.parametrize(
    ("act", "purpose", "details"),
    [
        ("?request(near)", "Ask the listener about this", [["near", "to be asked for"]]),
        ("?reqmore()", "Ask whether the listener needs anything else", []),
        (
            "inform_count(count=3;kidsallowed=dont_care;hasWifi=true)",
            "Say how many were found that fit this",
            [["how many", "3"], ["children allowed", "any will do"], ["has wifi", "true"]],
        ),
        ("inform(name='False')", "Tell the listener this", [["name", "False"]]),
        (
            "name[None], eatType[pub]",
            "Tell the listener this",
            [["name", "None"], ["kind of place", "pub"]],
        ),
        ("request ( area = ? )", "Ask the listener about this", [["area", "to be asked for"]]),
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
    prompts = ["Describe the weather", "Bergen Airport (Norway)", "Nice (France)", "Is 3y = 9?"]
    prompts += ["y = 3", "Solve (y = 3)", "Book (hardback)", "sin(x)", "a[0]", "Fill the [gap]"]
    assert [prompt for prompt in prompts if explain(prompt)] == []
