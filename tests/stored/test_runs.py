"""What the releases stored still opens, and its files are left as they are.

Each ``*-1.zip`` was written by commit d144a07, and each ``*-2.zip`` by commit af1f6a7.
"""

import csv
import json
import tomllib
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import jointnlg
from jointnlg.core.weights import from_text
from jointnlg.corpora.loading import load_tables
from jointnlg.language.extending import load_grammar
from jointnlg.runs.folders import read_run
from jointnlg.runs.run import agent_of, settings_of

ENVS = Path(__file__).parents[2] / "envs"
FORMATS = pytest.mark.parametrize("version", [1, 2])


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    """Unpacks a sample into the working folder, and checks in the end that no file has changed."""
    monkeypatch.chdir(tmp_path)
    before = {}

    def run(name):
        with zipfile.ZipFile(Path(__file__).with_name(f"{name}.zip")) as file:
            file.extractall(tmp_path)
        before.update({path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()})

    yield run
    for path, content in before.items():
        assert path.name == "checkpoint.json" or path.read_bytes() == content


def stored(path):
    text = Path(path).read_text()
    return tomllib.loads(text) if path.endswith("toml") else json.loads(text)


def flat(table, prefix=""):
    for key, value in table.items():
        yield from (
            flat(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
        )


@FORMATS
def test_a_default_run_still_guides_and_says_that_the_rules_have_changed(unpack, version, caplog):
    unpack(f"runs-{version}")
    run = jointnlg.load("default")
    assert "trained under other rules" in caplog.text
    assert run.evaluate(150).success >= 0.85
    directions = run.instruct(ENVS / "institute.world", "foyer", "coffee machine")
    assert "coffee machine" in directions.instructions[-1]


@FORMATS
def test_a_run_keeps_its_settings_curve_and_own_words(unpack, version):
    unpack(f"runs-{version}")
    run = jointnlg.load("own")
    run.save("again")
    old, new = (dict(flat(stored(f"{each}/config.toml"))) for each in ("own", "again"))
    gone = {"version", "env.reward.per", "env.reward.unparsed_probability", "agent.critic"}
    if version == 2:
        terms = "turn_penalty contradiction_penalty leg_worth alarm_penalty warning_penalty kind"
        gone.add("agent.alpha_decay")
        gone |= {f"agent.{name}" for name in terms.split()}
    assert {key for key in old if old[key] != new.get(key)} <= gone
    assert new["agent.kind"] == {1: "hsmq", 2: "hierarchy"}[version]
    assert new["env.follower.compass"] == (version == 1)  # which format 1 did not store
    assert new["env.world.wings"] == new["env.world.foyers"] == 0  # which neither had
    assert Path("again/progress.csv").read_text() == Path("own/progress.csv").read_text()
    ours, from_file = run._parts.realiser.grammar, load_grammar("words.toml")
    assert (ours.variants, ours.nouns) == (from_file.variants, from_file.nouns)
    assert ours.assumed == from_file.assumed
    for kind, parts in ours.types.items():
        for part, wanted in zip(
            parts.constituents, from_file.types[kind].constituents, strict=True
        ):
            assert [*map(vars, part.variants.values())] == [*map(vars, wanted.variants.values())]
    assert "example.org" not in Path("again/corpus.json").read_text()


@FORMATS
def test_the_command_that_made_a_run_still_finds_it_finished(unpack, version):
    unpack(f"runs-{version}")
    run = jointnlg.train("hmm", corpus="corpus.csv", words="words.toml", out="own", resume=True)
    assert settings_of(run).follower.familiar == 0.2


@pytest.mark.parametrize(("version", "name"), [(1, "default"), (2, "tabular")])
def test_every_row_of_a_table_comes_over_by_name(unpack, version, name):
    unpack(f"runs-{version}")
    now = agent_of(jointnlg.load(name)).agent.stored().body["subtasks"]
    for subtask, old in stored(f"{name}/policy.json")["subtasks"].items():
        assert now[subtask] == old
    assert len(now["low"]["rows"]) > 5


def test_a_critics_tables_come_over_by_name_and_what_is_new_is_untrained(unpack):
    unpack("runs-2")
    agent = agent_of(jointnlg.load("critic")).agent
    old = stored("critic/policy.json")["subtasks"]["navigation"]["decisions"]["level"]
    now = agent.stored().body["subtasks"]["navigation"]["decisions"]["level"]
    assert (now["rows"], now["features"]) == (old["rows"], old["features"])
    before, after = (
        from_text(table["numbers"], (3, len(old["rows"]), effects, len(old["features"])))
        for table, effects in ((old, 4), (now, 3))
    )
    words, unclear, slip, rest = before.swapaxes(0, 2)
    assert slip.any()
    assert after.swapaxes(0, 2) == pytest.approx(np.array([words, unclear + slip, rest]))
    assert agent.experience("stop").rows == 0 < agent.experience("path").rows


def test_a_network_comes_over_by_name(unpack):
    safetensors = pytest.importorskip("safetensors.numpy")
    unpack("version-1")
    env, agent = agent_of(jointnlg.load("neural"))
    old = safetensors.load_file("neural/policy.safetensors")["action_net.weight"]
    rows = dict(zip(stored("neural/policy.json")["actions"], old, strict=True))
    for name, row in zip(env.vocabulary.actions, agent.arrays["action_net.weight"], strict=True):
        assert np.array_equal(row, rows.get(name, 0 * row))


@FORMATS
@pytest.mark.parametrize("name", ["run", "hunt", "neural"])
def test_each_kind_of_run_plays_and_can_be_saved_anew(unpack, version, name, plain_curves):
    unpack(f"version-{version}")
    run = jointnlg.load(name)
    run.save("again")
    assert jointnlg.load("again").demo() == run.demo()
    if name == "run":
        assert "desk" in run.instruct("my.world", "start", "desk").instructions[-1]


@pytest.mark.parametrize(
    ("sample", "name"),
    [("interrupted-1", "hierarchy"), ("interrupted-1", "ppo"), ("version-2", "unfinished")],
)
def test_a_checkpoint_resumes_and_names_both_rules(unpack, sample, name, plain_curves):
    unpack(sample)
    checkpoint = stored(f"{name}/checkpoint.json")
    jointnlg.train(out=name, resume=True)
    with Path(name, "progress.csv").open() as file:
        history = [[float(cell) for cell in row[1:]] for row in list(csv.reader(file))[1:]]
    assert len(history) == checkpoint["settings"]["agent"]["episodes"]
    assert history[: len(checkpoint["history"])] == checkpoint["history"]
    assert len(read_run(Path(name)).rules) == 2


@FORMATS
def test_tables_hold_what_they_held(unpack, version):
    unpack(f"version-{version}")
    tables = load_tables("tables.json")
    said = Counter(key[1] for key in tables.pooled(tables.speakers).wordings.elements())
    assert said == {"turn": 30}  # "stroll" is no built-in word
    assert (len(tables.speakers), len(tables.held_out)) == (30, 11)
    assert tables.fitting_counts().wordings.total() == stored("expected.json")["tables"]
    assert "stroll" in load_grammar("words.toml").variants["straight"]["verb"]
