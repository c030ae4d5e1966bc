"""Realisers: models of how people word an instruction, behind one protocol."""
