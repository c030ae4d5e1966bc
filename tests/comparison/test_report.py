"""The report's page and figures, from made-up trials."""

import html
import re

import numpy as np
import pytest
from made_up_trials import PAPERS, followers, made_up, planned

from jointnlg.comparison import report
from jointnlg.comparison.analysis import analyse
from jointnlg.comparison.figures import draw_learning, draw_tradeoff
from jointnlg.core.rules import rules

BOTH = planned()
FACTS = {"failures": [], "test_episodes": 500, "rules": rules(), "libraries": {}, "preset": None}
FACTS |= {"corpus": {"name": "R2R", "checksum": "0"}, "other_rules": []}
FLAT = [[0, -150], [200, -30], [300, -12], [400, -12]]


def scored_apart(conditions):
    """The paper's figures as the strangers', with flat ends to the curves."""
    changes = {}
    for each in conditions:
        own = PAPERS.get(each.name, {})
        changes[each.name] = own | {
            "strangers": followers(own.get("reward", -100), cost=12.0),
            "familiar": followers(207.0),
            "reward": 93.0,
            "progress": FLAT,
        }
    return changes


@pytest.fixture
def page(tmp_path):
    def written(conditions=BOTH, changes=None, seeds=10):
        entries, trials = made_up(conditions, changes or scored_apart(conditions), seeds=seeds)
        results = analyse(entries, trials) | FACTS | {"seeds": seeds}
        report.write_report(tmp_path, results, entries, trials)
        return (tmp_path / "report.html").read_text()

    return written


def words(page):
    """Return what a reader sees, but for the listing of the settings."""
    shown = re.sub("<style>.*?</style>|<summary>All settings.*", "", page, flags=re.S)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", shown)).split())


def test_the_first_screen_says_what_was_compared_found_and_settled_and_how_sure(page):
    top = words(page().partition("<figure")[0])
    for part in (
        "simulated strangers",
        "together ( joint ) or apart ( isolated )",
        "better than isolated learning? bn: No hmm: Yes",
        "Had training settled? bn: Yes hmm: Yes",
        "8 claims: 8 reproduced.",
        "trained 10 times, and a yes or a no has 95% confidence",
    ):
        assert part in top
    assert len(top.split()) < 170


def test_without_controls_it_never_tells_of_a_controls_outcome(page):
    text = words(page([each for each in BOTH if not each.control]))
    assert "hmm: Not checked. Joint earns -11.6 and greedy -12.3." in text
    assert "The control that could overturn this was not run." in text
    assert "It depends." not in text
    assert "Does the paper's reward teach anything?" not in text


def test_a_gap_is_tested_once(page):
    text = words(page())
    assert text.count("Joint earns -11.5 and greedy -12.3.") == 1
    assert not re.search(r"\bp [=<(]|t-test", text)


def test_the_terms_explain_a_negative_reward_and_unaided_above_success(page):
    text = words(page())
    assert (
        "Earnings less costs, so it can be negative. Each leg of the route earns up to 100" in text
    )
    assert "can do better unaided" in text


def test_strangers_come_first_with_the_others_beside_them(page):
    text = words(page())
    assert "Guide Success Turns Reward Reward, familiar Reward, all bn joint" in text
    assert re.search(r"bn joint 10 seeds 0.500 .{,40} -11.5 .{,20}207.0 .{,20}93.0", text)


@pytest.mark.parametrize("seeds", [1, 10])
def test_nothing_empty_is_shown(page, seeds):
    conditions = planned(realisers=["hmm"])
    lacking = {each.name: {"unsaid": None, "auc_wording": None} for each in conditions}
    written = page(conditions, lacking, seeds)
    assert "5 not tested" in written
    assert not re.search(r"<t[dh][^>]*>-?</t[dh]>|<tbody>\s*</tbody>|<dd></dd>", written)
    assert not re.search(r"\b(nan|None|BN|Unsaid|familiar|settled)\b", words(written))


def test_no_code_name_or_jargon_is_left(page):
    text = words(page())
    jargon = ["TOST", "Holm", "Range", "these seeds", "(2.83", "saturated"]
    assert not [x for x in (*jargon, *(c.mode for c in BOTH if c.control)) if x in text]


def test_every_figure_has_a_caption(page):
    captions = re.findall(r"<figure>.*?<figcaption>(.*?)</figcaption>", page(), re.S)
    assert ["same worlds" in each for each in captions] == [True, False]
    assert "Further left is better" in captions[1]


def test_no_two_guides_share_a_line_of_the_trade_off_even_if_their_scores_are_equal():
    rows = analyse(*made_up(BOTH, {}, noise=0))["conditions"]
    for axes in draw_tradeoff(rows).axes:
        heights = [line.get_ydata()[0] for line in axes.lines if line.get_marker() == "o"]
        assert heights == list(range(len(rows)))


def test_the_main_figure_has_a_panel_for_each_realiser_and_one_of_the_paired_gap():
    """The seeds differ by 100, and the gaps are 1 and 3. Student's t for two seeds is 12.706."""
    rewards = {"joint": (1, 103), "isolated": (0, 100), "greedy": (-9, 91)}
    trials = {
        f"{label} {mode}": {seed: {"progress": [[0, x], [9, x]]} for seed, x in enumerate(own)}
        for label in ("bn", "hmm")
        for mode, own in rewards.items()
    }
    bn, hmm, gap = draw_learning(["bn", "hmm"], trials).axes
    assert (bn.get_title(), hmm.get_title()) == ("bn", "hmm")
    assert {x.get_label(): x.get_ydata()[0] for x in bn.lines} == {
        "joint": 52,
        "isolated": 50,
        "greedy": 41,
    }
    assert np.ptp(bn.collections[0].get_paths()[0].vertices[:, 1]) < 20  # and not 1,296
    ends = gap.collections[0].get_paths()[0].vertices[:, 1]
    assert (ends.min(), ends.max()) == pytest.approx((2 - 12.706, 2 + 12.706), abs=0.001)
    assert draw_learning(["bn"], {"bn joint": {0: {"curve": []}}}) is None
