import json
import sqlite3
import tomllib
from collections import Counter
from random import Random

import pytest
from sklearn.linear_model import LinearRegression

from jointnlg import JointNLGError
from jointnlg.studies.exports import export
from jointnlg.studies.findings import paradise
from jointnlg.studies.log import Log
from jointnlg.studies.records import Records, read_records

ACTS = [f"f(a={n})" for n in range(12)]
MARKS = {"informativeness": [1, 1], "naturalness": [1, 1], "preferred": 0}


def test_the_regression_recovers_known_weights():
    rng, games = Random(0), []
    for _ in range(300):
        success, brevity = rng.choice((0.2, 1, 1)), rng.random()
        answer = 1 + 4 * (0.1 + 0.2 * success + 0.6 * brevity + rng.gauss(0, 0.03))
        answers = dict.fromkeys(("clear", "natural", "satisfied"), answer)
        games.append({"graded_success": success, "brevity": brevity, **answers})
    found, inputs = (
        paradise(games, []),
        [[game["graded_success"], game["brevity"]] for game in games],
    )
    assert found["success_weight"] == pytest.approx(0.25, abs=0.02)
    assert found["coefficients"]["brevity"]["low"] < 0.6 < found["coefficients"]["brevity"]["high"]
    answers = [game["clear"] for game in games]
    assert found["df"] == 297
    weight = found["coefficients"]["brevity"]  # whose interval is 1.968 standard errors each way
    assert found["t"]["brevity"] == pytest.approx(
        1.968 * weight["mean"] / (weight["high"] - weight["mean"]), rel=1e-3
    )
    assert found["r_squared"] == pytest.approx(
        LinearRegression().fit(inputs, answers).score(inputs, answers)
    )
    for few in (games[:19], [game | {"graded_success": 1} for game in games]):
        assert paradise(few, notes := []) is None
        assert notes[0].startswith("Too little data")


def test_pairs_are_blind_balanced_shuffled_and_never_identical(make_ratings, tmp_path):
    ratings = make_ratings(
        {name: {act: ["Same.", name * 2, "kid -s"] for act in ACTS} for name in "xyz"}, 30
    )
    page, token = ratings.start(None, True)
    while page["phase"] == "rating":
        assert page.keys() == {
            "phase",
            "id",
            "person",
            "number",
            "left",
            "act",
            "meaning",
            "sentences",
        }
        page = ratings.answer(token, page["number"], MARKS)
    rows = read_records(tmp_path, True).ratings
    assert all(row["first_text"] == 2 * row["first"] != row["second_text"] for row in rows)
    assert set(Counter(frozenset((row["first"], row["second"])) for row in rows).values()) == {10}
    assert len({(row["first"], row["second"]) for row in rows}) > 3
    assert [row["act"] for row in rows] != sorted(row["act"] for row in rows)


@pytest.mark.parametrize("tokenised", [False, True])
def test_a_pair_is_rated_once_as_tokens_or_as_text_and_under_any_spelling(make_ratings, tokenised):
    rows = {"x": {"f(a=1;b=2)": ["two room -s ."]}, "y": {"f(b=2, a=1)": ["it s big ."]}}
    ratings = make_ratings(rows, 5, tokenised)
    ratings.answer(token := ratings.start(None, True)[1], 0, MARKS)
    again = make_ratings(dict(reversed(rows.items())), 5, not tokenised)
    page = again.start(token, True)[0]
    assert (page["phase"], page["more"]) == ("thanks", False)
    assert again.start(None, True)[0]["left"] == 1


