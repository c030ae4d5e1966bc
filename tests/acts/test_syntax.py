import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointnlg.acts.syntax import Act, Slot, parse_act
from jointnlg.acts.templates import Tokeniser
from jointnlg.errors import ActError


@pytest.mark.parametrize(
    ("written", "slots"),
    [
        ("f()", []),
        ("f(a=1;b)", [("a", "1"), ("b", None)]),
        (' F( a = "x y" , b=2, c d=3; ) ', [("a", "x y"), ("b", "2"), ("c d", "3")]),
        ("f(a, b)", [("a", None), ("b", None)]),
        ("f(a=red, green and blue;b=1,5)", [("a", "red, green and blue"), ("b", "1,5")]),
        ("f(a='o'neill's; bar (old)';b=jo's)", [("a", "o'neill's; bar (old)"), ("b", "jo's")]),
        ('f(a=\'the "big" one\';b=15" wide)', [("a", 'the "big" one'), ("b", '15" wide')]),
        (r"f(a='kids\', too';b='c:\d')", [("a", "kids', too"), ("b", r"c:\d")]),
        ("f(a=\u201ccafé=thé\u201d)", [("a", "café=thé")]),
    ],
)
def test_an_act_is_read_as_written(written, slots):
    assert parse_act(written) == Act("f", tuple(Slot(*each) for each in slots))


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("inform", "no opening bracket"),
        ("inform(a=1", "closing bracket"),
        ("(a=1)", "no name"),
        ("inform(=1)", "a slot has no name"),
        ("inform(a=)", "value of 'a' is empty"),
        ("inform(a='x;b=1)", "value of 'a' is not closed"),
        ("inform(a='x;b='1')", "value of 'a' is not closed"),
        ("inform(a=1)&ask(b)", "value of 'a' is not closed"),
        ("inform(a(b)=1)", "no name for a slot"),
    ],
)
def test_a_malformed_act_is_named_with_the_cause(written, cause):
    with pytest.raises(ActError, match=cause) as error:
        parse_act(written)
    assert repr(written) in str(error.value)


@given(st.lists(st.text(min_size=1).filter(str.strip), max_size=4))
def test_any_value_survives_quoting(values):
    quoted = (value.replace("\\", "\\\\").replace("'", "\\'") for value in values)
    act = parse_act("f(" + ";".join(f"a='{value}'" for value in quoted) + ")")
    assert [slot.value for slot in act.slots] == values


@given(st.text("f(=;,'\"\\ a_)"))
def test_any_text_gives_an_act_or_our_error(body):
    try:
        act = parse_act(f"f({body})")
    except ActError:
        return
    assert act.name == "f"
    assert all(slot.key for slot in act.slots)


def test_abstraction_ignores_order_values_and_spelling():
    one = parse_act("f(to=a;Wi Fi=true;to=b;to=c;when;seat=dontcare)")
    assert one.features == ("f()", "seat=dont_care", "to", "to#2", "to#3", "when=?", "wifi=yes")
    assert parse_act("f(when;seat=dont_care;wi_fi=yes;to=x;to=y;to=z)").features == one.features


@pytest.mark.parametrize(
    ("written", "text", "template"),
    [
        ("f(a=mill;b=old mill)", "Old Mill, by the mill!", "SLOT_B , by the SLOT_A"),
        ("f(a='x or y z')", "try y z and x", "try SLOT_A"),
        ("f(a=no;b=4.50;c=bus)", "No buses cost 4.50.", "no SLOT_C -s cost SLOT_B"),
        ("f(a=Jo;a=Al)", "Jo\u2019s or Al's?", "SLOT_A 's or SLOT_A 's"),
    ],
)
def test_values_give_way_to_slot_tokens(written, text, template):
    found = Tokeniser({"buses": "bus -s"}).template(text, parse_act(written))
    assert found == tuple(template.split())


def test_a_slot_token_is_filled_once_for_each_value():
    filled = Tokeniser({}).fill(("SLOT_A",) * 3 + ("SLOT_AB",), parse_act("f(a=X 1;a=y;ab=z)"))
    assert filled == ("x", "1", "y", "SLOT_A", "z")
