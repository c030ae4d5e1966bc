"""The generators that propose templates for an act, and the search and reranking they share."""
