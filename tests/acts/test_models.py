import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import torch
import trains
from safetensors.numpy import load_file

from jointnlg import JointNLGError, acts
from jointnlg.acts.models.baselines import ClassLM
from jointnlg.acts.models.decoding import Candidate
from jointnlg.acts.models.inventory import Inventory
from jointnlg.acts.models.neural import upsampled
from jointnlg.acts.models.reranking import rerank
from jointnlg.acts.readers import read_data
from jointnlg.acts.settings import KINDS, ClassLMSettings, Decoding, NeuralSettings
from jointnlg.acts.style import Style
from jointnlg.acts.syntax import parse_act
from jointnlg.core.settings import resolve
from jointnlg.realisers.sclstm import learning

TINY = {"hidden": 8, "embedding": 8, "epochs": 1, "batch": 8}
UNCHECKED = {"verify": False, "enforce_values": False, "slot_penalty": 0}
FILES = sorted(Path(__file__).parents[2].glob("realisers/acts-*.toml"))


def test_the_network_learns_a_users_table_and_writes_in_its_style(model, table):
    scores = model.evaluate(table, decoding=UNCHECKED)
    # The wording is random, so against each act's own references no model can do much better.
    assert scores.bleu > 0.9 * acts.train(table, "lookup").evaluate(table).bleu > 0.6
    assert scores.faithfulness == 1
    assert scores.polarity > 0.8
    assert scores.err < 5
    assert model.generate("ask(to)")[0] in {text for _, text in trains.rows()}
    said = model.generate("tell(to=Carne;time=noon)", 25)
    true = r"(The train|Our service) to Carne (leaves|departs|goes) at noon\."
    assert len(said) > 3
    assert all(re.fullmatch(true, text) for text in said)
    assert len(model.generate("tell(to=Carne;time=noon)", 25, decoding={"verify": False})) == 25


@pytest.mark.parametrize(
    "value", ["Café d'Été", 'the "Mill", East', "A (old); B [new]", "SLOT_TIME", "x -s", r"a\1 $b"]
)
def test_values_come_out_intact(model_folder, cli, value):
    status, out, _ = cli("acts", "generate", model_folder, f"tell(to='{value}';time=9)", "--json")
    assert status == 0
    assert [text.count(value) for text in json.loads(out)["outputs"]] == [1] * 5


@pytest.mark.parametrize("search", ["beam", "sample"])
def test_a_slot_may_repeat_more_often_than_in_training(model, search):
    towns = [f"Town{n}" for n in range(6)]
    act = "offer(" + ";".join(f"to={town}" for town in towns) + ")"
    outputs = model.generate(act, decoding={"search": search})
    assert outputs
    assert all(text.count(town) == 1 for text in outputs for town in towns)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        ("tel(to=x)", "never saw the act 'tel'. Did you mean 'tell'?"),
        ("tell(platform=9)", "never saw the slot 'platform'"),
        ("tell(dining car=maybe)", "with the value 'maybe'. It knows: diningcar=no, diningcar=yes"),
        ("ask(time)", "'time' without a value"),
        ("tell(to=x", "'tell(to=x' is malformed"),
    ],
)
def test_an_act_that_cannot_be_said_is_named(model_folder, cli, act, message):
    status, out, err = cli("acts", "generate", model_folder, act)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("kind", KINDS)
def test_every_model_is_the_same_after_saving_and_agrees_with_score(kind, tmp_path):
    rows = [(*row, row[1]) for row in trains.rows(60)]
    data = trains.write(tmp_path / "t.csv", rows, ("act", "text", "handcrafted"))
    trained = acts.train(
        data, {"kind": kind} | (TINY if issubclass(KINDS[kind], NeuralSettings) else {})
    )
    trained.save(tmp_path / "model")
    loaded = acts.load(tmp_path / "model")
    assert loaded.generate("offer(time=9)") == trained.generate("offer(time=9)")
    own, scored = loaded.evaluate(data, outputs=tmp_path / "o"), acts.score(data, tmp_path / "o")
    assert (own.bleu, own.err, own.rows) == (scored.bleu, scored.err, scored.rows)
    assert own.rows == 9  # Three of the twelve repeat a row of the other parts.


