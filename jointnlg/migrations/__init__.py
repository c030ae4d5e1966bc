"""Turns what earlier releases stored into what this one would store, in memory.

Each module serves one kind of stored thing, and works on plain data. No other code asks which
release wrote a file.
"""
