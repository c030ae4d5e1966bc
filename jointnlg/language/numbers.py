"""Numbers as people say them."""

_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"),
    *("eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {word: n for n, word in enumerate(_SMALL)} | {w: 20 + 10 * n for n, w in enumerate(_TENS)}
_ROUGH = {"a": 1.0, "half a": 0.5, "a few": 3.0}

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh")

_DIGIT = "|".join(_SMALL[:10])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?: (?:{_DIGIT}))?|{'|'.join(reversed(_SMALL))})"
_WHOLE = (
    rf"(?:(?:(?:a|{_DIGIT}) )?hundred(?: (?:and )?{_BELOW_100})?"
    rf"|(?:one|two|three) (?:{'|'.join(_TENS)})(?: (?:{_DIGIT}))?|{_BELOW_100})"
)
NUMBER = rf"(?:[0-9]{{1,6}}(?:\.[0-9]{{1,6}})?|{_WHOLE}(?: point (?:{_DIGIT})| and a half)?)"


def say_number(number: int) -> str:
    if number < 20:
        return _SMALL[number]
    if number < 100:
        tens, rest = divmod(number, 10)
        head = _TENS[tens - 2]
    elif number < 1000:
        hundreds, rest = divmod(number, 100)
        head = f"{_SMALL[hundreds]} hundred"
    else:
        return str(number)
    return f"{head} {say_number(rest)}" if rest else head


def read_number(text: str) -> float:
    """Return the value of a text that ``NUMBER`` matches, so that "one eighty" is 180."""
    if text[0].isdigit():
        return float(text)
    whole, _, decimal = text.removesuffix(" and a half").partition(" point ")
    value = 0
    for word in whole.split():
        if word == "hundred":
            value = 100 * (value or 1)
        elif word in _VALUES:
            value = (100 * value if 0 < value < 10 else value) + _VALUES[word]
    return value + _VALUES.get(decimal, 0) / 10 + 0.5 * text.endswith(" and a half")


def read_amount(phrase: str) -> float:
    """Return the number in a phrase that ends with a unit, such as "two more steps"."""
    number = phrase.rsplit(" ", 1)[0].removesuffix(" more")
    return _ROUGH.get(number) or read_number(number)
