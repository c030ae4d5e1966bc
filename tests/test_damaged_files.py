"""Each reader, on a good file with pieces cut out and put in: a result or our own error."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jointnlg
from jointnlg.acts.readers import read_published
from jointnlg.acts.scoring import read_outputs
from jointnlg.acts.vectors import read_vectors
from jointnlg.core.errors import JointNLGError
from jointnlg.corpora.loading import load_tables
from jointnlg.dialogue.settings import env_settings
from jointnlg.language.extending import load_grammar

ROOT = Path(__file__).parents[1]
SCOUT = (
    "id\ttime\tstream\ttext\ttu\trel\tant\tcontext\n"
    '1\t0.5\tCMD\t"turn <pause> left"\t1\t\t\t\n'
    '2\t1.5\tCMD\t"and go to the door"\t1\t1\tcontinue\t\n'
    '3\t2.5\tDM->CMD\t"which one?"\t1\t2*\treq-clar\t\n'
)
SAIL_MAP = """<map name="Tiny"><nodes><node x="0" y="0" item="lamp"/><node x="1" y="0" item=""/>
</nodes><edges><edge node1="0,0" node2="1,0" floor="wood" wall="fish"/></edges></map>"""
SAIL_EXAMPLES = """<examples><example id="1" map="Tiny"><instruction filename="AB_Tiny0_1.txt">
Turn left.</instruction><path>[(0, 0, 90), (1, 0, -1)]</path></example></examples>"""
ROWS = '# banner\n[["tell(to=\'Ely\';fast=yes)", "a fast train to ely", "train to Ely"]]'


def read_domain(path):
    for part in ("valid", "test"):
        path.with_name(f"{part}.json").write_text(ROWS)
    corpus = read_published(path.parent)
    return [corpus.aligned(part) for part in corpus.parts]


READERS = {
    "p1.01_main1_dialogue-structure.txt": (SCOUT, load_tables),
    "examples.xml": (SAIL_EXAMPLES, load_tables),
    "map.xml": (SAIL_MAP, env_settings),
    "bank.world": ((ROOT / "envs/bank.world").read_text(), env_settings),
    "hospital.toml": ((ROOT / "envs/hospital.toml").read_text(), env_settings),
    "words.toml": ((ROOT / "examples/words.toml").read_text(), load_grammar),
    "train.json": (ROWS, read_domain),
    "outputs.jsonl": ('{"act": "bye()", "outputs": ["bye"]}', lambda path: [*read_outputs(path)]),
    "vectors.txt": ("left 0.1 -2\nturn 3e-1 4\n", lambda path: read_vectors(path, ["turn"])),
}
PIECES = st.sampled_from([*"\t\n\"'<>[]{}(),;=*#.-09", "", "nan", "9" * 30]) | st.text(max_size=3)


@pytest.mark.parametrize("name", READERS)
def test_the_good_file_is_read(name, tmp_path):
    text, read = READERS[name]
    (tmp_path / name).write_text(text)
    assert read(tmp_path / name)


@pytest.mark.parametrize("name", READERS)
@settings(max_examples=60)
@given(data=st.data())
def test_a_damaged_file_gives_a_result_or_our_error(name, tmp_path_factory, data):
    text, read = READERS[name]
    for _ in range(data.draw(st.integers(1, 3))):
        at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 12))
        text = text[:at] + data.draw(PIECES) + text[at + cut :]
    path = tmp_path_factory.getbasetemp() / "damaged" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    with suppress(JointNLGError):
        assert read(path) is not None


@pytest.mark.parametrize(
    "text",
    [
        "a = " + "[[]," * 60 + "]" * 60,
        "a = " + "{b = " * 6000,
        "a" + ".a" * 100_000,
        "[a" + '."b"' * 60 + "]",
    ],
    ids=range(4),
)
def test_deep_settings_are_refused_however_they_nest(text, tmp_path):
    (tmp_path / "env.toml").write_text(text)
    with pytest.raises(JointNLGError, match="nests more than 50"):
        env_settings(tmp_path / "env.toml")


def test_one_value_in_place_of_a_list_is_told_in_the_files_own_terms():
    with pytest.raises(JointNLGError, match="a list in brackets, not 'cas'"):
        env_settings({"reward": {"factors": "cas"}})


def test_brackets_and_dots_in_a_runs_map_are_no_nesting(tmp_path):
    drawing = f"map:\n{'[.' * 60}\n{'c.' * 60}\nlegend:\n[ = shelf\nc = chair"
    jointnlg.train("hmm", env={"map": drawing}, episodes=0, out=tmp_path)
    assert jointnlg.load(tmp_path).evaluate(1).episodes == 1
