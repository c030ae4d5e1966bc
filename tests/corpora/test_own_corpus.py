import json
from pathlib import Path

import pytest

import jointnlg
from jointnlg import JointNLGError
from jointnlg.acts.syntax import parse_act
from jointnlg.core import limits
from jointnlg.corpora.loading import load_tables
from jointnlg.corpora.tables import builtin_tables
from jointnlg.dialogue.settings import env_settings
from jointnlg.language.extending import load_grammar
from jointnlg.realisers.fitting import fit_realiser, realiser_settings

WORDS = Path(__file__).parents[2] / "examples/words.toml"
ROWS = [("pivot left", "help"), ("go to the chair", "perform"), ("don't panic", "")] * 30
CLEAN = "text,speaker,reaction\n" + "".join(f"{t},s{n % 10},{r}\n" for n, (t, r) in enumerate(ROWS))


def saved(tmp_path, content, name="my.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-16"),
        "Our study\n\n" + CLEAN.replace("text,speaker", "Text, SPEAKER").replace("help", "Help"),
        CLEAN.replace("pivot left", "Pivot  LEFT!").replace("'", "\u2019").encode("cp1252"),
        CLEAN.replace("go to the chair", "\u201cGo to the chair.\u201d"),
    ],
    ids=range(4),
)
def test_a_corpus_is_the_same_however_it_was_typed(tmp_path, content):
    clean = load_tables(saved(tmp_path, CLEAN)).to_json()
    assert load_tables(saved(tmp_path, content)).to_json() == clean


def test_stats_accounts_for_every_row_and_says_what_was_borrowed(tmp_path, cli):
    stats = json.loads(cli("corpus", "stats", saved(tmp_path, CLEAN), "--json")[1])
    assert (stats["instructions"], stats["outside"], stats["not_commands"]) == (60, 30, 30)
    assert stats["commonest_outside"] == [{"text": "don't panic", "count": 30}]
    assert stats["notes"][1:2] == [
        "my.csv has no orientation, path, straight, stop instruction to fit on, "
        "so the built-in tables are used for that."
    ]


def stats_of(cli, tmp_path, content, name="my.txt"):
    stats = json.loads(cli("corpus", "stats", saved(tmp_path, content, name), "--json")[1])
    return stats | {"by_type": {k: v["instructions"] for k, v in stats["by_type"].items()}}


@pytest.mark.parametrize(
    "mark", ["{}. ", "{}.", " {})\t", "({}) ", "{} - ", "Step {}: ", "{}\t", "{} ", "- ", "\u2022 "]
)
def test_a_list_is_read_as_without_its_marks(tmp_path, mark):
    lines = ["Pivot left.", "Move forward 2.5 feet.", "Go to the chair."] * 4
    marked = "\n".join(mark.format(n) + line for n, line in enumerate(lines, 1))
    clean = load_tables(saved(tmp_path, "\n".join(lines), "my.txt")).to_json()
    assert load_tables(saved(tmp_path, marked, "my.txt")).to_json() == clean


def test_what_is_no_command_is_left_out_and_named(tmp_path, cli):
    others = "7\nHello there\nThat's right!\n---\nTake a photo of the door\n"
    stats = stats_of(cli, tmp_path, others + "Pivot left\n3 steps forward\nSashay past it")
    assert (stats["instructions"], stats["not_commands"], stats["outside"]) == (3, 5, 7)
    assert (stats["speakers"], stats["held_out"]["speakers"]) == (0, 0)
    assert any("such as '7'" in note for note in stats["notes"])
    assert stats_of(cli, tmp_path, others)["instructions"] == 0
    with pytest.raises(JointNLGError, match="holds no movement command"):
        load_tables(tmp_path / "my.txt")
    labelled = stats_of(cli, tmp_path, "text,type,speaker\nBeeline!,straight,ann", "my.csv")
    assert (labelled["by_type"]["straight"], labelled["speakers"]) == (1, 1)


@pytest.mark.parametrize(
    ("line", "coverage"),
    [
        ("Pivot left and move forward 2.5 feet", 1),
        ("Pivot left; then move forward 2.5 feet. Good luck!", 1),
        ("Go ahead and pivot left, walk like a crab", 0.5),
        ("Pivot left and then walk like a crab", 0.5),
    ],
)
def test_each_command_of_a_line_counts(tmp_path, cli, line, coverage):
    stats = stats_of(cli, tmp_path, line)
    assert (stats["instructions"], stats["coverage"]) == (2, coverage)
    assert stats["by_type"]["direction"] == stats["by_type"]["straight"] == 1


def test_a_reaction_to_two_commands_counts_once(tmp_path):
    rows = "text,reaction\nPivot left. Pivot right.,help\nPivot left. Go nuts.,help"
    tables = load_tables(saved(tmp_path, rows))
    counts = tables.pooled(tables.speakers)
    assert (counts.lines.total(), counts.wordings.total(), counts.reactions.total()) == (4, 3, 1)


