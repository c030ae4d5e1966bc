"""The language model as a realiser: against brute force, and against transformers' own answers."""

import json
import math
import os
import shutil
import sys
from random import Random

import pytest
from language_models import tiny_model_in

import jointnlg
from jointnlg.core.errors import JointNLGError, SettingsError
from jointnlg.language.grammar import Grammar
from jointnlg.language.speaking import example
from jointnlg.realisers.custom import check_contract
from jointnlg.realisers.fitting import LMSettings, realiser_settings
from jointnlg.realisers.lm.automaton import AutomatonRealiser, compile_grammar
from jointnlg.realisers.phrases import END, Phrase, phrases_of, value_classes
from jointnlg.realisers.protocol import Context

SMALL = Grammar(
    {
        "nouns": {},
        "assumed": {},
        "remarks": {},
        "hunt": [],
        "types": {
            "turn": {
                "verb": [{"say": ["turn", "pirouette"]}, {"say": ["make a"], "gives": "noun"}],
                "manner": [{"say": ["none"]}, {"say": ["sharply"], "after": "!noun"}],
                "way": [{"say": ["{side}"]}, {"say": ["around"], "after": "!noun"}],
                "place": [{"say": ["none", "at the end"]}],
            }
        },
    }
)


@pytest.fixture(scope="module")
def distilgpt2():
    pytest.importorskip("torch")
    try:
        return LMSettings(model="distilbert/distilgpt2").load()
    except SettingsError as error:
        if "model hub" not in str(error) or os.environ.get("JOINTNLG_REQUIRE_DATA"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def tiny_model(tmp_path_factory):
    return tiny_model_in(tmp_path_factory.mktemp("model"))


def arbitrary(questions, progress):
    """Scores that depend on all that has been said."""
    return [-2 * Random(repr(each)).random() for each in questions]


def whole_score(wording):
    spoken = [phrases_of(name, value_classes(SMALL)) for name in wording if name != "none"]
    steps = [([p for each in spoken[:n] for p in each], s) for n, s in enumerate([*spoken, [END]])]
    return math.exp(sum(arbitrary(steps, False)))


def test_with_enough_memory_a_wording_has_its_share_of_all_scores():
    realiser = AutomatonRealiser(SMALL, {"types": compile_grammar(SMALL, 4, arbitrary)})
    scores = {wording: whole_score(wording) for wording in SMALL.types["turn"].wordings()}
    for wording, score in scores.items():
        expected = score / sum(scores.values())
        assert realiser.probability("turn", wording, Context()) == pytest.approx(expected, 1e-3)
    assert realiser.probability("turn", ("make a", "sharply", "around", "none"), Context()) < 1e-9


@pytest.mark.parametrize("memory", [1, 2])
def test_merged_beginnings_keep_the_grammar_and_the_contract(grammar, memory):
    realiser = AutomatonRealiser(grammar, {"types": compile_grammar(grammar, memory, arbitrary)})
    check_contract(realiser, grammar, wordings=3)
    for name in ("straight", "orientation"):
        shares = [realiser.probability(name, w, Context()) for w in grammar.types[name].wordings()]
        assert sum(shares) == pytest.approx(1)
        assert min(shares) > 1e-8


def test_distilgpt2_gives_what_transformers_gives_for_whole_sentences(distilgpt2):
    import torch

    model, tokenizer = distilgpt2._model, distilgpt2._tokenizer
    types = compile_grammar(SMALL, 4, distilgpt2.log_probabilities)
    realiser = AutomatonRealiser(SMALL, {"types": types})
    start = len(tokenizer.encode(f"<|endoftext|>{LMSettings().prompt}"))
    sides, ends = (
        tokenizer.encode(" left right"),
        [tokenizer.encode(e)[0] for e in (".", ",", " and")],
    )

    def plain(wording):
        words = example(wording).capitalize()
        tokens = tokenizer.encode(f"<|endoftext|>{LMSettings().prompt} {words}.")
        with torch.no_grad():
            rows = model(torch.tensor([tokens])).logits[0].softmax(-1)
        counted = [next((c for c in (sides, ends) if t in c), [t]) for t in tokens[start:]]
        return math.prod(float(rows[n, each].sum()) for n, each in enumerate(counted, start - 1))

    usual = ("turn", "none", "{side}", "none")
    for odd in (("pirouette", "sharply", "around", "none"), ("make a", *usual[1:3], "at the end")):
        low, high = (realiser.probability("turn", each, Context()) for each in (odd, usual))
        assert low < high
        assert low / high == pytest.approx(plain(odd) / plain(usual), rel=0.01, abs=2e-9)


def test_a_run_is_scored_once_and_opens_without_the_model(tiny_model, tmp_path, cli, monkeypatch):
    shutil.copytree(tiny_model, tmp_path / "model")
    (tmp_path / "own.toml").write_text('kind = "lm"\nmodel = "model"\nmemory = 1')
    train = ("train", "--realiser", tmp_path / "own.toml", "--episodes", 5)
    train += ("--test-episodes", 2)
    status, _, progress = cli(*train, "--out", tmp_path / "first")
    assert (status, "Scoring the grammar" in progress) == (0, True)
    with monkeypatch.context() as lacking:
        lacking.setitem(sys.modules, "transformers", None)
        assert cli(*train, "--out", tmp_path / "second")[0] == 0
        os.utime(tmp_path / "model/model.safetensors", (0, 0))
        status, _, message = cli(*train, "--out", tmp_path / "third")
        assert (status, "jointnlg[lm]" in message) == (2, True)
    shutil.rmtree(tmp_path / "model")
    assert jointnlg.load(tmp_path / "first").demo() == jointnlg.load(tmp_path / "second").demo()
    path = tmp_path / "first/realiser.json"
    sound = path.read_text()
    for entry in ([-0.5, 0], [0.9, 0], [None, 0], [None, 10**6]):
        body = json.loads(sound)
        edge = body["types"]["path"][0]["states"][0]["go"]
        edge[:] = [edge[0] if entry[1] else entry[0], entry[1]]
        path.write_text(json.dumps(body))
        with pytest.raises(JointNLGError, match=r"realiser\.json is damaged"):
            jointnlg.load(tmp_path / "first")


MISTRAL = {"num_key_value_heads": 1, "intermediate_size": 8}


@pytest.mark.parametrize(
    ("design", "sizes", "batch"),
    [
        ("gpt2", {}, 384),
        ("gpt_neo", {"attention_types": [[["local"], 1]], "window_size": 256}, 192),
        ("mistral", MISTRAL | {"sliding_window": 80}, 384),  # Only the longest text exceeds it.
        ("mistral", MISTRAL | {"sliding_window": 8}, 0),
        ("bloom", {}, 0),  # ALiBi
        ("mamba", {"state_size": 2}, 0),  # recurrence
    ],
)
def test_any_design_scores_as_plain_passes_do(design, sizes, batch, tmp_path):
    folder = tiny_model_in(tmp_path, design, initializer_range=0.5, **sizes)
    import torch
    from transformers import AutoModelForCausalLM

    rng, words = Random(1), ["turn", "left", "right", "go", "past", "the", "door", "stop"]
    lengths = [*[6] * (150 if batch else 8), 70]
    texts = [["then", *rng.choices(words, k=length)] for length in lengths]
    opened = LMSettings(model=str(folder)).load()
    scores = opened.log_probabilities([((), [Phrase(w, ()) for w in t]) for t in texts], False)
    model = AutoModelForCausalLM.from_pretrained(folder)
    tokenizer = opened._tokenizer
    for text, score in zip(texts, scores, strict=True):
        tokens = tokenizer.encode(f"{LMSettings().prompt} {' '.join(text).capitalize()}")
        with torch.no_grad():
            rows = model(torch.tensor([tokens])).logits[0].log_softmax(-1)
        plain = sum(float(rows[n - 1, tokens[n]]) for n in range(-len(text), 0))
        assert score == pytest.approx(plain, abs=0.005)
    assert opened._batch == batch


def configured(**changes):
    def change(folder):
        path = folder / "config.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return change


def pickled(folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")


def pickled_shard(folder):
    pickled(folder)
    index = {"metadata": {}, "weight_map": {"wte.weight": "pytorch_model.bin"}}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))


def looking_ahead(folder):
    from transformers import BertConfig, BertLMHeadModel, set_seed

    set_seed(0)
    sizes = {"hidden_size": 8, "num_attention_heads": 1, "intermediate_size": 8}
    config = BertConfig(vocab_size=999, num_hidden_layers=2, initializer_range=0.5, **sizes)
    BertLMHeadModel(config).save_pretrained(folder)


OWN_CODE = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (configured(model_type="novel", auto_map=OWN_CODE), "code of its own"),
        (configured(quantization_config={}), "quantization_config"),
        (configured(n_layer=2), "lack 12 of the weights"),
        (pickled, "model.safetensors"),
        (pickled_shard, "not safetensors"),
        (lambda folder: (folder / "model.safetensors").write_text("cut"), "cannot load"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "cannot load"),
        (looking_ahead, "from left to right"),
        (configured(auto_map=OWN_CODE), None),
    ],
)
def test_a_model_that_will_not_do_is_refused_and_its_code_never_runs(
    tiny_model, tmp_path, spoil, cause
):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    spoil(folder)
    if cause:
        with pytest.raises(SettingsError, match=cause):
            realiser_settings(f"lm={folder}").load()
    else:
        realiser_settings(f"lm={folder}").load()
    assert not (tmp_path / "ran").exists()


def test_a_model_or_a_device_that_cannot_be_had_gets_one_message(tiny_model, cli, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for name in ("nobody/nothing", "./no/such/folder"):
        status, _, message = cli("train", "--realiser", f"lm={name}", "--out", tiny_model / "run")
        assert (status, message.count("\n")) == (2, 1)
        assert f"{name!r} is no folder, and cannot be had" in message
    with pytest.raises(SettingsError, match="on the device 'abacus'"):
        LMSettings(model=str(tiny_model), device="abacus").load()
