"""Opens a causal language model with transformers, and scores many continuations at once.

Texts share their beginnings, so their tokens form a tree. A batch is a part of that tree, laid out
as one sequence in which each token attends only to its ancestors. A shared token is read once.

Some designs misread that layout, such as those with a local window, ALiBi or recurrence. So a
model gets the largest batch in which it agrees with plain passes, or else one plain pass per text.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download

from jointnlg.core.errors import SettingsError
from jointnlg.core.progress import tracked
from jointnlg.realisers.compiled import quiet
from jointnlg.realisers.lm.automaton import Question
from jointnlg.realisers.phrases import Phrase
from jointnlg.realisers.sclstm.network import one_thread

Tokens = tuple[int, ...]
_Term = tuple[Tokens, Tokens]  # the tokens after the prompt, and those of which one comes next

_BATCHES = (384, 192, 96)  # tokens besides the prompt. Their logits take most of the memory.
_DEEPEST = 32  # tokens of a text in a tree. A longer text gets a plain pass.
_TOLERANCE = 0.005  # nats by which two ways to a token's score may differ
_FILES = ["config.json", "model*.safetensors*", "tokenizer*", "*_tokens*.json", "vocab*", "merges*"]
_NO_CODE: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
_WANTED = "Give a causal language model with safetensors weights, by its hub name or its folder."


class LanguageModel:
    """A pretrained model behind a prompt. No code that comes with the model is ever run."""

    def __init__(self, name: str, revision: str, device: str, prompt: str) -> None:
        self._name, self._spelt = name, dict[str, Tokens]()
        folder, self.commit = Path(name), ""
        if not folder.is_dir():
            with _reporting(f"{name!r} is no folder, and cannot be had from the model hub"):
                folder = Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))
            self.commit = folder.name
        with _reporting(f"cannot load the language model {name!r}"), _quiet():
            self._model = _open(folder)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_NO_CODE)
            first = self._tokenizer.bos_token_id
            self._prompt = (*([] if first is None else [first]), *self._encode(prompt.strip()))
        if not self._prompt:
            raise SettingsError(f"{name} has no token that begins a text. Give it a prompt.")
        with _reporting(f"cannot run a language model on the device {device!r}", "Try cpu."):
            self._model.to(torch.device(device))
        self._opens_text = not prompt.strip()
        with _reporting(f"cannot score with the language model {name!r}"):
            self._require_left_to_right()
        self._batch = next(filter(self._reads_trees, _BATCHES), 0)

    def log_probabilities(self, questions: Sequence[Question], progress: bool) -> list[float]:
        """Score continuations.

        Args:
            questions: Pairs of a sentence's beginning and the phrases that follow it.
            progress: Whether to show a progress bar on standard error.

        Returns:
            The natural logarithm of each continuation's probability. A phrase with a class counts
            as the summed probability of its members' first tokens.
        """
        terms = [self._terms(*question) for question in questions]
        wanted: dict[Tokens, set[Tokens]] = defaultdict(set)
        for before, tokens in (term for each in terms for term in each):
            wanted[before].add(tokens)
        batches, found = list(_batches(wanted, self._batch)), dict[_Term, float]()
        for batch in tracked(batches, len(batches), "Scoring the grammar", progress):
            with _reporting(f"cannot score with the language model {self._name!r}"):
                rows = self._predict(batch)
            for before, row in zip(batch, rows, strict=True):
                for tokens in wanted.pop(before, ()):
                    found[before, tokens] = float(row[list(tokens)].logsumexp(0))
        if not all(map(math.isfinite, found.values())):
            raise SettingsError(f"{self._name} gives scores that are not finite. {_WANTED}")
        return [sum(found[term] for term in each) for each in terms]

    def _terms(self, said: Sequence[Phrase], following: Sequence[Phrase]) -> list[_Term]:
        """Return the predictions whose log probabilities add up to the continuation's."""
        before: Tokens = ()
        terms: list[_Term] = []
        for n, (words, members) in enumerate([*said, *following]):
            tokens = self._spell(words, not n)
            if n >= len(said) and members:
                firsts = {self._spell(each, not n)[0] for each in (words, *members)}
                terms.append((before, tuple(sorted(firsts))))
            elif n >= len(said):
                terms += [(before + tokens[:at], (token,)) for at, token in enumerate(tokens)]
            before += tokens
        return terms

    def _spell(self, words: str, opens_sentence: bool) -> Tokens:
        """Return the tokens that the words have in running text."""
        text = words[:1].upper() + words[1:] if opens_sentence else words
        if opens_sentence and self._opens_text:
            return self._encode(text)
        if text not in self._spelt:
            joined = f"a{text}" if text in ".," else f"a {text}"
            self._spelt[text] = self._encode(joined)[len(self._encode("a")) :]
        return self._spelt[text]

    def _encode(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False))

    def _predict(self, tree: Sequence[Tokens]) -> torch.Tensor:
        """Return the next token's log probabilities after each node. Parents must come first."""
        if len(tree) == len(tree[-1]) + 1:  # It has no branch.
            return self._plain_pass(tree[-1])
        prompt, device = self._prompt, self._model.device
        nodes = [prompt[:n] for n in range(1, len(prompt))] + [prompt + each for each in tree]
        places = {node: n for n, node in enumerate(nodes)}
        mask = torch.full((len(nodes), len(nodes)), torch.finfo(torch.float32).min)
        for n, node in enumerate(nodes):
            if n:
                mask[n] = mask[places[node[:-1]]]
            mask[n, n] = 0
        with torch.inference_mode(), one_thread():
            logits: torch.Tensor = self._model(
                input_ids=torch.tensor([[node[-1] for node in nodes]], device=device),
                position_ids=torch.tensor([[len(node) - 1 for node in nodes]], device=device),
                attention_mask=mask[None, None].to(device),
                use_cache=False,
            ).logits
            return logits[0, -len(tree) :].log_softmax(-1).cpu()

    def _plain_pass(self, text: Tokens) -> torch.Tensor:
        """Return the next token's log probabilities after the prompt and after each token."""
        tokens = torch.tensor([self._prompt + text], device=self._model.device)
        with torch.inference_mode(), one_thread():
            logits: torch.Tensor = self._model(input_ids=tokens, use_cache=False).logits
            return logits[0, len(self._prompt) - 1 :].log_softmax(-1).cpu()

    def _require_left_to_right(self) -> None:
        """Refuse a model whose prediction changes with the words that come after it."""
        other, text = sorted(self._spell(words, False) for words in ("stop here", "turn left now"))
        if len({*other, *text}) < 2 or other == text[: len(other)]:
            raise ValueError("its tokenizer is missing, or does not know English")
        if not _agree(self._plain_pass(text + other)[: len(text) + 1], self._plain_pass(text)):
            raise ValueError("it does not predict from left to right")

    def _reads_trees(self, size: int) -> bool:
        """Compare with plain passes the first and last texts of the largest and deepest tree."""
        rng, tokens = Random(0), self._spell("stop here and turn left now by the stairs", False)
        texts: list[Tokens] = []
        tree: dict[Tokens, None] = {}
        while len(tree) < size:
            texts.append(tuple(rng.choices(tokens, k=_DEEPEST)))
            tree |= _beginnings(texts[-1])
        nodes = list(tree)
        try:
            rows = self._predict(nodes)
            return all(
                _agree(rows[list(map(nodes.index, _beginnings(text)))], self._plain_pass(text))
                for text in (texts[0], texts[-1])
            )
        except Exception:  # Each design has its own way to reject a mask, or so long a sequence.
            return False


