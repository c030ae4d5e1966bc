"""What stands for a speaker in stored counts, and which speakers are held out."""

import hashlib


def pseudonym(speaker: str) -> str:
    """Return a name that does not show the speaker's id, and is the same in every corpus."""
    return f"speaker {_digest(speaker)[:10]}"


def is_held_out(speaker: str) -> bool:
    """Hold out a third of the speakers, by id alone, so that a larger corpus moves nobody."""
    return int(_digest(speaker), 16) % 3 == 0


def _digest(speaker: str) -> str:
    return hashlib.sha256(speaker.encode()).hexdigest()
