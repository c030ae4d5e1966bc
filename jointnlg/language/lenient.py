"""The lenient parser: from any text to commands that a follower can execute.

It tries the strict parser first, on the whole text and then on each sentence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from jointnlg.language.clauses import IT, Clause, clauses
from jointnlg.language.cleaning import clean, is_errand, sentences
from jointnlg.language.commands import Command, Cue, Target, command
from jointnlg.language.meanings import COLOURS
from jointnlg.language.parsing import Parser
from jointnlg.language.speaking import FIRST
from jointnlg.language.words import Word, lexicon

_COMPASS = ("north", "east", "south", "west")
_ENDS = ("to", "past", "before")  # roles that say where a walk stops


@lru_cache(maxsize=8192)
def understand(text: str, parser: Parser, nouns: str = "") -> tuple[Command, ...]:
    """Return the commands in a text. There may be none. ``nouns`` extends the lexicon."""
    if found := _strictly(text, parser):
        return found
    commands: list[Command] = []
    said = (sentence for line in text.split("\n") for sentence in sentences(line))
    for sentence in (each for each in said if each.strip() and not _is_errand(each)):
        for each in _strictly(sentence, parser) or loosely(sentence, parser, nouns):
            commands.append(_after(commands[-1], each) if commands else each)
    if any(each.action != "check" for each in commands) and commands[-1].action == "check":
        commands[-1] = commands[-1]._replace(action="locate")  # The last words describe the goal.
    return tuple(commands)


def _is_errand(sentence: str) -> bool:
    """Tell whether a sentence only looks like a turn, as "turn off the lamp" does."""
    cleaned = clean(sentence)
    return cleaned.startswith("turn") and is_errand(cleaned)


def _after(before: Command, command: Command) -> Command:
    """Join a command to the one before, whose last cue is what an "it" stands for.

    What follows a turn lies ahead, unless it says otherwise.
    """
    cues = command.cues
    turned = before.action == "turn" or (before.action, before.way) == ("check", "ahead")
    if turned and cues is not None and command.action != "turn":
        command = command._replace(way=command.way or "ahead")
    if cues and before.cues:
        meant = before.cues[-1].features
        cues = tuple(replace(cue, features=meant) if cue.features == IT else cue for cue in cues)
    return command._replace(join="sentence", cues=cues)


def _strictly(text: str, parser: Parser) -> tuple[Command, ...]:
    instructions = parser.parse(text) or parser.parse(clean(text)) or ()
    return tuple(command(instruction, parser) for instruction in instructions)


@lru_cache(maxsize=8192)
def loosely(sentence: str, parser: Parser, nouns: str = "") -> tuple[Command, ...]:
    found = clauses(list(lexicon(parser, nouns).read(sentence)))
    return tuple(c._replace(words=sentence.strip()) for clause in found for c in _commands(clause))


def _shapes(cue: Cue) -> set[str]:
    return {word.meaning for word in cue.features if word.kind == "shape"}


def _first(cue: Cue, kind: str) -> Word | None:
    return next((word for word in cue.features if word.kind == kind), None)


def _settled(cue: Cue, clause: Clause) -> Cue:
    """Give the cue one of the roles that the follower knows."""
    features = list(dict.fromkeys(cue.features))
    role, kinds = cue.role, {word.kind for word in features}
    if "picture" in kinds or ("look" in kinds and role != "so"):
        features = [word for word in features if word[:2] != ("shape", "wall")]
    is_hall = bool(kinds & {"look", "picture"} or _shapes(cue) & {"hall", "long", "short"})
    stops = "thing" in kinds or bool(_shapes(cue) & {"junction", "corner", "end", "tee", "dead"})
    if role in ("along", "on", "into", "through", ""):
        role = "along" if is_hall and not (stops and role in ("into", "on")) else "to"
        if clause.verb in ("be", "see"):
            role = "so"
    elif role in ("until", "beside") or (role == "so" and clause.verb == "go"):
        role = "to"
    return replace(cue, role=role, features=tuple(features))


def _target(clause: Clause) -> tuple[Cue, Target] | None:
    """Find a doorway or a room that the clause leads to, described as the strict parser would."""
    for cue in clause.cues:
        shapes, room = _shapes(cue), _first(cue, "room")
        if cue.role in ("at", "from", "away", "back", "so", "see", "until", "past"):
            continue
        described = Target("to", "doorway", cue.side, cue.rank if (cue.rank or 0) > 0 else None)
        if "doorway" in shapes:
            crossing = cue.role not in ("to", "towards")
            return cue, described._replace(relation="through" if crossing else "to")
        if room and cue.role != "out":
            return cue, Target("room", room.meaning)
        if room or "room" in shapes:
            return cue, described._replace(
                relation="out" if cue.role == "out" else "into", noun="room"
            )
        if "hall" in shapes and cue.role in ("into", "out") and len(cue.features) == 1:
            return cue, described._replace(relation=cue.role, noun="corridor")
    return None


def _control(clause: Clause) -> Target | None:
    words = [word for cue in clause.cues for word in cue.features]
    noun = next(
        (w.meaning for w in words if w[:2] in (("shape", "button"), ("shape", "trophy"))), None
    )
    if clause.verb in ("be", "see", "turn", "face") or not (noun or clause.verb == "press"):
        return None
    if noun == "button" and clause.verb not in ("press", ""):
        return None
    beside = next((w.names[0] for w in words if w.kind == "thing" and w.names), None)
    beside = beside or next((w.meaning for w in words if w[:2] == ("shape", "doorway")), None)
    return Target(
        "use",
        noun or "button",
        next((cue.side for cue in clause.cues if cue.side), clause.way),
        colour=next((w.meaning for w in words if w.meaning in COLOURS), None),
        beside=None if noun == "trophy" else beside,
    )


def _cues(clause: Clause) -> list[Cue]:
    cues: list[Cue] = []
    for cue in (_settled(cue, clause) for cue in clause.cues if cue.role != "from"):
        things = [word for word in cue.features if word.kind == "thing"]
        lengths = tuple(word for word in cue.features if word.meaning in ("long", "short"))
        counts = cues and cues[-1].rank and not _first(cues[-1], "thing")
        if cue.role in ("past", "before") and counts:
            cue = replace(cue, offset=cues.pop().rank or 0)  # "the second junction after the lamp"
        if cue.role == "to" and lengths:
            cues.append(Cue("towards", lengths))  # "to the longer end"
        if cue.role == "past" and len(things) > 1:
            cues += [replace(cue, features=(word,)) for word in things]
        else:
            cues.append(cue)
    return cues


def _commands(clause: Clause) -> Iterator[Command]:
    describing = clause.has_topic and not clause.way and any(cue.side for cue in clause.cues)
    stating = clause.verb in ("be", "see") or (describing and not clause.verb)
    if any("alarm" in _shapes(cue) for cue in clause.cues) and (
        clause.negated or stating or not clause.verb
    ):
        yield _command(clause, "heed")
    elif clause.negated:
        return
    elif control := _control(clause):
        yield _command(clause, "use", until=control)
    elif stating:
        yield from _statement(clause)
    elif clause.verb not in ("turn", "face") and (found := _target(clause)):
        yield from _passage(clause, *found)
    elif clause.lost and clause.way in (None, "ahead"):
        yield _command(clause, "ask")
    else:
        yield from _movement(clause, _cues(clause))


def _statement(clause: Clause) -> Iterator[Command]:
    """Yield what is said of the goal, or of where one is. What is some steps off is only seen."""
    there = "see" if clause.count else "to" if clause.names_goal else "so"
    roles = {"at": "to", "so": there, "": there}
    if cues := [replace(cue, role=roles.get(cue.role, cue.role)) for cue in _cues(clause)]:
        yield _command(clause, "locate" if clause.names_goal else "check", cues)
    elif clause.names_goal and clause.count:  # "the goal is two steps further"
        yield _command(clause, "walk", way="ahead")


def _command(
    clause: Clause,
    action: str,
    cues: Sequence[Cue] = (),
    way: str | None = None,
    until: Target | None = None,
) -> Command:
    """Build a command, with the type and the detail of the most similar strict instruction."""
    count, kind = None, "destination"
    if action == "turn":
        count = None if clause.angle is None else clause.angle / 90
        kind = "direction" if way in ("left", "right") else "orientation"
    elif action == "walk" and until:
        kind = "destination" if until.relation in ("to", "room") else "path"
    elif action == "walk" and (clause.count is not None or not cues):
        count, kind = clause.count, "straight"
    detailed = count is not None or action == "use" or (action == "turn" and way in _COMPASS)
    detailed |= any(c.side or c.rank or len(c.features) > 1 or "end" in _shapes(c) for c in cues)
    return Command(
        action, way, count, until, kind, not detailed, clause.length, FIRST, "", (*cues,)
    )


def _passage(clause: Clause, cue: Cue, target: Target) -> Iterator[Command]:
    """Yield the walk through a doorway or to a room, and any move before and after it."""
    way, cues = clause.way, _cues(clause)
    if way in ("left", "right") and not cue.side:
        yield _command(clause, "turn", [each for each in cues if each.role == "at"], way)
    elif way in _COMPASS and not cue.side:
        target = target._replace(bearing=way)
    things = [
        word for each in cues if each.role == "to" for word in each.features if word.kind == "thing"
    ]
    yield _command(
        clause, "walk", [_settled(cue, clause)], until=target._replace(back=way == "behind")
    )
    if things and target.relation == "room":
        yield _command(clause, "walk", [Cue("to", (things[0],))])


def _movement(clause: Clause, cues: list[Cue]) -> Iterator[Command]:
    """Yield a turn, a walk, or the one and then the other."""
    verb, way, measured = clause.verb, clause.way, clause.count is not None or clause.far
    spins = verb in ("turn", "face") and not measured
    turning = verb in ("turn", "face") or way not in (None, "ahead", "behind") or clause.angle
    if spins and not (way and any(cue.role == "until" for cue in clause.cues)):
        cues = [replace(cue, role="towards") if cue.role == "to" else cue for cue in cues]
    elif not turning and verb and cues and cues[-1].role == "at" and not measured:
        cues[-1] = replace(cues[-1], role="to")  # "go on, and stop at the lamp"
    ends = [cue for cue in cues if cue.role in _ENDS]
    if turning and not measured and all(cue.role != "to" for cue in ends):
        ends = []  # "turn left after the lamp"
    if any("winding" in _shapes(cue) for cue in cues if cue.role == "along"):
        ends.append(Cue("to", (Word("shape", "winding"),)))
    if clause.far and not ends:
        ends = [Cue("to", (Word("shape", "end"),))]
    before = [cue for cue in cues if cue not in ends]
    if turning:
        understood = way or before or not clause.puzzling
        yield _command(clause, "turn" if understood else "ask", before, way)
        if ends or measured or (verb == "go" and way in _COMPASS):
            yield _command(clause, "walk", ends, "ahead")
        return
    if places := [cue for cue in before if cue.role in ("at", "back", "so")]:
        facing = any(cue.role != "at" for cue in places)
        yield _command(clause, "turn" if facing else "locate", places)
        way = way or ("ahead" if facing else None)
    rest = [cue for cue in before if cue not in places] + ends
    if verb == "leave" and not rest:
        yield _command(clause, "walk", until=Target("out", "room"))
    elif (
        measured
        or clause.way
        or (rest if verb else ends and rest[0] not in ends)
        or (not verb and any(cue.role in ("to", "until", "along") for cue in clause.cues))
    ):
        yield _command(clause, "walk", rest, way)
    elif verb == "go" or (verb and clause.puzzling):
        yield _command(clause, "ask" if clause.puzzling else "walk", (), way)
