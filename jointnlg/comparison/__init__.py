"""Conditions run over many seeds, with statistics, verdicts and a report."""
