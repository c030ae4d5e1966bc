import pytest

from jointnlg.language.names import Names
from jointnlg.language.parsing import as_spoken, normalise

SAID = {
    "kitchen": "the kitchen",
    "3.07": "room 3.07",
    "B12": "room B12",
    "C": "room C",
    "ward B": "ward B",
    "lab 2": "lab 2",
    "Dr Okoro's office": "Dr Okoro's office",
    "Ann\u2019s study": "Ann\u2019s study",
    "director's office": "the director's office",
    "Manager's office": "the Manager's office",
    "Children's ward": "the Children's ward",
    "nurses' station": "the nurses' station",
    "3D printer room": "the 3D printer room",
    "X-ray room": "the X-ray room",
    "café": "the café",
    "N-G.04": "room N-G.04",
    "N-G-Foyer": "the N-G-Foyer",
    "12, Print Museum": "room 12, Print Museum",
    "Bolt & Nut Ltd.": "Bolt & Nut Ltd",
    "Wow!": "Wow",
    "Prof. A. Lind": "Prof. A. Lind's room",
    "St. Luke Chapel": "the St. Luke Chapel",
    "The Hub": "The Hub",
    "La Terrazza": "La Terrazza",
    "La Paz meeting room": "the La Paz meeting room",
    "Departures": "Departures",
    "radiology": "radiology",
    "Departures Lounge": "the Departures Lounge",
    "Hall of Fame": "the Hall of Fame",
    "Toilets male": "the Toilets male",
    "Sportaro": "Sportaro",
    "Labor3": "Labor3",
    "会议室": "会议室",
}


@pytest.fixture(scope="module")
def names():
    spellings = {as_spoken(typed): typed for typed in SAID}
    return Names({"room": spellings}, spellings)


@pytest.mark.parametrize(("typed", "said"), SAID.items())
def test_a_name_takes_the_article_that_it_needs_and_is_read_back(names, typed, said):
    name = as_spoken(typed)
    assert names.phrase(name) == said
    spoken = names.voice("go into the {room} on your {side}", {"room": name, "side": "left"})
    assert spoken == f"go into {said} on your left"
    assert names.with_articles(normalise(spoken)) == f"go into the {name} on your left"


def test_a_name_is_not_found_inside_another_word(names):
    assert names.with_articles("enter ward bay") == "enter ward bay"


def test_a_capitalised_thing_keeps_its_article():
    names = Names({"": ["kettle"]}, {"kettle": "Kettle"})
    assert names.phrase("kettle") == "the Kettle"
