"""Every corpus reader returns these plain records, whatever the format."""

from dataclasses import dataclass

REACTIONS = ("perform", "undesired", "hesitate", "help")


@dataclass(frozen=True)
class Record:
    """One movement command of an instruction giver."""

    text: str  # without markup, fillers or openers
    speaker: str
    join: str  # how it hangs on the line before it in the same turn
    reaction: str | None  # one of REACTIONS, if the corpus shows it
    type: str | None = None  # by the corpus. It counts where the text does not parse.
    need: str | None = None
    specified: str | None = None  # full or under, where it is known and not read off the words
    by_system: bool = False  # the words are not a person's, so only the reaction counts


@dataclass(frozen=True)
class Corpus:
    name: str
    checksum: str  # SHA-256 of the text that was read
    records: tuple[Record, ...]
    notes: tuple[str, ...] = ()  # of what had to be assumed
    held_out: tuple[str, ...] | None = None  # its speakers, if the corpus has its own split
    is_directions: bool = False  # the records are the clauses of whole directions, in order
    is_restricted: bool = False  # its terms forbid passing its text on, so none is even hashed
