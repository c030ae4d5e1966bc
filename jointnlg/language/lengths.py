"""Lengths as people say them: a few steps, or a round number of metres or feet."""

from typing import NamedTuple

from jointnlg.language.numbers import read_amount, say_number

STEP_METRES = 0.75  # A step is also the side of a grid's cell.
MOST_STEPS = 7  # that a person is asked to count
METRES = {"step": STEP_METRES, "metre": 1.0, "foot": 0.3048, "yard": 0.9144, "inch": 0.0254}
_PLURALS = {"foot": "feet", "inch": "inches"}
_UNITS = {"pace": "step", "meter": "metre", "feet": "foot", "inche": "inch"}  # without a final s
# For each unit that the speaker uses: the size below which a length is said to so many units.
_GRAINS = {"metre": ((15, 1), (100, 5), (1e9, 10)), "foot": ((50, 5), (300, 10), (1e9, 50))}


class Length(NamedTuple):
    number: float
    unit: str = "step"

    @property
    def steps(self) -> float:
        return self.number * METRES[self.unit] / STEP_METRES


def rounded(steps: float, unit: str, down: bool = False) -> Length:
    """Return a round number of metres or feet. With ``down``, it is never too far."""
    exact = steps * STEP_METRES / METRES[unit]
    grain = next(grain for below, grain in _GRAINS[unit] if exact < below)
    return Length(grain * (int(exact / grain) if down else max(round(exact / grain), 1)), unit)


def finely(steps: float, unit: str) -> Length:
    """Return a whole number of metres, or a multiple of five feet."""
    grain = _GRAINS[unit][0][1]
    return Length(grain * max(round(steps * STEP_METRES / METRES[unit] / grain), 1), unit)


def say_length(length: Length, more: str = "") -> str:
    number, unit = int(length.number), length.unit
    plural = unit if number == 1 else _PLURALS.get(unit, f"{unit}s")
    return f"{say_number(number) if unit == 'step' else number} {more}{plural}"


def read_length(phrase: str) -> Length:
    """Read a phrase that ends with a unit, such as "two more steps" or "30 feet"."""
    word = phrase.rpartition(" ")[2].removesuffix("s")
    return Length(read_amount(phrase), _UNITS.get(word, word))