def test_the_same_seed_gives_the_same_weights_in_another_process(table, tmp_path):
    (tmp_path / "s.toml").write_text(
        "kind = 'deep'\n" + "".join(f"{k} = {v}\n" for k, v in TINY.items())
    )
    command = ["acts", "train", table, "--model", tmp_path / "s.toml", "--out", tmp_path / "there"]
    env = os.environ | {"PYTHONHASHSEED": "7", "OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-m", "jointnlg", *command], check=True, env=env)
    for seed in (0, 1):
        acts.train(table, tmp_path / "s.toml", seed=seed, out=tmp_path / str(seed))
    there, same, other = (
        (tmp_path / n / "weights.safetensors").read_bytes() for n in ("there", "0", "1")
    )
    assert there == same != other


def test_the_look_up_and_knn_repeat_the_nearest_acts_sentences(tmp_path):
    rows = [("f(a=1)", "rare 1"), *[("f(a=2)", "common 2")] * 2, ("g(b=3)", "other 3")]
    rows = [(*row, "train") for row in rows] + [("f(a=4)", "4", "dev"), ("f(a=5)", "5", "TEST")]
    data = trains.write(tmp_path / "t.csv", rows, ("act", "text", "split"))
    assert acts.train(data, "lookup").generate("f(a=x)") == ["common x", "rare x"]
    knn = acts.train(data, "knn")
    assert sorted(knn.generate("f(a=x)")) == ["common x", "rare x"]
    for act in ("f()", "g(a=x)"):
        with pytest.raises(JointNLGError, match="no sentence with just the slots"):
            knn.generate(act)


@pytest.mark.parametrize(
    "text",
    [
        "{name} costs ${n} and has a {m}-inch screen.",
        "{name} is {n}, or {m}. {name} is nice.",
        "See www.shop.com, e.g. at {n} p.m., for {name} no. {m}.",
        "{name}は{n}円で{m}個です。",
    ],
)
def test_no_other_rows_value_comes_out(tmp_path, text):
    def pair(name, n, m):
        return f"f(name={name};n={n};m={m})", text.format(name=name, n=n, m=m)

    data = trains.write(tmp_path / "t.csv", [pair(f"Name{n}", n, 10 * n + 1) for n in range(1, 9)])
    act, expected = pair("Zed", 999, 13)
    assert acts.train(data, "lookup").generate(act) == [expected]


def test_a_comparison_keeps_which_thing_has_which_answer(tmp_path):
    said = {"yes": "has a port", "no": "has no port"}
    rows = [
        (f"cmp(name=X{n};usb={a};name=Y{n};usb={b})", f"X{n} {said[a]} and Y{n} {said[b]}")
        for n in range(9)
        for a, b in (("yes", "no"), ("no", "yes"))
    ]
    model = acts.train(trains.write(tmp_path / "t.csv", rows), "lookup")
    assert [model.generate(act) for act, _ in rows[:2]] == [[text] for _, text in rows[:2]]


def test_the_class_model_is_witten_bell():
    inventory = Inventory(["", " ", "a", "b"], ["f()"], [], [], {}, {}, 2, None, {}, None)
    memory = {("f()",): Counter({("a", "b"): 2, ("a",): 1})}
    model = ClassLM(ClassLMSettings(order=2), inventory, memory)
    unigram = (2 + 3 / 4) / (8 + 3)  # b twice in 8 tokens of 3 kinds, over 4 words
    row = model.distribution(model.class_of(parse_act("f(x=1)")), (2,))
    assert row[3] == pytest.approx((2 + 2 * unigram) / (3 + 2))
    assert row.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("changes", "best"), [({}, 2), ({"keywords": "none"}, 1), ({"slot_penalty": 0}, 0)]
)
def test_reranking_puts_slot_errors_before_cost(model, changes, best):
    said = [("a",), ("SLOT_TO",), ("SLOT_TO", "buffet")]
    candidates = [Candidate(template, cost) for cost, template in enumerate(said)]
    inventory = model._parts.inventory
    act = parse_act("tell(to=x;dining car=no)")
    assert rerank(candidates, act, inventory, Decoding(**changes))[0].template == said[best]


def test_only_rare_acts_are_upsampled():
    pairs = [(parse_act(act), ()) for act in ["f()"] * 7 + ["g(a=1)", "g(a=2)", "h()"]]
    assert Counter(act.name for act, _ in upsampled(pairs, 5)) == {"f": 7, "g": 6, "h": 5}