def test_the_tests_of_the_ratings_worked_by_hand(make_ratings, tmp_path, cli):
    ratings = make_ratings({name: {act: [name] for act in ACTS} for name in ("good", "poor")}, 10)
    page, token = ratings.start(None, True)
    for number in range(10):
        scores = {"good": 3 - number % 2, "poor": 2 - number % 2}
        marks = [scores[text] for text in page["sentences"]]
        choice = page["sentences"].index("good" if number else "poor")
        page = ratings.answer(
            token, number, {"informativeness": marks, "naturalness": [2, 2], "preferred": choice}
        )
    found = json.loads(cli("logs", "report", tmp_path, "--scripted", "--json")[1])
    _, poor = found["quality"]
    # A difference of 1 with a variance of 5/18 on each side: t = 4.243, with 18 degrees of freedom.
    assert (poor["informativeness"], poor["naturalness_p"]) == (1.5, 1)
    assert poor["informativeness_p"] == pytest.approx(0.00049, abs=1e-5)
    assert poor["informativeness_t"] == pytest.approx(-4.243, abs=1e-3)
    assert (poor["informativeness_df"], poor["naturalness_t"], found["raters"]) == (18, None, 1)
    (pair,) = found["preferences"]
    assert (pair["preferred"], pair["p"]) == (0.9, pytest.approx(2 * 11 / 1024))
    text = cli("logs", "report", tmp_path, "--scripted")[1]
    for part in ("90.0% (p = 0.0215)", "1.50 (t(18) = -4.24, p = 0.0005)", "Raters: 1."):
        assert part in text


def test_accents_are_exported_behind_a_byte_order_mark(make_ratings, tmp_path, cli):
    ratings = make_ratings({"x": {"f()": ["Caf\u00e9"]}, "y": {"f()": ["Bar"]}}, 1)
    ratings.answer(ratings.start(None, True)[1], 0, MARKS)
    cli("logs", "export", tmp_path, "--out", tmp_path / "out", "--scripted")
    table = (tmp_path / "out/ratings.csv").read_bytes()
    assert table.startswith(b"\xef\xbb\xbfpair,")
    assert b",Caf\xc3\xa9," in table


def test_the_refit_recovers_how_much_a_follower_doubts_and_recalls(tmp_path):
    """Help is asked at 10% of clear words and 50% of unclear ones. Doubt is 0.25, recall 0.6."""
    keys = [["straight", specified, "short", "first"] for specified in ("full", "under")]
    usual = {"player": 0, "system": "a", "game": 1, "turn": 1, "text": "walk forward two steps"}
    usual |= {"type": "straight", "need": "low", "features": keys, "span": 2, "rules": "x"}
    usual |= {"place_in_turn": "first"}
    said = [
        usual
        | {"player": n // 50, "readings": readings, "bare": bare, "beyond_span": beyond}
        | {"observed": "help" if n % 50 < asking else "perform", "predicted": [0.25] * 4}
        for readings, bare, beyond, asking, count in (
            (1, False, False, 5, 5000),
            (2, False, False, 25, 500),
            (1, True, False, 10, 100),  # 0.75 x 10% + 0.25 x 50%
            (1, False, True, 23, 200),  # 40% + 0.6 x 10%
        )
        for n in range(count)
    ]
    files, notes = export(
        Records("scripts", 0, {}, [{"player": 0, "rules": "x"}], said, []), tmp_path
    )
    assert files == ["corpus.csv", "games.csv", "env.toml"]
    fitted = tomllib.loads((tmp_path / "env.toml").read_text())["follower"]
    assert fitted == pytest.approx(
        {"slip_scale": 1, "span": 2, "doubt": 0.25, "recall": 0.6}, abs=0.02
    )
    assert "log loss is 1.386 before the refit and 0.3" in notes[-1]


def test_a_log_that_cannot_be_read_is_named(log, tmp_path):
    sqlite3.connect(log.path).execute("PRAGMA user_version = 4")
    with pytest.raises(JointNLGError, match="format version 4"):
        Log(tmp_path)
    (tmp_path / "other").mkdir()
    (tmp_path / "other/log.sqlite").write_text(
        "not a database, but long enough to be looked at" * 9
    )
    with pytest.raises(JointNLGError, match="cannot use"):
        Log(tmp_path / "other")
