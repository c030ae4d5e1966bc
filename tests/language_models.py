"""A language model that is made on the spot."""

import re

import pytest

from jointnlg.language.grammar import builtin_grammar


def tiny_model_in(folder):
    """Save an untrained GPT-2 of a few thousand weights, whose tokens are words."""
    pytest.importorskip("torch")
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast, set_seed

    words = ["?", ".", ",", *sorted({*re.findall("[a-z]+", str(builtin_grammar().definition))})]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    set_seed(0)
    config = GPT2Config(
        vocab_size=len(words), n_embd=8, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0
    )
    GPT2LMHeadModel(config).save_pretrained(folder)
    return folder