def test_columns_that_are_nearly_right_are_named(tmp_path, cli):
    table = "Participant_No,text,reacton,Date,Types\n1,pivot left,help,May,path"
    assert stats_of(cli, tmp_path, table, "my.csv")["notes"][:4] == [
        "my.csv: the column 'Participant_No' is not used. To use it, call it 'speaker'.",
        "my.csv: the column 'reacton' is not used. To use it, call it 'reaction'.",
        "my.csv: the column 'Types' is not used. To use it, call it 'type'.",
        "my.csv names no speakers, so it is split by row, and no figure is for unseen speakers.",
    ]


def test_plain_lines_are_split_by_row_and_take_the_built_in_follower(tmp_path, caplog):
    tables = load_tables(saved(tmp_path, "Pivot left, please.\n" * 60, "my.txt"))
    assert "split by row" in caplog.text
    assert "the built-in follower is used" in caplog.text
    assert tables.fitting_counts().reactions == builtin_tables("scout").fitting_counts().reactions
    assert 10 <= tables.pooled(tables.held_out).lines.total() <= 30


def test_the_models_follow_the_corpus_and_its_marked_needs(tmp_path, grammar):
    rows = "pivot left,high\nturn left ninety degrees,low\n" * 150
    tables = load_tables(saved(tmp_path, "text,need\n" + rows), grammar)
    realiser = fit_realiser(realiser_settings("bn"), tables, grammar)
    high, low = (
        realiser.next_distribution("direction", (), jointnlg.Context(n)) for n in ("high", "low")
    )
    assert high["pivot"] > 0.9 < low["turn"]


def test_an_unknown_label_is_refused_at_its_line(tmp_path):
    with pytest.raises(
        JointNLGError, match=r"line 2: unknown reaction 'hlep'\. Did you mean 'help'"
    ):
        load_tables(saved(tmp_path, CLEAN.replace("help", "hlep")))


def test_sail_is_a_corpus(sail, run_folder):
    corpus = sail / "data/SingleSentence.xml"
    assert sum(each.lines.total() for each in load_tables(corpus).speakers.values()) >= 1800
    assert jointnlg.load(run_folder).naturalness(100, corpus=corpus).ratio > 1


def test_own_words_are_parsed_fitted_spoken_and_kept_with_the_run(tmp_path, cli):
    corpus = saved(tmp_path, "stroll forward all the way\nstroll forward two steps\n" * 90, "c.txt")
    stats = (
        cli("corpus", "stats", corpus, *flag, "--json")[1] for flag in ([], ["--words", WORDS])
    )
    assert [json.loads(each)["coverage"] for each in stats] == [0, 1]
    jointnlg.train("hmm", corpus=corpus, words=WORDS, episodes=20, out=tmp_path / "run")
    run = jointnlg.load(tmp_path / "run")
    assert "troll forward" in "".join(run.demo(seed) for seed in range(10))
    assert run.evaluate(30).success > 0.5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[variants]\namble = 'wlak'", "Did you mean 'walk'"),
        ("[variants]\n'to port' = 'on your {side}'", "must have the same"),
        ("[variants]\nturn = 'walk'", "must be new"),
        ("[variants]\n'a|b' = 'walk'", "plain words"),
        ("[variants]\n'go forward' = 'walk'", "can be read in another way"),
        ("[assumed]\n'fly home' = 0.1", "not one instruction"),
        ("[nouns]\nanimal = ['cat']", "'doorway'"),
    ],
)
def test_faulty_words_are_refused(tmp_path, content, message):
    with pytest.raises(JointNLGError, match=message):
        load_grammar(saved(tmp_path, content, "w.toml"))


def test_what_is_beyond_a_limit_is_refused(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    laughs = '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY a "aa">]><examples>&a;</examples>'
    for attempt, message in [
        (lambda: load_tables(tmp_path / "huge.csv"), "larger than 256 MB"),
        (lambda: load_tables(saved(tmp_path, "go " * 10**5, "a.txt")), "over 20000 characters"),
        (lambda: load_tables(saved(tmp_path, '{"a":' * 10**5)), "not valid JSON"),
        (lambda: load_tables(saved(tmp_path, laughs)), "entities"),
        (lambda: env_settings(saved(tmp_path, "a = " + "[" * 9999, "e.toml")), "nests more than"),
        (lambda: env_settings(saved(tmp_path, "map:\n" + "." * 501, "w")), "at most 500 cells"),
        (lambda: parse_act("f(" + "a=1;" * 1001 + ")"), "more than 1000 slots"),
    ]:
        with pytest.raises(JointNLGError, match=message):
            attempt()


def test_speakers_that_differ_in_letter_case_are_one(tmp_path):
    rows = [f"turn left,{name}{n}" for n in range(9) for name in ("walker", "WALKER", "Walker")]
    tables = load_tables(saved(tmp_path, "\n".join(["text,speaker", *rows])))
    assert [each.coverage()[0] for each in tables.speakers.values()] == [3] * 9