def test_the_benchmarks_tokens_become_ordinary_text(rnnlg):
    style = Style.of(read_data(rnnlg / "restaurant", "standard"))
    template = "SLOT_N s child -s , SLOT_P -ly ( SLOT_T -s ) box -s . hotel -s"
    text = style.write(tuple(template.split()), parse_act("f(n=Jo;p=cheap;t=café)"))
    assert text == "Jo's children, cheaply (cafés) boxes. hotels"


def test_pretrained_vectors_start_the_embeddings(table, tmp_path):
    vectors = tmp_path / "glove.txt"
    banner = "####\n# Made in 2016 #\n# 2016\n####\n"
    vectors.write_text(f"{banner}3 3\nzebra 1 1 1\ntrain set 0 0 0\ntrain 0.5 -2 3e-1\n")
    settings = {"kind": "sclstm", **TINY, "vectors": str(vectors), "learning_rate": 1e-9}
    acts.train(table, settings, out=tmp_path / "m")
    words = json.loads((tmp_path / "m/model.json").read_text())["inventory"]["words"]
    found = load_file(tmp_path / "m/weights.safetensors")["embedding"][words.index("train")]
    assert found == pytest.approx([0.5, -2, 0.3])
    vectors.write_text("zebra 1 1 1\ntrain 1 one 1\n")
    assert acts.load(tmp_path / "m").generate("ask(to)")
    with pytest.raises(JointNLGError, match="line 2: the word must be followed by 3 numbers"):
        acts.train(table, settings)


def test_the_gates_are_plotted(model_folder, cli, tmp_path):
    act = "tell(to='$x$';dining car=no)"
    assert cli("acts", "generate", model_folder, act, "--gates", tmp_path / "g.svg")[0] == 0
    assert "diningcar=no" in (tmp_path / "g.svg").read_text()


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_the_papers_settings_are_the_papers(path):
    found = resolve(path, KINDS, "model")
    assert (found.hidden, found.batch, found.optimiser, found.biases) == (80, 1, "sgd", False)
    assert (found.layers, found.dropout) == ((2, 0.5) if "deep" in path.name else (1, 0))
    assert (found.decoding.search, found.decoding.keywords) == ("sample", "none")


@pytest.mark.parametrize("name", ["config.toml", "model.json", "weights.safetensors"])
def test_a_damaged_model_is_named(model_folder, tmp_path, name):
    path = shutil.copytree(model_folder, tmp_path / "m") / name
    path.write_bytes(path.read_bytes()[:70])
    with pytest.raises(JointNLGError, match=name):
        acts.load(tmp_path / "m")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "gpt"], "unknown model 'gpt'"),
        (["--model", "handcrafted"], "no column 'handcrafted'"),
        (["--split", "hard"], "unknown split 'hard'"),
        (["--device", "cuda:99"], "cannot use the device 'cuda:99'"),
        (["--device", "abacus"], "cannot use the device 'abacus'"),
    ],
)
def test_bad_arguments_are_named(table, cli, arguments, message):
    status, _, err = cli("acts", "train", table, *arguments)
    assert status == 2
    assert message in err


def test_without_the_extra_the_message_gives_the_install_command(table, cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    (tmp_path / "r.toml").write_text("kind = 'sclstm'\nseed = 5")
    for command in (["acts", "train", table], ["train", "--realiser", tmp_path / "r.toml"]):
        status, _, err = cli(*command)
        assert status == 2
        assert "pip install '.[neural]'" in err
    assert cli("acts", "train", table, "--model", "classlm", "--out", tmp_path / "m")[0] == 0


def test_a_device_that_cannot_take_all_weights_at_once_trains_alike(table, monkeypatch, tmp_path):
    """Apple's mps is such a device."""
    clip = torch.nn.utils.clip_grad_norm_

    def one_by_one(weights, longest, foreach):
        assert not foreach
        return clip(weights, longest, foreach=False)

    settings = {"kind": "sclstm", **TINY, "batch": 16}
    acts.train(table, settings, out=tmp_path / "at once")
    monkeypatch.setattr(learning, "_FUSING", ())
    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", one_by_one)
    acts.train(table, settings, out=tmp_path / "apart")
    one, other = (load_file(tmp_path / x / "weights.safetensors") for x in ("at once", "apart"))
    assert one["W_ho"] == pytest.approx(other["W_ho"], abs=1e-3)
