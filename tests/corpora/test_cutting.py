"""Where people's text is cut, and which of its pieces tell someone to move."""

import json

import pytest

from jointnlg.corpora.loading import load_tables, read_corpus
from jointnlg.corpora.passages import masked_clauses
from jointnlg.corpora.phrases import CorpusParser
from jointnlg.corpora.r2r import clauses
from jointnlg.evaluation.samples import sample_of_lines
from jointnlg.language.cleaning import clean, is_errand, sentences
from jointnlg.language.extending import load_grammar

ONE_CLAUSE = [
    "Go to room 4.07",
    "Walk 2.5 metres",
    "Go to Dr. Cross's office",
    "Stop at the door of Prof. A. B. Head",
    "Wait by a seat, e.g. the sofa",
    "Walk approx. 20 ft. to the lift",
    "Go to lab No. 5",
    "Walk past the U.S. flag",
]


@pytest.mark.parametrize("line", ONE_CLAUSE)
def test_a_point_inside_a_sentence_cuts_nothing(line, tmp_path):
    grammar, last_word = load_grammar(None), line.split()[-1].lower()
    text = f"{line}. Turn left."
    (first, _), second = clauses(text)
    assert first.endswith(last_word)
    assert second == ("turn left", "sentence")
    assert len(list(masked_clauses(text, ()))) == 2
    for corpus in ("r2r", "scout"):
        sample = sample_of_lines([line], load_tables(corpus, grammar), CorpusParser(grammar))
        assert sample.counts.lines.total() == 1
    (tmp_path / "lines.txt").write_text(f"{line}. Veer off at a tangent.")
    own = read_corpus(tmp_path / "lines.txt", grammar)
    assert [each.text.split()[-1] for each in own.records] == [last_word, "tangent"]
    assert not own.others


@pytest.mark.parametrize(
    "first", ["Walk 20 ft.", "Go to gate B.", "Go to room 7.", "Pass the 1st.", "Is it Ann's?"]
)
def test_a_sentence_may_end_in_an_abbreviation_a_letter_or_a_number(first):
    for second in ("Turn left", "turn left", "The lift is there"):
        assert sentences(f"{first} {second}") == [first[:-1], f" {second}"]


ERRANDS = [
    "turn on the kettle",
    "turn off the corridor light",
    "turn off the fan by the door",
    "turn the oven off",
    "turn it on",
    "turn down the volume",
    "make the bed",
    "make coffee",
    "take out the rubbish",
    "take the mug on the left",
    "move the chair",
]
MOVES = [
    "turn on the spot",
    "turn on your left",
    "turn off the main corridor into the lab",
    "turn down the hallway to the kitchen",
    "turn left on the rug",
    "turn the corner on the right",
    "make a sharp right",
    "take the stairs up",
    "take the second door on the left",
    "take the next right",
    "move a couple of feet",
    "move a hundred and ten degrees",
]


def test_handling_a_thing_is_no_movement():
    assert [each for each in ERRANDS + MOVES if is_errand(clean(each))] == ERRANDS


def test_a_file_in_r2rs_format_counts_its_movements_under_its_own_name(tmp_path, cli):
    said = ["Turn on the kettle and turn left, then turn the oven off", "Make the bed"]
    file = tmp_path / "jobs.json"
    file.write_text(json.dumps([{"scan": scan, "instructions": said} for scan in "abc"]))
    found = json.loads(cli("corpus", "stats", file, "--json")[1])
    assert (found["instructions"], found["by_type"]["direction"]["instructions"]) == (3, 3)
    printed = cli("corpus", "stats", file)[1]
    assert printed.startswith("jobs.json: 3 speakers")
    assert "R2R" not in printed


def test_errands_are_left_out_of_a_table(tmp_path):
    (tmp_path / "said.txt").write_text("\n".join(ERRANDS + MOVES))
    corpus = read_corpus(tmp_path / "said.txt", load_grammar(None))
    assert ([each.text for each in corpus.records], list(corpus.others)) == (MOVES, ERRANDS)
