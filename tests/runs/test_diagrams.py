"""``draw``: its figures against brute force, and its pages against their own edges."""

import json
from collections import Counter
from itertools import product
from pathlib import Path

import pytest

import jointnlg
from jointnlg import Context, JointNLGError
from jointnlg.agents.hierarchical import Experience
from jointnlg.runs.diagrams import diagrams
from jointnlg.runs.diagrams.hierarchy import type_shares
from jointnlg.runs.diagrams.realisers import likeliest_path, marginals

STRUCTURE = Path(__file__).parents[2] / "realisers/bn-structure.toml"


def parts_of(realiser, env="navigate", episodes=0, **more):
    return jointnlg.train(realiser, env=env, episodes=episodes, **more)._parts


def texts(figure):
    return [each.get_text() for each in figure.axes[0].texts]


@pytest.mark.parametrize("name", ["hmm", "bn", STRUCTURE], ids=["hmm", "bn", "structure"])
def test_the_probabilities_are_sums_over_all_wordings(name):
    realiser = parts_of(name).realiser
    parts, sums = realiser.grammar.types["direction"].constituents, Counter()
    for wording in product(*(part.variants for part in parts)):
        probability = realiser.probability("direction", wording, Context("high"))
        sums.update({(p.name, v): probability for p, v in zip(parts, wording, strict=True)})
    found = marginals(realiser, "direction", "high")
    assert {(p, v): x for p in found for v, x in found[p].items()} == pytest.approx(sums)


def test_the_marked_path_is_the_likeliest_grammatical_wording():
    realiser = parts_of("hmm").realiser
    for name in ("direction", "straight"):
        wordings = realiser.grammar.types[name].wordings()
        best = max((realiser.probability(name, each, Context(None)), each) for each in wordings)
        assert likeliest_path(realiser, name) == (pytest.approx(best[0]), best[1])


def test_a_share_on_an_arrow_counts_tries_over_all_states():
    met = Experience(3, Counter({"type:path": 3, "detail:none": 50, "type:stop": 1}))
    assert type_shares(met) == {"path": 0.75, "stop": 0.25}


def test_the_pages_show_the_runs_own_tables_and_nothing_is_cut_off():
    agent = {"sees": {"root": ["spare"]}}
    hunt = parts_of("hmm", "treasure-hunt", 2, agent=agent)
    found, network = diagrams(hunt), parts_of(STRUCTURE)
    pages = [found["hierarchy"](), found["trellis-path"](), diagrams(network)["network-path"]()]
    assert {*hunt.agent.learners, "and spare"} <= {*texts(pages[0])}
    for page, parts in zip(pages[1:], (hunt, network), strict=True):
        verb, share = Counter(marginals(parts.realiser, "path", "high")["verb"]).most_common(1)[0]
        assert texts(page)[texts(page).index(verb) + 1] == f"{share:.2f}"
    for page in pages:
        boxes = [each.get_window_extent() for each in page.axes[0].texts]
        assert all(page.bbox.contains(*b.min) and page.bbox.contains(*b.max) for b in boxes)
        assert not [one for one in boxes if one.padded(-1).count_overlaps(boxes) > 1]


def test_draw_writes_a_file_for_each_type(cli, run_folder, tmp_path, grammar):
    status, out, _ = cli("draw", run_folder, "--out", tmp_path / "a", "--formats", "SVG", "--json")
    names = ["hierarchy.svg", *(f"trellis-{name}.svg" for name in grammar.types)]
    assert (status, json.loads(out)["files"]) == (0, names)
    assert all(b"<svg" in (tmp_path / "a" / name).read_bytes() for name in names)
    assert "Did you mean 'pdf'" in cli("draw", run_folder, "--formats", "pfd")[2]


def test_a_run_with_no_tables_has_nothing_to_draw(tmp_path):
    class Own:
        def score(self, text, context):
            return 0.0

        def act(self, observation, info):
            return info["legal"][0]

    run = jointnlg.train(Own(), agent=Own(), episodes=0)
    with pytest.raises(JointNLGError, match="nothing to draw"):
        run.draw(tmp_path / "out")
    assert not (tmp_path / "out").exists()
