"""Every corpus reader returns these plain records, whatever the format."""

from dataclasses import dataclass, field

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
    # Each instruction in it counts as a command. A corpus's checksum, of reprs, leaves this out.
    may_hold_several: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class Corpus:
    name: str
    checksum: str  # SHA-256 of the text that was read
    records: tuple[Record, ...]
    notes: tuple[str, ...] = ()  # of what had to be assumed
    held_out: tuple[str, ...] | None = None  # its speakers, if the corpus has its own split
    # The speaker and the text of each whole direction, if the records are their clauses in order.
    directions: tuple[tuple[str, str], ...] = ()
    is_restricted: bool = False  # its terms forbid passing its text on, so none is even hashed
    named: int | None = None  # how many speakers a user's file names
    others: tuple[str, ...] = ()  # the texts of a user's file that are no commands
