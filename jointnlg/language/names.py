"""A world's names as people say them: spelt as typed, and with the article that each needs."""

import re
from collections.abc import Iterable, Mapping

_CODE = r"(?:(?:[A-Za-z]{0,2}[-.]?){0,2}\d[\w.\-/]*|[A-Z])"  # such as 2.14, B12, H-E.28 or C
_OWNER = re.compile(r"(.+?)['\u2019]s\b")
# A place that belongs to one of these takes "the", even where a sign capitalises it.
_ROLES = re.compile(
    r"(?:children|men|women|chef|nurse|head|\w+(?:ager|tor|taker|ary|ist|ian|teacher|master))",
    re.IGNORECASE,
)


def _said(spelling: str, noun: str) -> tuple[str, bool]:
    """Return how a name is said, and whether it goes without "the". A bare code gets the noun."""
    if re.fullmatch(_CODE, spelling):
        return f"{noun} {spelling}".strip(), True
    owner = _OWNER.match(spelling)
    proper = owner is not None and spelling[0].isupper() and not _ROLES.fullmatch(owner[1])
    return spelling, proper or re.fullmatch(rf".+ {_CODE}", spelling) is not None


class Names:
    """Turns "the 2.14" into "room 2.14" and "the dr patel's office" into "Dr Patel's office"."""

    def __init__(self, nouns: Mapping[str, Iterable[str]], spellings: Mapping[str, str]) -> None:
        """``nouns`` lists the names under the word that a bare code among them would need."""
        self._said: dict[str, tuple[str, bool]] = {}
        self._bare: dict[str, str] = {}  # the names without "the", by their normalised words
        for noun, names in nouns.items():
            for name in names:
                words, bare = self._said[name] = _said(typed := spellings.get(name, name), noun)
                if bare:
                    self._bare[name if words == typed else f"{noun} {name}"] = name
        forms = "|".join(map(re.escape, sorted(self._bare, key=len, reverse=True))) or "(?!)"
        self._pattern = re.compile(rf"(?<![^ ])(?:the )?({forms})(?![^ ])")

    def phrase(self, name: str) -> str:
        """Return the name as a whole noun phrase."""
        return self.voice("the {name}", {"name": name})

    def voice(self, template: str, values: Mapping[str, str]) -> str:
        """Fill a template in, with each name as it is said."""
        spoken = dict(values)
        for slot, value in values.items():
            spoken[slot], bare = self._said.get(value, (value, False))
            if bare:
                template = template.replace(f"the {{{slot}}}", f"{{{slot}}}")
        return template.format_map(spoken)

    def with_articles(self, text: str) -> str:
        """Undo ``voice`` in a normalised text, so that the grammar finds "the" before each name."""
        return self._pattern.sub(lambda found: f"the {self._bare[found[1]]}", text)
