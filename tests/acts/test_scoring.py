import json
import math

import pytest
import sacrebleu
import trains

from jointnlg import JointNLGError, acts
from jointnlg.acts.classifier import ValueReader
from jointnlg.acts.models.phrasebook import Phrasebook
from jointnlg.acts.readers import read_data
from jointnlg.acts.slot_errors import keywords


def outputs_file(path, pairs):
    path.write_text("".join(json.dumps({"act": a, "outputs": x}) + "\n" for a, x in pairs))
    return path


@pytest.fixture
def unjudged(monkeypatch):
    """Spare the seconds of fitting what RNNLG's protocol never consults."""
    monkeypatch.setattr(
        "jointnlg.acts.scoring.unfaithful", lambda _, __, said: ([set()] * len(said), [set()])
    )
    monkeypatch.setattr(Phrasebook, "of", lambda *_: Phrasebook())
    monkeypatch.setattr(ValueReader, "of", lambda _: ValueReader([], [""], [[]], {}, {}))


@pytest.mark.usefixtures("unjudged")
@pytest.mark.parametrize(
    ("domain", "handcrafted", "bleu", "err"),
    [("restaurant", 0.4260, 0.5943, 0.60), ("hotel", 0.5406, 0.6745, 1.75)],
)
def test_the_benchmarks_figures_are_reproduced(
    rnnlg, knn_outputs, cli, domain, handcrafted, bleu, err
):
    _, out, _ = cli("acts", "score", rnnlg / domain, knn_outputs / f"knn-{domain}.jsonl", "--json")
    scores = json.loads(out)
    assert scores["bleu"] == pytest.approx(bleu, abs=0.001)
    assert scores["err"] == pytest.approx(err, abs=0.05)
    assert scores["human_polarity"] > 0.9
    ours = acts.train(rnnlg / domain, "handcrafted").evaluate(rnnlg / domain)
    assert ours.bleu == pytest.approx(handcrafted, abs=0.001)


def test_learnt_keywords_include_the_benchmarks_main_ones(rnnlg):
    learnt = keywords(read_data(rnnlg / "hotel", "standard").pairs("train"))
    assert learnt.keys() == {"dogsallowed", "hasinternet", "acceptscreditcards"}
    assert "dogs" in learnt["dogsallowed"]
    assert "internet" in learnt["hasinternet"]


def test_unseen_acts_are_in_one_part_and_made_of_known_features(rnnlg):
    corpus = read_data(rnnlg / "restaurant", "unseen")
    train, valid, test = ({row.act.features for row in rows} for rows in corpus.parts.values())
    assert not (train & valid)
    assert not (train & test)
    assert not (valid & test)
    assert len(test) == len(valid) == len(train | valid | test) // 5
    assert set().union(*valid, *test) <= set().union(*train)
    assert sum(map(len, corpus.parts.values())) == 5192


def test_the_references_score_perfectly_and_flipped_answers_fail_on_polarity_alone(table, tmp_path):
    rows = read_data(table, "standard").parts["test"]
    right = acts.score(table, outputs_file(tmp_path / "a", [(r.written, [r.text]) for r in rows]))
    assert (right.bleu, right.err, right.polarity, right.self_bleu) == (1, 0, 1, None)
    swaps = dict(zip(*trains.DINING.values(), strict=True))
    swaps |= {no: yes for yes, no in swaps.items()}

    def flipped(text):
        return next((text.replace(a, b) for a, b in swaps.items() if a in text), text)

    pairs = [(row.written, [flipped(row.text)] * 2) for row in rows]
    wrong = acts.score(table, outputs_file(tmp_path / "b", pairs))
    assert (wrong.err, wrong.polarity, wrong.human_polarity, wrong.self_bleu) == (0, 0, 1, 1)
    assert wrong.novel > right.novel == 0


