"""Buildings: cells, what can be seen in them, and generated, drawn and SAIL maps."""
