import pytest

from jointnlg.language.names import Names
from jointnlg.language.parsing import as_spoken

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
    assert names.with_articles(as_spoken(spoken)) == f"go into the {name} on your left"


def test_a_name_is_not_found_inside_another_word(names):
    assert names.with_articles("enter ward bay") == "enter ward bay"
