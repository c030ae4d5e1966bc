"""A language model that is made on the spot."""

import re

import pytest

from jointnlg.language.grammar import builtin_grammar


def tiny_model_in(folder, design="gpt2", **sizes):
    """Save an untrained model of a few thousand weights, whose tokens are words."""
    pytest.importorskip("torch")
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast, set_seed

    words = ["?", ".", ",", *sorted({*re.findall("[a-z]+", str(builtin_grammar().definition))})]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    set_seed(0)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1} | sizes
    config = AutoConfig.for_model(
        design, vocab_size=len(words), bos_token_id=0, eos_token_id=0, **sizes
    )
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder
