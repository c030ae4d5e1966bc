import pytest
from hypothesis import given
from hypothesis import strategies as st

from jointnlg.acts.syntax import Act, Slot, parse_act
from jointnlg.acts.templates import RNNLGTokeniser, Tokeniser
from jointnlg.core.errors import ActError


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
        ("f(a[M (old)], b c[x, y; z], d[])", [("a", "M (old)"), ("b c", "x, y; z"), ("d", None)]),
        ("f(a[1 [2]] b[x=y])", [("a", "1 [2]"), ("b", "x=y")]),
        ("f ( a = b & b (old) ; c = x@y.org )", [("a", "b & b (old)"), ("c", "x@y.org")]),
        ("f (  = ? )", []),
        ("f(a=1), f(a='x), g(y')", [("a", "1"), ("a", "x), g(y")]),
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
        ("inform(a[1, b[2])", "value of 'a' is not closed"),
        ("a[1], b[2", "value of 'b' is not closed"),
        ("a[1], [2]", "a slot has no name"),
        ("inform(a=1) @ ask(b", "closing bracket"),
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


@given(st.text("f(=;,'\"\\ a_)[]@"))
def test_any_text_gives_an_act_or_our_error(body):
    try:
        act = parse_act(f"f({body})")
    except ActError:
        return
    assert act.name.split("@")[0] == "f"
    assert all(slot.key for slot in act.slots)


@pytest.mark.parametrize("written", ["to[Ely], dining car[no]", "to=Ely;dining car=no"])
def test_slots_without_an_acts_name_inform(written):
    assert parse_act(written) == parse_act("inform(to=Ely;dining car=no)")


@pytest.mark.parametrize("link", [" @ ", ", ", "&", " ", ";"])
def test_a_row_of_acts_keeps_which_act_has_which_slot(link):
    act = parse_act(link.join(["Train-None ( at = 9 ; to = Ely )", "offer(at[10])", "ask(seats)"]))
    assert act.name == "train-none@offer@ask"
    assert act.values == {"train-none.at": ["9"], "to": ["Ely"], "at": ["10"]}
    one, other = (parse_act(f"no({x}=1){link}yes({y}=1)") for x, y in ("ab", "ba"))
    assert one.features != other.features
    assert one.features == parse_act(f"yes(b=2){link}no(a=3)").features


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("A port (USB), too.", "a port (usb) , too ."),
        ('It has: a 15" screen; <new> @home', "it has a 15 screen , new home"),
        ("Black/white at 10:30 for 1,299.50!", "black and white at 1030 for 1,299.50 !"),
        ("Jo 's buses aren't Al's 'red'", "jo s bus -s aren't al's red"),
        ("Call (415) 555-0123 or 555 0124", "call 4155550123 or 5550124"),
    ],
)
def test_rnnlgs_tokens(text, tokens):
    tokeniser = RNNLGTokeniser({"buses": "bus -s"})
    assert tokeniser.phrase(text) == tokeniser.phrase(tokens) == tuple(tokens.split())


def test_abstraction_ignores_order_values_and_spelling():
    one = parse_act("f(to=a;Wi Fi=true;to=b;to=c;when;seat=dontcare)")
    assert one.features == ("f()", "seat=dont_care", "to", "to#2", "to#3", "when=?", "wifi=yes")
    assert parse_act("f(when;seat=dont_care;wi_fi=yes;to=x;to=y;to=z)").features == one.features


@pytest.mark.parametrize(
    ("written", "text", "template"),
    [
        ("f(a=mill;b=old mill)", "Old Mill, by the mill!", "SLOT_B , by the SLOT_A !"),
        ("f(a='x or y z')", "try y z and x", "try SLOT_A"),
        ("f(a=no;b=4.50;c=bus)", "No buses cost 4.50.", "no SLOT_C -s cost SLOT_B ."),
        ("f(a=Jo;a=Al)", "Jo\u2019s or Al's?", "SLOT_A 's or SLOT_A 's ?"),
    ],
)
def test_values_give_way_to_slot_tokens(written, text, template):
    found = Tokeniser({"buses": "bus -s"}).template(text, parse_act(written))
    assert found == tuple(template.split())


def test_a_slot_token_is_filled_once_for_each_value():
    filled = Tokeniser({}).fill(("SLOT_A",) * 3 + ("SLOT_AB",), parse_act("f(a=X 1;a=y;ab=z)"))
    assert filled == ("x", "1", "y", "SLOT_A", "z")
