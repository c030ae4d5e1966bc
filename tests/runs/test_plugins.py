import json
import math
import sys
from pathlib import Path

import gymnasium as gym
import pytest

import jointnlg
from jointnlg import JointNLGError
from jointnlg.language.speaking import example
from jointnlg.realisers.custom import ScoredRealiser

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.usefixtures("plain_curves")
FILES = {
    "--realiser": "realisers/own.toml",
    "--agent": "agents/own.toml",
    "--env": "envs/own-follower.toml",
}


class Terse:
    def __init__(self, cost=1.0):
        self.cost = cost

    def score(self, text, context):
        return -self.cost * len(text.split())


class First:
    def __init__(self, env):
        pass

    def act(self, observation, info):
        return info["legal"][0]


class Forgetful(First):
    def learn(self, reward, observation, info):
        pass


@pytest.mark.parametrize("flag", FILES)
def test_a_run_imports_its_module_only_when_asked(flag, cli, tmp_path, monkeypatch):
    others = [] if flag == "--realiser" else ["--realiser", "hmm"]
    arguments = flag, ROOT / FILES[flag], *others, "--episodes", 10, "--out", tmp_path / "run"
    trained = jointnlg.train(
        **{a[2:]: b for a, b in zip(arguments[::2], arguments[1::2], strict=True)}
    )
    monkeypatch.delitem(sys.modules, "own_parts")
    status, _, err = cli("evaluate", tmp_path / "run")
    assert (status, "own_parts" in sys.modules) == (2, False)
    assert "add --allow-import" in err
    _, out, _ = cli("evaluate", tmp_path / "run", "--episodes", 8, "--allow-import", "--json")
    assert json.loads(out)["reward"] == trained.evaluate(8).reward


def test_with_every_ending_a_scorer_is_normalised_exactly(grammar):
    kind, context = grammar.types["straight"], jointnlg.Context("low")
    weights = {w: math.exp(Terse().score(example(w), context)) for w in kind.wordings()}
    realiser = ScoredRealiser(Terse(), grammar, endings=10**6)
    for wording in list(weights)[::37]:
        expected = weights[wording] / sum(weights.values())
        assert realiser.probability("straight", wording, context) == pytest.approx(
            expected, rel=1e-5
        )


def test_an_instance_steers_the_wording_and_must_be_given_again(tmp_path):
    terse = jointnlg.train(Terse(3), episodes=0, out=tmp_path / "run").evaluate(20)
    assert (
        terse.words_per_instruction
        < jointnlg.train(Terse(0), episodes=0).evaluate(20).words_per_instruction - 2
    )
    with pytest.raises(JointNLGError, match="its name cannot remake"):
        jointnlg.load(tmp_path / "run", allow_import=True)
    assert jointnlg.load(tmp_path / "run", plugins={"realiser": Terse(3)}).evaluate(20) == terse


def test_a_scorer_and_other_agents_join_a_comparison(tmp_path, monkeypatch):
    monkeypatch.setattr("jointnlg.evaluation.kl.SPLITS", 4)
    ppo = {"kind": "ppo", "envs": 2, "steps": 64, "batch": 64}
    tiny = {"seeds": 1, "episodes": 2, "test_episodes": 50, "controls": False}
    tiny["env"] = {"map": "map:\n>..\n##*"}
    results = jointnlg.compare([Terse], agent=[First, ppo], out=tmp_path, jobs=1, **tiny)
    found = {(row["realiser"], row["mode"]) for row in results["conditions"]}
    assert {("Terse", "joint"), ("Terse", "First"), ("Terse", "ppo")} <= found
    assert not results["failures"]


def test_a_followers_own_reactions_move_the_game():
    class Spinner:
        def react(self, hearing):
            return "undesired", "R" if hearing.words == "turn left" else "dance"

    env = gym.make(
        "jointnlg/FreeText-v1", realiser="hmm", settings={"follower": {"custom": Spinner}}
    )
    env.reset(seed=0)
    assert env.step("Turn left.")[4]["reaction"] == "undesired"
    assert env.dialogue.game.pose.heading == (env.dialogue.game.task.start.heading + 1) % 4
    with pytest.raises(JointNLGError, match=r"Spinner\.react returned"):
        env.step("Turn right.")


@pytest.mark.parametrize(
    ("score", "message"),
    [
        (lambda: math.nan, "Return a log probability"),
        (lambda: None, "as None"),
        (iter(range(9)).__next__, "two scores"),
    ],
)
def test_the_check_catches_a_faulty_scorer(score, message):
    class Faulty:
        def score(self, text, context):
            return score()

    with pytest.raises(JointNLGError, match=message):
        jointnlg.check_realiser(Faulty())
    jointnlg.check_realiser(Terse())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"realiser": "no_such_module:Thing"}, "cannot import no_such_module:Thing"),
        ({"realiser": object}, "is no realiser"),
        ({"realiser": {"factory": Terse, "options": {"price": 1}}}, "unexpected keyword"),
        ({"agent": Forgetful}, "would be lost"),
        ({"agent": Terse}, "is no agent"),
        ({"agent": First, "mode": "isolated"}, "are for hierarchy and hsmq"),
    ],
)
def test_a_faulty_plug_in_is_named_before_training(tmp_path, arguments, message):
    with pytest.raises(JointNLGError, match=message):
        jointnlg.train(**({"realiser": "hmm"} | arguments), out=tmp_path / "run")
    assert not list(tmp_path.glob("run/*"))


def test_modules_of_one_name_in_two_folders_stay_apart(tmp_path):
    words = []
    for cost in (3, 0):
        (folder := tmp_path / str(cost)).mkdir()
        code = f"class R:\n  def score(self, text, context): return -{cost}.0 * len(text.split())"
        (folder / "namesake.py").write_text(code)
        (folder / "r.toml").write_text("factory = 'namesake:R'")
        words.append(
            jointnlg.train(folder / "r.toml", episodes=0).evaluate(10).words_per_instruction
        )
    assert words[0] < words[1] - 2