def test_only_the_top_five_count_and_rows_may_come_in_any_order(table, tmp_path):
    rows = read_data(table, "standard").parts["test"][::-1]
    pairs = [(row.written, [row.text] * 5 + ["nonsense"]) for row in rows]
    scores = acts.score(table, outputs_file(tmp_path / "a", pairs))
    assert (scores.bleu, scores.outputs_per_row) == (1, 5)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda pairs: pairs[1:], "has 47 rows, and the test split of trains.csv has 48"),
        (lambda pairs: pairs + pairs[:1], "line 49: the test split of trains.csv has no further"),
        (lambda pairs: [("fly(to=x)", ["a"]), *pairs], "line 1: the test split"),
        (lambda pairs: [(pairs[0][0], []), *pairs[1:]], "at least one output"),
        (lambda pairs: [(pairs[0][0], "text"), *pairs[1:]], "line 1: write it as"),
    ],
)
def test_a_file_that_does_not_cover_the_split_is_refused(table, tmp_path, cli, spoil, message):
    pairs = [(row.written, [row.text]) for row in read_data(table, "standard").parts["test"]]
    status, out, err = cli("acts", "score", table, outputs_file(tmp_path / "a", spoil(pairs)))
    assert (status, out) == (2, "")
    assert message in err


SAID = {"slow": "crawls along all day", "fast": "flies like an arrow"}
PACES = [(f"Line {n}", pace) for n in range(4) for pace in SAID]


@pytest.fixture
def references(tmp_path):
    rows = [
        (f"name[{name}], pace[{pace}]", f"{opening}{name} {SAID[pace]}.")
        for name, pace in PACES
        for opening in ("", "They say that ")
    ]
    return trains.write(tmp_path / "references.csv", rows, ("mr", "ref"))


def plain_file(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def test_outputs_swapped_between_opposite_acts_score_low(references, tmp_path):
    lines = [f"{name} {SAID[pace]}." for name, pace in PACES]
    right = acts.score(references, plain_file(tmp_path / "a.txt", lines))
    assert (right.bleu, right.err, right.faithfulness, right.human_faithfulness) == (1, 0, 1, 1)
    assert (right.rows, right.novel) == (8, None)
    wrong = acts.score(references, plain_file(tmp_path / "b", (lines[n ^ 1] for n in range(8))))
    assert (wrong.err, wrong.faithfulness, wrong.human_faithfulness) == (50, 0, 1)
    assert wrong.bleu < 0.2


@pytest.mark.parametrize(
    "first",
    [
        "Line 0 is a line.",
        "It crawls along all day.",
        "Line 0 crawls along all day, and so does Line 1.",
        "Line 0 crawls along all day to SLOT_TO.",
        "",
    ],
)
def test_what_is_left_out_or_added_is_unfaithful(references, tmp_path, first):
    lines = [first, *(f"{name} {SAID[pace]}." for name, pace in PACES[1:])]
    assert acts.score(references, plain_file(tmp_path / "a", lines)).faithfulness == 7 / 8


def test_bleu_is_sacrebleus_on_each_acts_first_output_in_any_file(references, tmp_path):
    lines = [f"{name.upper()}, they say, {SAID[pace]} (really)" for name, pace in PACES]
    streams = [[f"{x}{name} {SAID[y]}." for name, y in PACES] for x in ("", "They say that ")]
    expected = sacrebleu.corpus_bleu(lines, streams, lowercase=True).score / 100
    pairs = [(f"inform(name={x};pace={y})", z) for (x, y), z in zip(PACES, lines, strict=True)]
    for file in (
        plain_file(tmp_path / "acts.txt", [*lines, ""]),
        plain_file(tmp_path / "rows.txt", [line for line in lines for _ in range(2)]),
        outputs_file(tmp_path / "acts.jsonl", [(act, [x, "no"]) for act, x in pairs[::-1]]),
        trains.write(tmp_path / "table.csv", pairs, ("MR", "output")),
    ):
        scores = acts.score(references, file)
        assert scores.bleu == pytest.approx(expected)
        assert "|part:all|top:1|bleu:sacrebleu|nrefs:2|case:lc|" in scores.signature
    with pytest.raises(JointNLGError, match=r"has 7 lines, and .* Or answer all 8 acts"):
        acts.score(references, plain_file(tmp_path / "short.txt", lines[1:]))


@pytest.mark.parametrize(
    ("name", "header", "form"),
    [
        ("o.tsv", "", "{act}\t{text}"),
        ("o.txt", "", "{text}\t{act}"),
        ("o.tsv", "MR\tsystem output\n", "{act}\t{text}"),
        ("o.csv", "Run 3\n\ninput;our best\n", "{act};{text}"),
        ("o.csv", "", '"{act}","{text}"'),
        ("o.csv", "mr,text,prediction\n", '"{act}",Other words.,{text}'),
        ("o.csv", "Output\n", '"{text}"'),
        ("o.csv", "", '{n},"{text}"'),
        ("o.txt", "", '{{"act": "{act}", "outputs": ["{text}"]}}'),
        ("o.txt", "", "{n}. {text}"),
        ("o.txt", "", "{n}\t{text}"),
    ],
)
def test_only_the_sentences_of_a_file_are_scored(references, tmp_path, name, header, form):
    lines = [
        form.format(act=f"name[{x}], pace[{y}]", text=f"{x} {SAID[y]}.", n=n)
        for n, (x, y) in enumerate(PACES, 1)
    ]
    text = header + "\n".join(lines).replace("Line ", "Line\N{NO-BREAK SPACE}")
    (tmp_path / name).write_text(text, "utf-8")
    assert acts.score(references, tmp_path / name).bleu == 1


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ("{act}\tTheirs.\tOurs.", "not in one of just two columns"),
        ("{act} => Ours.", "line 1 has an act or a tab"),
        ("-0.5\tOurs.", "line 1 has an act or a tab"),
    ],
)
def test_columns_that_cannot_be_told_apart_are_refused(references, tmp_path, form, message):
    lines = [form.format(act=f"name[{x}], pace[{y}]") for x, y in PACES]
    with pytest.raises(JointNLGError, match=message):
        acts.score(references, plain_file(tmp_path / "o.txt", lines))


