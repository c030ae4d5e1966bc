"""Every command's output flags, aimed at its inputs and at a user's own file."""

import shlex
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from tiny_plans import collection, hallway
from typer.main import get_command

import jointnlg
from jointnlg.cli import app
from jointnlg.studies.log import Log

ROOT = Path(__file__).parents[1]
FILES = {
    "a.world": "map:\n>..\n##*\n",
    "plan.geojson": collection(hallway()),
    "env.toml": "[follower]\nfamiliar = 1\n",
    "words.toml": (ROOT / "examples/words.toml").read_text(),
    "lines.csv": "text,speaker\n" + "".join(f"turn left,{n}\ngo forward,{n}\n" for n in range(20)),
    "acts.csv": "act,text\n" + "".join(f"tell(to=T{n}),a train to T{n}\n" for n in range(20)),
    "one.jsonl": '{"act": "bye()", "outputs": ["bye"]}\n',
    "two.jsonl": '{"act": "bye()", "outputs": ["so long"]}\n',
    "map.xml": '<map name="Tiny"><nodes><node x="0" y="0" item=""/><node x="1" y="0" item=""/>'
    '</nodes><edges><edge node1="0,0" node2="1,0" floor="wood" wall="fish"/></edges></map>',
    "routes.xml": '<examples><example id="1" map="Tiny"><instruction filename="AB_Tiny0_1.txt">'
    "go forward</instruction><path>[(0, 0, 90), (1, 0, 90)]</path></example></examples>",
    "my_giver.py": "def giver(observation):\n    return 'turn left'\n",
}
FITTING = "--env env.toml --corpus lines.csv --words words.toml --episodes 1"
FOLLOW = "follow --world map.xml --routes routes.xml"

# A command line that ends in an output flag, and the name of a file that the flag would write.
# A name with a slash belongs to a flag that takes a folder.
OUTPUTS = {
    f"train --realiser hmm {FITTING} --out": "mine/policy.json",
    f"train --realiser hmm {FITTING} --out new --tensorboard": "mine.txt",
    "evaluate run --env a.world --episodes 1 --dialogues": "mine.jsonl",
    "demo run --gif": "mine.gif",
    "draw run --out": "mine/hierarchy.png",
    "instruct run --world a.world --from start --to goal --picture": "mine.png",
    "instruct run --world plan.geojson --from A --to B --geojson": "mine.geojson",
    "world plan.geojson --picture": "mine.png",
    f"{FOLLOW} --outputs": "mine.jsonl",
    f"{FOLLOW} --traces walks --plot": "mine.png",
    f"compare --realisers hmm --no-controls --jobs 1 {FITTING} --out": "mine/results.csv",
    f"sweep --vary realiser=hmm --jobs 1 {FITTING} --out": "mine/results.csv",
    "plot run --out": "mine.png",
    "benchmark run --episodes 1 --dialogues": "mine.jsonl",
    "benchmark my_giver:giver --episodes 1 --dialogues": "mine.jsonl",
    "play run --env a.world --port 0 --log": "mine/log.sqlite",
    "rate one.jsonl two.jsonl --port 0 --log": "mine/log.sqlite",
    "corpus tables lines.csv --words words.toml --out": "mine.json",
    "acts train acts.csv --model lookup --out": "mine/config.toml",
    "acts generate network tell(to=T1) --gates": "mine.png",
    "acts evaluate model acts.csv --outputs": "mine.jsonl",
    "logs export study --out": "mine/corpus.csv",
}
# The flags that take a path, and only read it.
INPUT_FLAGS = {"--acts", "--words", "--world", "--routes", "--traces"}


def flags_with_paths(command, names=()):
    for name, inner in getattr(command, "commands", {}).items():
        yield from flags_with_paths(inner, (*names, name))
    for each in command.params:
        if each.opts[0].startswith("--") and each.metavar in ("FILE", "DIR"):
            yield " ".join(names), each.opts[0]


def test_no_output_flag_is_left_out():
    for command, flag in flags_with_paths(get_command(app)):
        tried = any(line.startswith(f"{command} ") and line.endswith(flag) for line in OUTPUTS)
        assert tried or flag in INPUT_FLAGS, f"{command} {flag}"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    jointnlg.train("hmm", episodes=1, out=folder / "run")
    jointnlg.acts.train(folder / "acts.csv", "lookup", out=folder / "model")
    for name in ("study", "walks"):
        (folder / name).mkdir()
    (folder / "walks/walks.txt").write_text("walks")
    with closing(Log(folder / "study", create=True)):
        return folder


def snapshot():
    files = (each for each in Path().rglob("*") if "__pycache__" not in each.parts)
    return {each: each.read_bytes() for each in files if each.is_file()}


def test_an_output_replaces_its_own_kind_and_no_other(cli, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))
    lines = {
        "a.jsonl": "evaluate run --env a.world --episodes 1 --dialogues",
        "b.jsonl": f"{FOLLOW} --outputs",
        "c.jsonl": "benchmark silence --episodes 1 --dialogues",
        "d.jsonl": "acts evaluate model acts.csv --outputs",
        "e.json": "corpus tables lines.csv --out",
        "f.svg": "plot run --out",
        "g.png": "instruct run --world a.world --from start --to goal --picture",
    }
    for name, line in lines.items():
        assert cli(*line.split(), name)[0] == 0
        first = Path(name).read_bytes()
        assert cli(*line.split(), name)[0] == 0
        assert Path(name).read_bytes() == first
    assert "add --replace" in cli(*lines["a.jsonl"].split(), "b.jsonl")[2]
    assert "add --replace" in cli(*lines["f.svg"].split(), "g.png")[2]
    assert "part of a run" in cli(*lines["e.json"].split(), "run/corpus.json", "--replace")[2]
    assert cli("acts", "score", "acts.csv", "d.jsonl")[0] == 0


@pytest.mark.parametrize("line", OUTPUTS, ids=lambda line: line[:16] + line[line.rindex(" ") :])
def test_no_input_and_no_other_file_is_replaced(line, cli, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: pytest.fail("it was not refused"))
    words, own = shlex.split(line), Path(OUTPUTS[line])
    if "network" in words:
        tiny = {"kind": "sclstm", "hidden": 4, "embedding": 4}
        jointnlg.acts.train("acts.csv", tiny, epochs=1, out="network")
    own.parent.mkdir(exist_ok=True)
    own.write_text("a year's notes\n")
    named = [Path(word.replace(":giver", ".py")) for word in words]
    read = [*filter(Path.is_file, named), *(file for each in named for file in each.glob("*.*"))]
    assert read
    forced = ["--replace"] * ("--replace" in cli(*words[:-1], "--help")[1])
    aims = [[own], *[[own.parent]] * bool(own.parent.name), *([each, *forced] for each in read)]
    before = snapshot()
    for aim in aims:
        status, _, message = cli(*words, *aim)
        assert (status, str(aim[0]) in message) == (2, True), message
        assert snapshot() == before
