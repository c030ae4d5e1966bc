"""Stored tables, the built-in ones, and what is fitted on them."""

import json

import pytest
from likelihoods import log_likelihood

from jointnlg import Context
from jointnlg.corpora.loading import load_tables
from jointnlg.corpora.tables import builtin_tables
from jointnlg.follower.reactions import fit_reactions
from jointnlg.realisers.custom import check_contract
from jointnlg.realisers.fitting import fit_realiser, realiser_settings
from jointnlg.realisers.sample import observed

ROWS = "pivot left\nwalk past the tuba\nstop by the gong\ngo to the chair\nfly home\n" * 31


def test_saved_tables_give_what_the_corpus_gives(cli, tmp_path, grammar):
    (tmp_path / "c.txt").write_text(ROWS)
    assert cli("corpus", "tables", tmp_path / "c.txt", "--out", tmp_path / "t.json")[0] == 0
    assert json.loads((tmp_path / "t.json").read_text())["version"] == 3
    saved, direct = (load_tables(tmp_path / name, grammar) for name in ("t.json", "c.txt"))
    assert saved.to_json() == direct.to_json()
    # Flying is no movement command.
    assert saved.pooled(saved.speakers).coverage() == (124, 1)


def test_tables_of_format_1_keep_their_wordings_and_marked_needs(tmp_path, grammar):
    bare, detailed = (
        "path|go|none|through|the|{doorway}|none",
        "path|walk|none|through|the|{doorway}|ahead",
    )
    others = builtin_tables("scout").fitting_counts().wordings
    body = {
        "speakers": {
            "a": {
                "wordings": {bare: 200, detailed: 200},
                "needs": {f"{bare}|high": 200, f"{detailed}|low": 200},
            }
        },
        "borrowed": {"wordings": {"|".join(k): n for k, n in others.items() if k[0] != "path"}},
    }
    stamp = {"format": "jointnlg.tables", "version": 1, "corpus": "mine", "checksum": "0"}
    (tmp_path / "old.json").write_text(json.dumps(stamp | body))
    tables = load_tables(tmp_path / "old.json", grammar)
    realiser = fit_realiser(realiser_settings("bn"), tables, grammar)
    high, low = (realiser.next_distribution("path", (), Context(n)) for n in ("high", "low"))
    assert high["go"] > 0.8 < low["walk"]


def test_a_game_log_with_stops_fits_the_follower(tmp_path, grammar):
    row = "You are in room 2.14,player {},help,stop,full,system\n"
    header = "text,speaker,reaction,type,specified,giver\n"
    (tmp_path / "log.csv").write_text(header + "".join(map(row.format, range(30))))
    tables, usual = load_tables(tmp_path / "log.csv", grammar), load_tables(None, grammar)
    assert tables.fitting_counts().wordings == usual.fitting_counts().wordings
    assert {key[0] for key in tables.fitting_counts().reactions} == {"destination"}
    assert max(fit_reactions(tables, tuple(grammar.types), ("type",)).prior) > 0.99


def test_scouts_few_stops_give_way_to_the_assumed_wording(grammar):
    realiser = fit_realiser(realiser_settings("hmm"), builtin_tables("scout"), grammar)
    assert realiser.next_distribution("stop", (), Context())["you are"] > 0.3


def test_a_type_with_no_data_keeps_its_assumed_wording_at_a_scale_of_0(grammar):
    sample = observed(builtin_tables("scout").fitting_counts(), grammar) | {"stop": {}}
    realiser = realiser_settings({"kind": "hmm", "assumed_wording": 0}).fit(sample, grammar)
    assert realiser.next_distribution("stop", (), Context())["you are"] > 0.3


@pytest.mark.parametrize("name", ["bn", "hmm"])
def test_a_realiser_fitted_on_r2r_keeps_the_contract_and_suits_unseen_buildings(grammar, name):
    r2r = builtin_tables("r2r")
    fitted, other = (
        fit_realiser(realiser_settings(name), tables, grammar)
        for tables in (r2r, builtin_tables("scout"))
    )
    check_contract(fitted, grammar, wordings=3)
    unseen = observed(r2r.pooled(r2r.held_out), grammar)
    assert log_likelihood(fitted, unseen) > log_likelihood(other, unseen) + 2


def test_naturalness_leaves_a_type_unscored_that_the_corpus_lacks(cli, tmp_path):
    (tmp_path / "said.txt").write_text(ROWS)
    r2r, scout = (
        json.loads(cli("naturalness", tmp_path / "said.txt", "--json", *flag)[1])
        for flag in ([], ["--corpus", "scout"])
    )
    assert (r2r["unscored_types"], scout["unscored_types"]) == ([], ["stop"])
    assert r2r["system_coverage"] == 0.8
    assert r2r["by_type"]["stop"]["ratio"] > 1