def test_an_act_is_scored_by_its_first_line(references, tmp_path, caplog):
    lines = [line for x, y in PACES for line in (f"{x} {SAID[y]}.", "Some other words entirely.")]
    scores = acts.score(references, plain_file(tmp_path / "o.txt", lines))
    assert (scores.bleu, scores.err, scores.faithfulness) == (1, 0, 1)
    assert "by its first line" in caplog.text


@pytest.mark.parametrize("form", ["{text}", "{act}\t{text}"])
def test_the_slots_of_an_empty_output_are_errors(references, tmp_path, form):
    lines = [
        form.format(act=f"name[{x}], pace[{y}]", text=f"{x} {SAID[y]}." * (x != "Line 1"))
        for x, y in PACES
    ]
    scores = acts.score(references, plain_file(tmp_path / "o.txt", lines))
    assert (scores.rows, scores.unanswered, scores.err) == (8, 2, 25)


def test_what_a_model_cannot_say_counts_against_it(tmp_path, cli):
    rows = [(f"go(to=T{n})", f"We go to T{n}.", "train") for n in range(5)]
    rows += [
        ("go(to=Ayr)", "We go to Ayr.", "test"),
        ("go(to=Ely;by=bus)", "We go to Ely by bus.", "test"),
        *[("ask(day;hour)", text, "test") for text in ("When?", "At what time?")],
    ]
    data = trains.write(tmp_path / "t.csv", rows, ("act", "text", "split"))
    acts.train(data, "lookup", out=tmp_path / "m")
    scores = json.loads(cli("acts", "evaluate", tmp_path / "m", data, "--json")[1])
    # Two of the three acts have slots that training lacks, and hold four of the five slots.
    assert (scores["rows"], scores["unanswered"], scores["err"]) == (4, 3, 80)


def test_outputs_are_never_read_as_a_folders_references(references, tmp_path):
    references.rename(tmp_path / "test.csv")
    ours = trains.write(tmp_path / "test-ours.csv", [("name[Line 0], pace[slow]", "No.")])
    with pytest.raises(JointNLGError, match="would also be read as part of the test split"):
        acts.score(tmp_path, ours)


