"""A world's names as people say them: spelt as typed, and with the article that each needs."""

import re
from collections.abc import Iterable, Mapping

_CODE = r"(?:(?:[A-Za-z]{0,2}[-.]?){0,2}\d[\w.\-/]*|[A-Z](?:[-.][A-Z])*)"  # as 2.14, H-E.28 or C
_OWNER = re.compile(r"(.+?)['\u2019]s\b")
# A place that belongs to one of these takes "the", even where a sign capitalises it.
_ROLES = re.compile(
    r"(?:children|men|women|chef|nurse|head|\w+(?:ager|tor|taker|ary|ist|ian|teacher|master))",
    re.IGNORECASE,
)
_TITLE = re.compile(r"(?:Dr|Prof|Professor|Mr|Mrs|Ms|Miss)\b\.?[ -]", re.IGNORECASE)
_FOREIGN_ARTICLE = re.compile(r"(?:El|La|Le|Les|Los|Las|Il|Der|Die|Das|Het|Au|Chez) |L['\u2019]")
_COMPANY = re.compile(r".+ (?:Inc|Ltd|LLC|LLP|plc|Co|Corp|GmbH|AG)", re.IGNORECASE)
# These are said as a sign has them, in any letter case: one goes "to arrivals".
_DEPARTMENTS = re.compile(r"arrivals|departures|customs|security|\w+(?:ology|iatrics)", re.I)
# A capitalised name takes "the" if it is a kind of place, and is otherwise a proper name.
_KINDS = re.compile(
    r"(?:\w*(?:room|house|shop|store|well|yard)|annexe?|aquarium|arcade|archive|area|atrium|attic|"
    r"auditorium|bakery|balcony|bank|bar|basement|bay|boutique|buffet|caf[eé]|cafeteria|canteen|"
    r"cellar|cent(?:re|er)|chamber|chapel|cinema|clinic|closet|concourse|conservatory|corridor|"
    r"counter|court|cr[eè]che|cupboard|deck|department|desk|dispensary|dock|dormitory|elevator|"
    r"entrance|exhibition|exit|floor|foyer|gallery|garage|garden|gate|gents|gym|gymnasium|hall|"
    r"hallway|icu|kiosk|kitchen|kitchenette|lab|laboratory|ladies|landing|laundry|lavatory|level|"
    r"library|lift|lobby|lounge|market|mezzanine|museum|nursery|office|pantry|park|passage|patio|"
    r"pharmacy|platform|point|pool|porch|pub|reception|refectory|restaurant|roof|salon|sauna|"
    r"section|shower|spa|stage|stair|staircase|station|storey|studio|study|suite|supermarket|"
    r"surgery|terminal|terrace|theat(?:re|er)|toilet|unit|vault|vestibule|ward|wardrobe|wc|wing|"
    r"zone)s?"
)


def _is_a_kind(name: str) -> bool:
    """Tell whether a name's main word is a kind of place, as in "Hall of Fame" or "Study Room"."""
    words = re.findall(r"\w+", re.split(r" (?:of|for) | ?[,(]", name)[0])
    is_inverted = all(word.islower() for word in words[1:])  # as "Restroom male"
    return any(_KINDS.fullmatch(word.lower()) for word in words[-1:] + words[:is_inverted])


def _said(typed: str, noun: str) -> tuple[str, str, bool]:
    """Return what is said before a name and after it, and whether it goes without "the"."""
    if re.match("the ", typed, re.IGNORECASE):
        return "", "", True
    if owner := _OWNER.match(typed):
        is_proper = typed[0].isupper() or _TITLE.match(typed) is not None
        return "", "", is_proper and not _ROLES.fullmatch(owner[1])
    if re.fullmatch(rf".+ {_CODE}", typed):
        return "", "", True
    if _FOREIGN_ARTICLE.match(typed) and len(typed.split()) < 3:
        return "", "", True
    if _is_a_kind(typed):
        return "", "", False
    if re.match(rf"{_CODE}(?:,|$)", typed):
        return f"{noun} ".lstrip(), "", True
    if _TITLE.match(typed):
        return "", f"'s {noun}" * bool(noun), True
    if _COMPANY.fullmatch(typed) or _DEPARTMENTS.fullmatch(typed) or _FOREIGN_ARTICLE.match(typed):
        return "", "", True
    # Any thing may be capitalised on a plan, so only a room or a floor has a proper name by that.
    is_proper = bool(noun) and not typed.islower()
    return "", "", is_proper or typed[-1:].isdigit() or not re.search("[A-Za-z]", typed)


class Names:
    """Turns "the 2.14" into "room 2.14" and "the dr patel's office" into "Dr Patel's office"."""

    def __init__(self, nouns: Mapping[str, Iterable[str]], spellings: Mapping[str, str]) -> None:
        """``nouns`` lists the names under the word that a bare code among them would need."""
        self._said: dict[str, tuple[str, bool]] = {}
        self._forms: dict[str, str] = {}  # the names that the grammar would miss, by their words
        for noun, names in nouns.items():
            for name in names:
                typed = spellings.get(name, name)
                typed = typed.rstrip(" .!?") or typed  # The sentence brings its own full stop.
                before, after, bare = _said(typed, noun)
                self._said[name] = f"{before}{typed}{after}", bare
                if bare or ". " in typed:
                    self._forms[f"{before}{name}{after}"] = name
        forms = sorted(self._forms, key=len, reverse=True)
        # A full stop within a name, as in "Dr. Okoro", has been normalised to a word of its own.
        spaced = ("(?: \\.)? ".join(map(re.escape, form.split(" "))) for form in forms)
        any_form = "|".join(spaced) or "(?!)"
        # One of them may be a part of a longer name, which is then left as it is.
        longer = (n for n in self._said if n not in self._forms and self._forms.keys() & n.split())
        others = "|".join(map(re.escape, longer)) or "(?!)"
        self._pattern = re.compile(rf"(?<![^ ])(?:the )?(?:{others}|({any_form}))(?![^ ])")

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
        return self._pattern.sub(self._with_article, text)

    def _with_article(self, found: re.Match[str]) -> str:
        return f"the {self._forms[found[1].replace(' . ', ' ')]}" if found[1] else found[0]
