from dataclasses import asdict

import jointnlg
from jointnlg.runs import directions

HALL = "map:\n^....\n.....\n..t.t\nlegend:\nt = table"


class Mumbler:
    """It never gives a detail, and so cannot tell two tables apart."""

    def __init__(self, env):
        self.names = env.vocabulary.actions

    def act(self, observation, info):
        vague = ("level:high", "detail:none", "say:none", "say:the")
        return next((a for a in info["legal"] if self.names[a] in vague), info["legal"][0])


def test_a_policy_that_stays_unclear_is_helped_out_step_by_step(tmp_path):
    (tmp_path / "hall").write_text(HALL)
    found = jointnlg.train("hmm", agent=Mumbler, episodes=0).instruct(
        tmp_path / "hall", "2,0 facing south", "4,2"
    )
    assert "left" in " ".join(found.instructions)
    assert found.steps[-1].cells[-1] == [4, 2]


def test_the_map_is_drawn_only_when_it_is_read(tmp_path, run_folder, monkeypatch):
    (tmp_path / "hall").write_text(HALL)
    drawn = []
    monkeypatch.setattr(directions, "draw_map", lambda *_, **__: drawn.append(1) or "a map")
    found = jointnlg.load(run_folder).instruct(tmp_path / "hall", "start", "4,2")
    assert not drawn
    assert (asdict(found)["map"], found.map, drawn) == ("a map", "a map", [1])


class Stopper(Mumbler):
    """It says where to stop, and no more, whenever that is allowed."""

    def act(self, observation, info):
        legal = {self.names[action]: action for action in info["legal"]}
        wanted = [legal[name] for name in ("level:high", "type:stop") if name in legal]
        return (wanted or info["legal"])[0]


def test_a_lone_stop_is_not_followed_by_the_same_news_again(tmp_path):
    (tmp_path / "flat").write_text("map:\nK.+.O\nlegend:\nK = room kitchen\nO = room office")
    run = jointnlg.train("hmm", agent=Stopper, episodes=0)
    (words,) = run.instruct(tmp_path / "flat", "kitchen", "office").instructions
    assert words.count("office") == 1
