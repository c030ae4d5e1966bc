"""Readers of outside corpora, and the frequency tables measured on them."""