def _agree(one: torch.Tensor, other: torch.Tensor) -> bool:
    return torch.allclose(one, other, rtol=0, atol=_TOLERANCE, equal_nan=True)


def _beginnings(text: Tokens) -> dict[Tokens, None]:
    return dict.fromkeys(text[:n] for n in range(len(text) + 1))


def _batches(texts: Iterable[Tokens], size: int) -> Iterator[list[Tokens]]:
    """Cut the tree of these texts into parts, each with all the ancestors of its nodes.

    A part that branches has at most ``size`` nodes, and no text longer than ``_DEEPEST``.
    """
    batch: dict[Tokens, None] = {}
    for text in sorted(texts):
        path = _beginnings(text)
        grown = batch | path
        branches = len(grown) > len(path)
        if branches and (len(grown) > size or max(map(len, grown)) > _DEEPEST):
            yield list(batch)
            grown = path
        batch = grown
    if batch:
        yield list(batch)


def _open(folder: Path) -> Any:
    """Load safetensors into one of transformers' own classes, and refuse anything else."""
    config = json.loads((folder / "config.json").read_bytes())
    if unsafe := config.keys() & {"quantization_config", "transformers_weights"}:
        key = min(unsafe)
        raise ValueError(f"its config.json has {key}, which can bring in other code or formats")
    if config.get("model_type") not in transformers.CONFIG_MAPPING and "auto_map" in config:
        raise ValueError("it needs code of its own, which is never run")
    for index in folder.glob("model.safetensors.index.json"):
        shards = json.loads(index.read_bytes())["weight_map"].values()
        if not all(name.endswith(".safetensors") for name in shards):
            raise ValueError("some of its weights are not safetensors")
    model, report = transformers.AutoModelForCausalLM.from_pretrained(
        folder,
        use_safetensors=True,
        dtype=torch.float32,
        attn_implementation="eager",  # A config.json could otherwise name a kernel to download.
        output_loading_info=True,
        **_NO_CODE,
    )
    if missing := sorted(report["missing_keys"]):
        raise ValueError(f"its files lack {len(missing)} of the weights, such as {missing[0]}")
    return model


@contextmanager
def _reporting(failure: str, remedy: str = _WANTED) -> Iterator[None]:
    """Turn whatever the libraries raise over a user's model into one message."""
    try:
        yield
    except Exception as error:
        cause = " ".join(str(error).split())[:200].rstrip(".")
        raise SettingsError(f"{failure}: {cause}. {remedy}") from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep transformers from printing its loading report and its progress bars."""
    logging: Any = transformers.logging
    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        with quiet("transformers"):
            yield
    finally:
        if had_bars:
            logging.enable_progress_bar()
