"""Turns a template back into ordinary text, spelt and punctuated like the training sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from jointnlg.acts.corpus import ActCorpus
from jointnlg.acts.syntax import Act
from jointnlg.acts.templates import FINAL_MARKS, GLUE, Tokens, split_marks, with_values

_SUFFIXES = ("-s", "-ly", "-er")  # which the benchmark splits off
_IRREGULAR = {"child -s": "children"}
_CLOSING = {*".,:;?!)]", "'s"}
_OPENING = {*"([\u00bf\u00a1"}


@dataclass(frozen=True)
class Style:
    spellings: Mapping[str, str]  # of a token, or of a word and its suffix
    capitals: bool  # at the start of a sentence
    endings: Mapping[str, str]  # the final mark, by the act's name
    spaced: Sequence[str] = ()  # closing marks that take a space before them, as in French

    @classmethod
    def of(cls, corpus: ActCorpus) -> "Style":
        rows = corpus.parts["train"]
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        endings: dict[str, Counter[str]] = defaultdict(Counter)
        capitals = 0
        for row, (_, template) in zip(rows, corpus.aligned("train"), strict=True):
            words = split_marks(row.text, corpus.tokeniser.thorough) or [""]
            values = {w for slot in row.act.slots for w in split_marks((slot.value or "").lower())}
            endings[row.act.name][words[-1] if words[-1] in FINAL_MARKS else ""] += 1
            if words[0].lower() not in values:
                capitals += words[0][:1].isupper() - words[0][:1].islower()
            values -= {*template}  # such as the "E" of "rated E", where the value is longer
            for before, word in pairwise(words):
                if before not in FINAL_MARKS and word.lower() not in values:
                    forms[word.lower()][word] += 1
        commonest = {word: counts.most_common(1)[0][0] for word, counts in forms.items()}
        undone = {
            to: word
            for word, to in corpus.tokeniser.rewrites.items()
            if to.endswith(_SUFFIXES) or word in _CLOSING
        }
        return cls(
            {word: form for word, form in commonest.items() if form != word} | undone,
            capitals > 0,
            {name: counts.most_common(1)[0][0] for name, counts in endings.items()},
            [] if corpus.is_rnnlg else _spaced_marks("\n".join(row.text for row in rows)),
        )

    def write(self, template: Tokens, act: Act) -> str:
        """Return the template as text. Each value is written exactly as the act has it."""
        text, last, quoted, glued, starts = "", "", False, True, True
        for token, is_value in with_values(template, act):
            word = token if is_value else self.spellings.get(token, token)
            mark = "" if is_value else word
            if mark in _SUFFIXES:
                text, last = text[: len(text) - len(last)] + self._inflect(last, mark), ""
                continue
            if mark == "." and text.endswith("."):  # a value such as "Inc." ends its sentence
                starts = True
                continue
            if starts and self.capitals and not is_value:
                word = word[0].upper() + word[1:]
            closes = (
                (mark in _CLOSING and mark not in self.spaced)
                or mark.startswith(GLUE)
                or (mark == '"' and quoted)
            )
            word = word if is_value else word.replace(GLUE, "")
            text += word if glued or closes else f" {word}"
            quoted ^= mark == '"'
            glued = mark in _OPENING or mark.endswith(GLUE) or (mark == '"' and quoted)
            starts, last = mark in FINAL_MARKS or (starts and glued), "" if is_value else word
        ending = "" if starts or text.endswith(".") else self.endings.get(act.name, "")
        return text + " " * (ending in self.spaced) + ending

    def _inflect(self, word: str, suffix: str) -> str:
        """Attach a suffix to a word. After a value the word is empty, which leaves the suffix."""
        whole = f"{word.lower()} {suffix}"
        if known := self.spellings.get(whole) or _IRREGULAR.get(whole):
            return word[0] + known[1:]
        if suffix == "-s" and re.search("(s|x|ch|sh)$", word):
            return f"{word}es"
        return word + suffix[1:]


def _spaced_marks(text: str) -> list[str]:
    return sorted(mark for mark in _CLOSING if 2 * text.count(f" {mark}") > text.count(mark))
