"""The priors of content and plan, against a corpus that is small enough to count by hand."""

from collections import Counter
from dataclasses import replace

import pytest

from jointnlg.corpora.tables import Counts, Plans, Tables, builtin_tables
from jointnlg.language.grammar import builtin_grammar
from jointnlg.language.parsing import Parser
from jointnlg.language.speaking import JOINS
from jointnlg.speaker.draft import Draft
from jointnlg.speaker.habits import Habits

GRAMMAR = builtin_grammar()
LEVELS = {"direction": "low", "path": "high", "stop": "high"}
SAID = {"turn left": 6, "walk through the door": 3, "walk through the door on the left": 1}
DIRECTIONS = [
    [("direction", "sentence"), ("path", "and"), ("stop", "sentence")],
    [("direction", "sentence"), ("path", "and"), ("stop", "then")],
    [("path", "sentence"), ("direction", "sentence then"), ("stop", "sentence")],
]


@pytest.fixture(scope="module")
def tables():
    counts, plans, parser = Counts(), Plans(), Parser(GRAMMAR)
    for text, times in SAID.items():
        (said,) = parser.parse(text)
        counts.wordings[said.type, *said.wording] = times
    for direction in DIRECTIONS:
        plans.add(direction)
    unseen = Counts(wordings=Counter(dict.fromkeys(counts.wordings, 1000)))
    speakers = {"fitting": counts, "held out": unseen}
    return Tables("own", "", speakers, ["held out"], plans=plans)


def prior(habits, decision, choices, **known):
    return habits.prior(Draft(None, frozenset(), frozenset(), decision, **known), choices, LEVELS)


def shares(*weights):
    return pytest.approx([weight / sum(weights) for weight in weights])


def test_a_type_is_as_likely_as_it_follows_the_last_and_an_unseen_one_keeps_a_chance(tables):
    habits = Habits(tables, GRAMMAR)
    assert prior(habits, "type", ("path", "stop")) == shares(1 / 3, 0.01)
    assert prior(habits, "type", ("path", "stop"), last_type="direction") == shares(2, 1)
    assert prior(habits, "type", ("path", "stop"), last_type="path") == shares(0.01, 2 / 3)


def test_a_level_is_as_likely_as_its_types_together(tables):
    habits = Habits(tables, GRAMMAR)
    assert prior(habits, "level", ("low", "high")) == shares(2 / 3, 1 / 3 + 0.01)
    assert prior(habits, "level", ("low", "high"), last_type="direction") == shares(0.01, 1)


def test_detail_is_counted_by_type_and_among_the_fitting_speakers_alone(tables):
    habits = Habits(tables, GRAMMAR)
    assert prior(habits, "detail", ("none", "position"), type="path") == shares(3, 1)
    assert prior(habits, "detail", ("none", "position"), type="direction") == shares(1, 0.01)


def test_a_sentence_goes_on_at_peoples_rate_over_the_chance_that_its_turn_does(tables):
    """The sentences have 2, 1, 3, 1, 1 and 1 clauses. One is added to each count.

    So 3 in 8 go on after one clause, as do 2 in 3 turns, which makes 9 in 16. After two clauses
    half of the sentences go on and half of the turns, so only the least chance of ending is left.
    """
    habits, joins = Habits(tables, GRAMMAR), tuple(JOINS)
    assert prior(habits, "join", joins, clauses=1) == shares(2 * 9, 9, 2 * 7, 7)
    assert prior(habits, "join", joins, clauses=2) == shares(2 * 99, 99, 2, 1)
    assert prior(habits, "join", joins, clauses=3) == shares(2 * 2, 2, 2, 1)


def test_a_corpus_without_whole_directions_gives_only_the_shares_of_its_types(tables):
    habits = Habits(replace(tables, plans=Plans()), GRAMMAR)
    assert prior(habits, "level", ("low", "high"), last_type="path") == shares(0.6, 0.41)
    assert prior(habits, "join", tuple(JOINS), clauses=1) is None


def test_turns_of_every_length_bring_back_about_r2rs_sentence_lengths():
    """Every way of joining turns of one, two and three instructions is counted by its chance.

    People end 51% of their sentences after one clause. Their own rates within turns would end 74%.
    """
    tables, joins, lengths = builtin_tables("r2r"), tuple(JOINS), Counter()
    habits, people = Habits(tables, GRAMMAR), tables.plans.sentences

    def count(clauses, left, chance):
        goes_on = sum(prior(habits, "join", joins, clauses=clauses)[:2]) if left else 0
        lengths[clauses] += chance * (1 - goes_on)
        if left:
            count(clauses + 1, left - 1, chance * goes_on)
            count(1, left - 1, chance * (1 - goes_on))

    for left in range(3):
        count(1, left, 1.0)
    for clauses in (1, 2, 3):
        share = people[str(clauses),] / people.total()
        assert lengths[clauses] / lengths.total() == pytest.approx(share, abs=0.1)
