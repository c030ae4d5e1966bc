"""A user's words, added to the grammar."""

from pathlib import Path

import pytest
import tomli_w

from jointnlg import JointNLGError
from jointnlg.language.extending import load_grammar
from jointnlg.language.grammar import builtin_grammar
from jointnlg.language.parsing import Parser


@pytest.fixture
def extended(tmp_path):
    def load(variants, **more):
        (tmp_path / "w.toml").write_text(tomli_w.dumps({"variants": variants, **more}))
        return load_grammar(tmp_path / "w.toml")

    return load


def lists(grammar):
    return {(k.name, p.name): p.variants for k in grammar.types.values() for p in k.constituents}


@pytest.mark.parametrize("old", ["drive", "forward", "towards", "keep walking", "wait", "the last"])
def test_a_new_variant_comes_last_and_is_true_where_the_old_one_is(extended, old):
    usual = lists(builtin_grammar())
    for place, variants in lists(extended({"zig": old, "zag": "zig"})).items():
        assert [*variants] == [*usual[place], *(["zig", "zag"] if old in usual[place] else [])]
        if like := usual[place].get(old):
            new = variants["zag"]
            assert (new.gives, new.after, new.true_if) == (like.gives, like.after, like.true_if)


def test_words_that_are_built_in_get_the_users_meaning_as_well(caplog):
    parser = Parser(load_grammar(Path(__file__).parents[2] / "examples/words.toml"))
    (own,), (built_in,) = map(parser.parse, ("go forward all the way", "go all the way to the lab"))
    assert "end" in parser.grammar.types[own.type].tags(own.wording)
    assert (own.type, built_in.type, caplog.messages) == ("straight", "destination", [])


def test_words_that_clash_with_built_in_ones_are_left_out_where_they_clash(extended, caplog):
    words = {"variants": {"climb": "enter"}}
    clash = {"variants": {"go over": "go"}}
    assert "flight" in lists(extended(**words))["path", "verb"]["climb"].gives
    assert "'climb' is built in" in caplog.text
    found = lists(extended(**clash))
    assert ("go over" in found["destination", "verb"], "go over" in found["path", "verb"]) == (
        False,
        True,
    )
    assert "is left out of the type destination" in caplog.text


def test_an_ambiguous_variant_is_refused(extended):
    with pytest.raises(JointNLGError, match="can be read in another way"):
        extended({"go straight": "keep walking"})
