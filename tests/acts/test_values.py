"""Values that sentences paraphrase, inflect or list are said truly, or refused."""

from itertools import product
from random import Random

import pytest
import trains

from jointnlg import JointNLGError, acts
from jointnlg.acts.cues import learn_cues
from jointnlg.acts.lists import ListStyle, list_slots
from jointnlg.acts.polarity import PolarityJudge
from jointnlg.acts.syntax import parse_act
from jointnlg.acts.templates import Tokeniser

NAMES = ["Arden", "Brill", "Corfe", "Deal", "Eyam", "Frome", "Goole", "Hythe", "Ince", "Jarrow"]
SMALL = {"kind": "sclstm", "hidden": 16, "embedding": 8, "learning_rate": 0.03, "epochs": 4}
PACE = {"slow": "crawls along", "fast": "flies like an arrow"}
CASES = {"Praha": "do Prahy", "Brno": "do Brna", "Zlín": "směr Zlín"}
FROM = {"Zlín": "Zlína", "Brno": "Brna"}
SEATS = ["red, blue", "green, red", "blue, grey", "grey, green"]
CREWS = ["Welsh", "Irish", "Danish", "Austrian", "Swiss"]


def trained(tmp_path, rows, model="lookup"):
    rows = [(*row, "train") for row in rows] + [(*rows[0], "valid")]
    return acts.train(trains.write(tmp_path / "t.csv", rows, ("act", "text", "split")), model)


@pytest.fixture(scope="module", params=["lookup", "knn", SMALL], ids=["lookup", "knn", "sclstm"])
def model(request, tmp_path_factory):
    """A model that has been saved and loaded."""
    rows = []
    for n, name in enumerate(NAMES):
        rows += [(f"pace(name={name};pace={x})", f"{name} {y}.") for x, y in PACE.items()]
        rows += [(f"cíl(name={name};to={x})", f"{name} jede {y}.") for x, y in CASES.items()]
        rows.append((f"odkud(to={[*FROM][n % 2]})", f"Jedete z {[*FROM.values()][n % 2]}?"))
        seats, crew = SEATS[n % 4], CREWS[n % 5]
        article = "an" if crew[0] in "AI" else "a"
        rows += [
            (f"seats(name[{name}], colours[{seats}])", f"{name} is {seats.replace(',', ' und')}."),
            (f"crew(name={name};crew={crew})", f"{name} has {article} {crew} crew."),
        ]
    folder = tmp_path_factory.mktemp("values")
    trained(folder, rows, request.param).save(folder / "model")
    return acts.load(folder / "model")


@pytest.mark.parametrize(
    ("act", "best", "never"),
    [
        ("pace(name=Zed;pace=slow)", "Zed crawls along.", ["flies", "arrow"]),
        ("pace(name=Zed;pace=FAST)", "Zed flies like an arrow.", ["crawls", "along"]),
        ("cíl(name=Zed;to=Brno)", "Zed jede do Brna.", ["Prahy", "Zlín"]),
        ("cíl(name=Zed;to=Cheb)", "Zed jede směr Cheb.", ["Prahy", "Brna", "Zlín"]),
        ("cíl(name=Zed;to=Zlín)", "Zed jede směr Zlín.", ["Prahy", "Brna"]),
        ("odkud(to=Zlín)", "Jedete z Zlína?", ["Prahy", "Brna"]),
        ("seats(name[Zed], colours[tan, pink])", "Zed is tan und pink.", ["red", "blue", "gre"]),
        ("seats(name[Zed], colours[tan])", "Zed is tan.", ["red", "blue", "gre"]),
        ("seats(name[Zed], colours[x, y, z, w])", "Zed is x, y, z und w.", ["red", "blue", "gre"]),
        ("crew(name=Zed;crew=Estonian)", "Zed has an Estonian crew.", [" a Est"]),
        ("crew(name=Zed;crew=Czech)", "Zed has a Czech crew.", ["an Cz"]),
        ("crew(name=Zed;crew=Night crew)", "Zed has a Night crew.", ["crew crew"]),
    ],
)
def test_a_value_is_said_and_no_other(model, act, best, never):
    said = model.generate(act)
    assert said[0] == best
    assert not [text for text in said for word in never if word in text]


def test_a_value_that_can_be_neither_copied_nor_said_is_refused(model):
    with pytest.raises(JointNLGError, match=r"cannot say 'brisk' for .* It knows: fast, slow\."):
        model.generate("pace(name=Zed;pace=brisk)")
    with pytest.raises(JointNLGError, match=r"sentences of 'odkud' do not quote .*: brno, zlín\."):
        model.generate("odkud(to=Cheb)")


