"""All that can truthfully be said in one situation."""

from jointnlg.language.grammar import NO_TAGS, Grammar, Tags
from jointnlg.speaker.content import INSTRUCTION_TYPES
from jointnlg.speaker.situation import Content, Situation


class Offer:
    """The instruction types that suit a situation, and what each could say there.

    Attributes:
        situation: Where the follower stands on the way to the goal.
        types: All the game's instruction types.
        levels: The level of each type that can be said.
    """

    def __init__(self, situation: Situation, grammar: Grammar) -> None:
        self.situation, self.types = situation, grammar.types
        self.levels = {
            name: level
            for name in self.types
            if (level := INSTRUCTION_TYPES[name].level(situation))
        }
        self._contents: dict[str, Content] = {}
        self._details: dict[str, Tags] = {}
        if situation.readings in ("order", "both"):  # where no true wording may be left
            self.levels = {name: at for name, at in self.levels.items() if self.details(name)}

    def content(self, kind: str) -> Content:
        if kind not in self._contents:
            self._contents[kind] = INSTRUCTION_TYPES[kind].content(self.situation)
        return self._contents[kind]

    def details(self, kind: str) -> Tags:
        """Return the details that some true wording of the type gives."""
        if kind not in self._details:
            self._details[kind] = self.types[kind].details(0, NO_TAGS, self.content(kind).facts)
        return self._details[kind]
