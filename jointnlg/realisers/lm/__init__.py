"""A pretrained causal language model as a realiser, and as a judge of any text."""