def test_a_paraphrase_beside_a_copy_stays_with_its_value(tmp_path):
    said = {"low": "is a steal, with low fares", "high": "is daylight robbery, with high fares"}
    rows = [(f"f(name={x};fare={y})", f"{x} {said[y]}.") for x in NAMES for y in said]
    model = trained(tmp_path, rows)
    assert model.generate("f(name=Zed;fare=high)") == [f"Zed {said['high']}."]
    with pytest.raises(JointNLGError, match="no sentence with just the slots and values"):
        model.generate("f(name=Zed;fare=middling)")


def test_a_sentence_with_one_value_in_two_slots_is_not_refilled(tmp_path):
    rows = [("f(adults=2;dogs=2)", "2 dogs came with 2 adults.")] * 3
    rows += [(f"f(adults={n};dogs=1)", f"{n} adults brought 1 dogs.") for n in (3, 4)]
    assert trained(tmp_path, rows).generate("f(adults=8;dogs=5)") == ["8 adults brought 5 dogs."]


def test_a_stored_sentence_never_gives_the_other_answer_or_act(tmp_path):
    rows = [("f(a=1;wifi=no)", "1 has no wifi."), ("g(a=2;wifi=yes)", "Does 2 have wifi?")] * 3
    rows += [("no(day=Monday) @ yes(at=9)", "None on Monday, but one at 9.")]
    model = trained(tmp_path, rows)
    assert model.generate("yes(at=7) @ no(day=Friday)") == ["None on Friday, but one at 7."]
    for act in ("f(a=3;wifi=yes)", "no(at=7) @ yes(day=Friday)"):
        with pytest.raises(JointNLGError, match="no sentence with just the slots"):
            model.generate(act)


@pytest.mark.parametrize("seed", range(3))
def test_every_look_up_means_what_its_act_does(tmp_path, seed):
    """Each value has a secret word, and half of them are sometimes quoted instead."""
    rng, values = Random(seed), {key: [f"{key}v{n}" for n in range(3)] for key in "abc"}
    secret = {value: f"w{value[::-1]}" for some in values.values() for value in some}

    def row(chosen):
        words = (x if x[0] != "a" and rng.random() < 0.5 else secret[x] for x in chosen)
        return f"f({';'.join(f'{x[0]}={x}' for x in chosen)})", " and ".join(words)

    every = list(product(*values.values()))
    model = trained(tmp_path, [row(chosen) for chosen in every * 2])
    meaning = {word: value for value, word in secret.items()}
    for chosen in every:
        for text in model.generate(row(chosen)[0]):
            assert tuple(meaning.get(word, word) for word in text.split(" and ")) == chosen


@pytest.mark.parametrize(
    ("said", "value", "expected"),
    [
        (["le lac", "le parc", "l'étang", "le pont"], "aéroport", "l'aéroport"),
        (["le lac", "l'hôtel", "l'étang", "l'abri", "le pont", "l'île"], "hôtel", "l'hôtel"),
        (["a tó", "az erdő", "a híd", "az utca"], "iskola", "az iskola"),
        (["el puente", "la plaza", "el lago", "la torre"] * 2, "torre", "la torre"),
        (["the lake", "the bridge"], "The Mill", "The Mill"),
    ],
)
def test_the_word_before_a_value_agrees_with_it(tmp_path, said, value, expected):
    rows = [(f"f(x={each.replace(chr(39), ' ').split()[1]})", f"Go {each}.") for each in said]
    assert trained(tmp_path, rows).generate(f"f(x={value})") == [f"Go {expected}."]


def test_words_that_merely_share_a_place_are_not_exchanged(tmp_path):
    rows = [(f"f(x={x})", f"Go {('to', 'via')[n % 2]} {x}.") for n, x in enumerate(NAMES)]
    assert sorted(trained(tmp_path, rows).generate("f(x=Arden)")) == [
        "Go to Arden.",
        "Go via Arden.",
    ]


def test_marks_are_spaced_and_chosen_as_in_training(tmp_path):
    rows = [(f"f(x={x})", f"Alors : {x} {mark}") for x, mark in zip(NAMES, "??!", strict=False)]
    rows.append(("g(x=Deal)", "Voici Deal."))
    model = trained(tmp_path, rows)
    assert model.generate("f(x=Nice)") == ["Alors : Nice ?", "Alors : Nice !"]
    assert model.generate("g(x=Acme Inc.)") == ["Voici Acme Inc."]


def test_a_date_with_a_comma_is_no_list():
    rows = [
        (parse_act(f"f(on[May {n}, 2020], by[bus, tram{n}])"), f"Tram{n} or bus on May {n}, 2020.")
        for n in range(3)
    ]
    assert list_slots(rows) == ["by"]


def test_a_list_that_is_spread_over_a_sentence_does_not_shrink():
    style, template = ListStyle([["and"]]), ("SLOT_A", "is", "far", "from", "SLOT_A")
    assert style.resized(template, "SLOT_A", 1) == template


def templates(*rows):
    return [(parse_act(act), tuple(text.split())) for act, text in rows]


def test_a_word_belongs_to_the_value_that_it_goes_with_more_often_than_by_chance():
    pairs = templates(
        *[(f"f(to={x})", "it goes to SLOT_TO .") for x in NAMES * 3],
        *[("f(to=Ely)", "it goes to SLOT_TO cathedral .")] * 3,
        ("f(to=Arden)", "it goes to SLOT_TO today ."),
        ("f(to=Brill)", "it goes to SLOT_TO after deal ."),
    )
    assert learn_cues(Tokeniser({}), pairs) == {"cathedral": ["to=ely"], "deal": ["to=deal"]}


def test_a_number_that_a_writer_added_is_not_repeated_for_other_values(tmp_path):
    rows = [("f(at=10:15)", "Trains go at 09:15 and 10:15.")] * 3
    rows += [(f"f(at=1{n}:45)", f"Call 123 about the 1{n}:45.") for n in (1, 2)]
    assert trained(tmp_path, rows).generate("f(at=20:00)") == ["Call 123 about the 20:00."]


def test_a_word_that_is_a_value_too_keeps_its_capital(tmp_path):
    rows = [(f"f(name={x};size=L (large))", f"{x} comes in L only.") for x in NAMES]
    said = trained(tmp_path, rows).generate("f(name=Zed;size=L (large))")
    assert said == ["Zed comes in L only."]


def test_an_answer_the_wrong_way_round_is_a_contradiction():
    pairs = templates(("f(wifi=yes)", "it has wifi"), ("f(wifi=no)", "it has no wifi"))
    judge = PolarityJudge.of({"wifi": ["wifi"]}, pairs * 20)
    (yes, has), (no, lacks) = pairs
    assert judge.doubts(yes, has) == judge.doubts(no, lacks) == set()
    assert judge.doubts(yes, lacks) == judge.doubts(no, has) == {"wifi"}


def test_one_not_governs_a_list_of_keywords():
    pairs = templates(
        ("f(tv=yes;spa=yes)", "it has a tv and spa"),
        ("f(tv=no;spa=no)", "it lacks a tv and spa"),
    )
    judge = PolarityJudge.of({"tv": ["tv"], "spa": ["spa"]}, pairs * 20)
    assert judge.doubts(*pairs[0]) == judge.doubts(*pairs[1]) == set()
    assert judge.doubts(parse_act("f(tv=no;spa=yes)"), pairs[1][1]) == {"spa"}


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    said = {
        "kind": "It is a {} inn.",
        "beds": "It sleeps you in {} beds.",
        "doors": "Count {} door.",
        "count": "There are {} buses left.",
        "line": "Bus {} leaves now.",
        "stars": "It is a {} star inn.",
    }
    rows = [(f"f({x}={n})", text.format(n)) for x, text in said.items() for n in (3, 4)]
    return trained(tmp_path_factory.mktemp("english"), rows)


@pytest.mark.parametrize(
    ("slot", "expected"),
    [
        *(
            (f"kind={x}", f"It is a {x} inn.")
            for x in ("Eurasian", "one-room", "180-bed", "useful")
        ),
        *((f"kind={x}", f"It is an {x} inn.") for x in ("heirloom", "18-bed", "80s", "Éire", "F1")),
        ("beds=1", "It sleeps you in 1 bed."),
        ("beds=21", "It sleeps you in 21 beds."),
        ("doors=2", "Count 2 doors."),
        ("count=one", "There is one bus left."),
        ("line=1", "Bus 1 leaves now."),
        ("stars=5", "It is a 5 star inn."),
    ],
)
def test_english_articles_and_plurals_follow_the_value(english, slot, expected):
    assert english.generate(f"f({slot})") == [expected]


def test_english_rules_stay_out_of_other_languages(tmp_path):
    rows = [(f"f(x={x})", f"Vamos a {x}.") for x in ("Lugo", "Vigo")]
    assert trained(tmp_path, rows).generate("f(x=Oviedo)") == ["Vamos a Oviedo."]