@pytest.mark.parametrize(
    ("reference", "output", "expected"),
    [
        ("we do like x .", "we do like x", 1),
        ("we do like x .", "We do like x.", 1),
        ("we do like x.", "we do like x .", 1),
        ("we do like x.", "We do like x.", 1),
        ("we do like x.", "we do like x", math.exp(1 - 5 / 4)),  # the brevity penalty
    ],
)
def test_rnnlg_drops_a_final_mark_only_after_a_space(tmp_path, reference, output, expected):
    for part in ("train", "valid", "test"):
        (tmp_path / f"{part}.json").write_text(json.dumps([["f(a=x)", reference]]))
    scores = acts.score(tmp_path, plain_file(tmp_path / "said", [output]))
    assert scores.bleu == pytest.approx(expected)


def test_an_empty_file_is_called_empty(references, tmp_path):
    empty = plain_file(tmp_path / "empty.txt", [" "])
    with pytest.raises(JointNLGError, match=r"empty\.txt has no outputs"):
        acts.score(references, empty)
    with pytest.raises(JointNLGError, match=r"empty\.txt is empty"):
        acts.score(empty, references)


@pytest.mark.parametrize("others", [[], [("f(a=x)", "Take x.", "train")]])
def test_a_test_split_needs_no_other(tmp_path, others):
    rows = [("f(a=y)", text, "test") for text in ("Do take the y now.", "The y is best.")]
    data = trains.write(tmp_path / "t.csv", others + rows, ("act", "text", "split"))
    assert acts.score(data, plain_file(tmp_path / "a", ["Do take the y now."])).bleu == 1


def test_rnnlgs_protocol_pools_references_and_keeps_brackets_on_their_words(tmp_path):
    rows = [["f(a=x)", "x has a port (usb) ; it is red/blue ."], ["f(a=y)", "y is new"]]
    for part in ("train", "valid", "test"):
        (tmp_path / f"{part}.json").write_text(f"# A banner\n{json.dumps(rows)}")
    said = ["x has a port ( usb ) , it is red and blue", "y has a port (usb) , it is red and blue"]
    scores = acts.score(tmp_path, plain_file(tmp_path / "said", said))
    # The second is all right. In the first, three of 13 tokens stand for one of the reference.
    precisions = (10 + 11) / 24 * (8 + 10) / 22 * (6 + 9) / 20 * (4 + 8) / 18
    assert scores.bleu == pytest.approx(precisions**0.25)
    assert "|top:5|bleu:rnnlg|" in scores.signature


def test_an_ordinary_possessive_is_scored_like_rnnlgs_own(tmp_path):
    for part in ("train", "valid", "test"):
        (tmp_path / f"{part}.json").write_text('[["f(a=jo)", "this is jo \'s new place"]]')
    scores = acts.score(tmp_path, plain_file(tmp_path / "said", ["This is Jo's new place."]))
    assert (scores.bleu, scores.err) == (1, 0)


def test_tgens_published_score_on_e2e_is_reproduced(rnnlg):
    data = rnnlg.parents[2]
    scores = acts.score(data / "e2e/testset_w_refs.csv", data / "e2e-outputs/tgen.txt")
    assert scores.bleu == pytest.approx(0.6616, abs=0.0001)
    assert 0.5 < scores.human_faithfulness < scores.faithfulness < 0.95  # TGen leaves slots out


@pytest.mark.parametrize(("stop", "is_marked"), [(" .", True), (".", False)])
def test_figures_say_what_they_cannot_be_compared_with(tmp_path, cli, stop, is_marked):
    data = plain_file(tmp_path / "test.txt", [f"f ( to = ely ) & we go to ely{stop}"])
    _, out, _ = cli("acts", "score", data, plain_file(tmp_path / "said", ["we go to ely."]))
    assert ("not that of FewShotWOZ's published protocol" in out) == is_marked
    assert "so they flatter those" in out


def test_values_in_each_others_places_are_unfaithful(tmp_path):
    rows = [(f"f(from=A{n};to=B{n})", f"It goes from A{n} and on to B{n}.") for n in range(10)]
    data, lines = trains.write(tmp_path / "t.csv", rows, ("act", "text")), [x for _, x in rows]
    lines[0] = "It goes from B0 and on to A0."
    assert acts.score(data, plain_file(tmp_path / "a", lines)).faithfulness == 9 / 10
