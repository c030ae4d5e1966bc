"""Judges an instruction's references as a person who stands there would.

It is written apart from the speaker, the follower and their view. It reads the words with its own
patterns, and has its own line of sight. The pose that the words are meant to lead to tells which
thing they mean.
"""

import math
import re
from functools import cached_property
from itertools import pairwise, takewhile
from typing import NamedTuple

from jointnlg.world.grid import DELTAS, floor_of, position

NUMBERS = ["one", "two", "three", "four", "five", "six", "seven"]
RANKS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh"]
HALL = r"(?:corridor|hall ?way|hall|passage(?:way)?)"
ORDER = "|".join([*RANKS, "next", "nearest", "closest", "last"])
PLACE = (
    r"(?:ahead )?(?:on|to) (?:your|the) (?:left|right)|(?:directly |straight )?ahead(?: of you)?"
    rf"|(?:directly )?in front of you|behind you|at the end of the {HALL}|in the middle"
)
PHRASE = re.compile(
    rf"(?:(?P<link>\w+) )?(?:the|this) (?:(?P<order>{ORDER}) )?"
    rf"(?P<noun><\w+:[^>]+>|door(?:way)?|room|{HALL}|junction|corner|(?:\w+ )?button)"
    rf"(?: (?P<place>{PLACE}))?"
)
ENDS, DOWN = r"\b(top|bottom|foot|base)\b", r"\b(down|downstairs|bottom|foot|base)\b"
LENGTH = re.compile(r",? (?:after |for )?(?:about )?(\d+) (metres?|feet)(?: away)?")
STEP, FOOT = 0.75, 0.3048  # in metres
SLACK, SHARE = 1.5, 0.2  # A distance may be out by so many metres, or else by this share.
ROBOT = r"\b(north|east|south|west|degrees|eight|nine|ten|eleven|twelve|\w+teen|\w+[nrfx]ty)\b"
WITHOUT_A_THING = (
    r"\b(left|right|around|\w+stairs|steps?|forwards?|straight|ahead|back\w*|trophy|alarm|tiles)\b"
)


class Thing(NamedTuple):
    cell: int
    wall: int | None = None  # the heading of the wall that it is in or against
    beyond: int | None = None  # of a door, the cell on its other side
    cells: tuple[int, ...] = ()  # of a double door, its other leaves and the cells beyond them


class Person:
    def __init__(self, world, pose, familiar=False, been=()):
        self.world, self.familiar, self.been = world, familiar, been
        self.cell, self.heading = pose

    def offset(self, cell):
        """How far a cell lies ahead, and how far to the right."""
        x, y = position(cell - self.cell)
        return ((-y, x), (x, y), (y, -x), (-x, -y))[self.heading]

    def sees(self, cell):
        """A ray reaches the cell's middle, or the middle of one of its sides."""
        if floor_of(cell) != floor_of(self.cell):
            return False
        ahead = self.world.step(self.cell, self.heading)
        if self.cell in self.world.doorways and ahead not in (None, *self.world.doorways):
            return Person(self.world, (ahead, self.heading)).sees(cell)  # One leans in.
        x, y = position(cell - self.cell)
        aims = ((0, 0), (0.49, 0), (-0.49, 0), (0, 0.49), (0, -0.49))
        return any(self._clear(x + a, y + b) for a, b in aims)

    def _clear(self, x, y):
        crossings = sorted(
            ((n + 0.5) / abs(far), ways[far > 0])
            for far, ways in ((x, (3, 1)), (y, (0, 2)))
            for n in range(round(abs(far)))
        )
        cell = self.cell
        while crossings:
            when, way = crossings.pop(0)
            orders = [[way]]
            if crossings and math.isclose(crossings[0][0], when):  # it grazes a corner
                other = crossings.pop(0)[1]
                orders = [[way, other], [other, way]]
            ends = [end for order in orders if (end := self._walk(cell, order)) is not None]
            if not ends:
                return False
            cell = ends[0]
        return True

    def _walk(self, cell, ways):
        for way in ways:
            cell = None if cell is None else self.world.step(cell, way)
        return cell

    @cached_property
    def here(self):
        """The cells that one reaches without going through a door."""
        found, todo = {self.cell}, [self.cell]
        for cell in todo:
            for after in (self.world.step(cell, way) for way in range(4)):
                if after is not None and after not in found and after not in self.world.doorways:
                    found.add(after)
                    todo.append(after)
        return found

    def things(self, noun):
        """All that is in view here and goes by this noun."""
        world = self.world
        if noun.startswith("<thing:"):
            marks = world.landmarks.items()
            found = [Thing(cell, mark.wall) for cell, mark in marks if mark.name == noun[7:-1]]
        elif noun.endswith("button"):
            found = [
                Thing(cell, each.wall)
                for cell, each in world.controls.items()
                if noun in (each.noun, f"{each.colour} {each.noun}")
            ]
        elif noun in ("junction", "corner"):
            line = self.world.line(self.cell, self.heading)
            found = [Thing(cell) for cell in line if self._is_fork(cell, noun)]
        else:
            return self._doors(noun)
        found = [each for each in found if each.cell in self.here]
        return [each for each in found if each.cell in self.corridor or self.sees(each.cell)]

    def _is_fork(self, cell, noun):
        """Three ways meet at a junction. At a corner, a wall at one's side ends."""
        world = self.world
        if noun == "junction":
            return sum(world.step(cell, way) is not None for way in range(4)) > 2
        before = cell - DELTAS[self.heading]
        return before in self.here and any(
            self.depth(cell, side) > self.depth(before, side)
            for side in (self.heading ^ 1, self.heading ^ 3)
        )

    def depth(self, cell, way):
        return len([*takewhile(self.here.__contains__, self.world.line(cell, way))])

    def came_by(self, thing):
        """It is a door beside the person, who has been on its other side."""
        if thing.beyond is None or self.offset(thing.cell)[0]:
            return False
        return not Person(self.world, (thing.beyond, 0)).here.isdisjoint(self.been)

    def _doors(self, noun):
        found = []
        for cell in self.world.doorways:
            for way, delta in enumerate(DELTAS):
                near, far = cell - delta, self.world.step(cell, way)
                fronts = (
                    self.offset(near)[way - self.heading & 1] * (1, 1, -1, -1)[way - self.heading]
                )
                if far is None or near not in self.here or cell == self.cell:
                    continue
                fits = noun.startswith("door") or self.is_in(far, noun)
                is_seen = fits and (self.sees(cell) or near in self.corridor)
                if is_seen and (fronts >= 0 or far not in self.here):
                    found.append(Thing(cell, way, far))
        return self._as_one(found)

    @cached_property
    def corridor(self):
        """The cells ahead in a corridor, which may drift aside. One sees its doors as one goes."""
        found, way = set(), self.heading
        row = {self.cell, *self.abreast(self.cell, way)}
        while row := {self.world.step(cell, way) for cell in row} & self.here:
            row |= {
                self.world.step(cell, way ^ side) for cell in row for side in (1, 3)
            } & self.here
            row = {cell for cell in row if self.is_in(cell, "corridor")}
            found |= row
        return found

    def abreast(self, cell, way):
        """The other lanes of a corridor, as far as three steps to each side."""
        lines = (self.world.line(cell, way ^ side)[:3] for side in (1, 3))
        lanes = (lane for line in lines for lane in takewhile(self.here.__contains__, line))
        return [lane for lane in lanes if self.is_in(lane, "corridor")]

    def _as_one(self, leaves):
        """Leaves that hang side by side, and lead to one place, are one door."""
        doors, area_of = [], self.world.area_of
        for leaf in sorted(leaves, key=lambda each: math.hypot(*self.offset(each.cell))):
            for n, door in enumerate(doors):
                is_beside = any(leaf.cell - c in DELTAS for c in (door.cell, *door.cells[::2]))
                is_alike = leaf.wall == door.wall and area_of[leaf.beyond] == area_of[door.beyond]
                if is_beside and is_alike:
                    doors[n] = door._replace(cells=(*door.cells, leaf.cell, leaf.beyond))
                    break
            else:
                doors.append(leaf)
        return doors

    def steps_to(self, goal):
        """The length of the shortest walk on this floor, or None if there is none."""
        steps, todo = {self.cell: 0}, [self.cell]
        for cell in todo:
            if cell == goal:
                return steps[cell]
            for after in (self.world.step(cell, way) for way in range(4)):
                if after is not None and after not in steps:
                    steps[after] = steps[cell] + 1
                    todo.append(after)
        return None

    def can_go(self, way):
        """The way is clear, or would be after a few steps aside, round a pillar or a jog."""
        lanes = [self.cell, *self.abreast(self.cell, way)]
        return any(self.world.step(cell, way) is not None for cell in lanes)

    def bends_to(self, goal):
        """The corners, as (cell, way in, way out), of the walk ahead that has the fewest."""
        bends, todo = {self.cell: []}, [(self.cell, self.heading, [])]
        for cell, way, before in todo:
            for after in takewhile(self.here.__contains__, self.world.line(cell, way)):
                if after not in bends:
                    bends[after] = before
                    todo += [(after, way ^ n, [*before, (after, way, way ^ n)]) for n in (1, 3)]
        return bends.get(goal, [])

    def is_in(self, cell, noun):
        area = self.world.area(cell)
        if noun.startswith("<room:"):
            return area.name == noun[6:-1]
        return area.kind == "room" if noun == "room" else area.noun == "corridor"

    def lies(self, thing, place):
        ahead, right = self.offset(thing.cell)
        wall = None if thing.wall is None else (thing.wall - self.heading) % 4
        if place.endswith(("left", "right")):
            sign, side = (1, 1) if place.endswith("right") else (-1, 3)
            aside = right * sign > 0 or (right == 0 and wall == side)
            before = thing.cell if thing.beyond is None else thing.cell - DELTAS[thing.wall]
            if wall in (1, 3) and before in self.corridor:
                aside = wall == side
            if place.startswith("ahead"):
                return aside and ahead > 0
            # What is in the wall ahead, and hardly off the line, is not to one side.
            return aside and -max(abs(right), 1) <= ahead and (wall != 0 or ahead <= 2 * abs(right))
        if place.startswith("at the end"):
            return self.is_in(self.cell, "corridor") and ahead > 0 and self.is_at_end(thing)
        if place.startswith("behind"):
            return ahead < 0 and abs(right) <= -ahead
        if place.startswith(("straight", "directly")):
            return right == 0 and ahead > 0
        return abs(right) <= ahead and (ahead > 0 or wall == 0)

    def is_at_end(self, thing):
        line = [cell for cell in self.world.line(self.cell, self.heading) if cell in self.here]
        return self.offset(thing.cell)[0] >= len(line) - 1


def marked(world, words):
    """Put each of the world's names in a form that cannot be taken for another word."""
    things, rooms = world.names()
    kinds = {"floor": world.floor_names, "room": rooms, "thing": things}
    names = {world.spelling(n).lower(): (kind, n) for kind, each in kinds.items() for n in each}
    forms = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    pattern = rf"(?<![^ ])(?:the ((?:{ORDER}) )?)?(?:room |floor )??({forms})(?![^ ])"
    return re.sub(
        pattern, lambda m: "the {}<{}:{}>".format(m[1] or "", *names[m[2]]), words.lower()
    )


def untrue(world, start, end, words, familiar=False, been=()):
    """Return what is untrue in one instruction, which is meant to lead from start to end.

    ``been`` holds cells in which the person has stood.
    """
    me, text = Person(world, start, familiar, been), marked(world, LENGTH.sub("", words))
    text = re.sub(r"to the (left|right) of", r"\1of", text).replace("pass by", "pass")
    faults, phrases = [*_moves(me, end, text), *_floors(me, end, text)], [*PHRASE.finditer(text)]
    for phrase in phrases:
        faults += _reference(me, end, text, phrase)
    if length := LENGTH.search(words):
        faults += _length(me, end, int(length[1]) * (FOOT if length[2] == "feet" else 1))
    elif (
        not phrases
        and not re.search(WITHOUT_A_THING, text)
        and not re.match("stop|wait|stand|you", text)
    ):
        faults.append("these words are not understood")
    return faults


def _length(me, end, said):
    """A distance is that of the walk, or of the straight line, to the end or the door before it."""
    stairs = [cell for cell in me.here if cell in me.world.connections]
    goals = [end.cell] if floor_of(end.cell) == floor_of(me.cell) else stairs
    steps = [far for cell in goals for far in (me.steps_to(cell), math.hypot(*me.offset(cell)))]
    lengths = [(far - less) * STEP for far in steps if far for less in (0, 1)]
    if all(abs(said - each) > max(SLACK, SHARE * each) for each in lengths):
        yield "the distance is wrong"


def _following(me, end, side):
    """One follows a corridor round a bend only where no other way leads on."""
    bends = me.bends_to(end.cell)
    first = bends[0][2] if bends else end.heading
    turns = {(way - me.heading) % 4 for way in (first, end.heading)}
    if side and (1 if side == "right" else 3) not in turns:
        yield "the corridor bends the other way"
    for (cell, before, after), (onward, *_) in pairwise([*bends, end]):
        is_turn = max(map(abs, position(onward - cell))) > 3  # and no mere step aside
        is_lane = after == me.heading and abs(me.offset(cell)[1]) <= 3  # one has only changed
        if is_turn and not is_lane and max(me.depth(cell, before), me.depth(cell, after ^ 2)) > 5:
            yield "a turn is left unsaid"


def _moves(me, end, text):
    world, (ahead, right) = me.world, me.offset(end.cell)
    bare = PHRASE.sub(lambda found: found["link"] or "", text)
    turned = (end.heading - me.heading) % 4
    if re.search(ROBOT, bare):
        yield "a person has no compass and no odometer"
    if count := re.search(rf"({'|'.join(NUMBERS)}) (?:more )?steps?", bare):
        steps = NUMBERS.index(count[1]) + 1
        is_blocked = len(world.line(me.cell, me.heading)) < steps  # and one steps aside
        if ahead != (-steps if "back" in bare else steps) or abs(right) > 3 * is_blocked:
            yield "the count is wrong"
    side = re.search(r"\b(left|right)\b", bare)
    if re.search(rf"(follow|along|down|up) (the|this) {HALL}", text) and (
        not side or " round " in bare
    ):
        yield from _following(me, end, side and side[1])
        side = None
    if side and not re.match("stop|wait|stand|you are", text):
        if turned != (3 if side[1] == "left" else 1):
            yield "the turn is to another side"
        if rank := re.search(rf"({ORDER}) (left|right)", bare):
            yield from _turning(me, end, rank[1])
    if "turn around" in bare and turned != 2:
        yield "it is no half turn"
    onward = re.search(r"\b(forwards?|straight|ahead|continue|keep (?:go|walk)ing)\b", bare)
    if onward and not me.can_go(me.heading):
        yield "there is a wall ahead"
    if re.search(r"as far as|far wall|the end\b", bare):
        after = world.step(end.cell, end.heading ^ 2 * (ahead < 0))
        beyond = after if not side else world.step(end.cell, me.heading)
        # A wide corridor ends with the whole of the one that it meets.
        rest = [cell for cell in world.line(end.cell, me.heading) if cell in me.here]
        is_across = side and len(rest) < 4 and all(me.depth(c, end.heading) > 1 for c in rest)
        if beyond in me.here and not is_across:
            yield "it is not the end"


def _turning(me, end, rank):
    """Count the openings on one side of the way ahead."""
    line = [me.cell, *me.world.line(me.cell, me.heading)]
    depths = [me.depth(cell, end.heading) for cell in line]
    turnings = [
        n for n in range(1, len(line)) if depths[n] > (depths[n - 1] if me.world.areas else 0)
    ]
    passed = [n for n in turnings if n <= me.offset(end.cell)[0]]
    if len(passed) != (RANKS.index(rank) + 1 if rank in RANKS else 1):
        yield "the turning has another rank"


def _floors(me, end, text):
    rise = floor_of(end.cell) - floor_of(me.cell)
    if (floor := re.search(r"<floor:([^>]+)>", text)) and (
        me.world.floor_names[floor_of(end.cell)] != floor[1]
    ):
        yield "it leads to another floor"
    if re.search(r"(past|pass|after|of|around) the <thing:", text) and not re.search(ENDS, text):
        return
    if not re.search(rf"<thing:[^>]*(stair|lift|elevator|escalator)|stairs\b|{ENDS}", text):
        return
    for words, sign in ((r"\b(up|upstairs|climb|top)\b(?! to the <th)", 1), (DOWN, -1)):
        if re.search(words, text) and not re.search(HALL, text):
            stops = re.match("stop|wait|stand|you are", text) or re.search(f"at the {ENDS}", text)
            link = me.world.connections.get(end.cell)
            if not (link and (link.below if sign > 0 else link.above) is not None):
                yield "the stairs do not end there"
            elif not stops and rise * sign <= 0:
                yield "the stairs lead the other way"


def _near(me, cell):
    around = [me.world.step(cell, way) for way in range(4)]
    around = [each for each in around if each is not None]
    return [cell, *around, *(lane for each in around for lane in me.abreast(each, me.heading))]


def _reference(me, end, text, phrase):
    order, noun, place = phrase.group("order", "noun", "place")
    before = text[: phrase.start("noun")]
    if noun.startswith("<floor:"):
        return
    after_door = re.search(r"door(way)? (next to|by|\w+of) the $", before)
    is_passed = re.search(r"\b(past|pass|after|around|leftof|rightof) (the|this) $", before)
    if is_passed and not after_door:
        yield from _passed(me, end, text, phrase)
        return
    if after_door:
        yield from _beside(me, end, phrase)
        return
    if noun.startswith("<room:") or noun == "room" or re.fullmatch(HALL, noun):
        yield from _area(me, end, text, before, phrase)
        return
    things = me.things(noun)
    if noun.endswith("button"):
        meant = [each for each in things if each.cell == end.cell]
    elif re.search(r"\b(face|facing|towards?) the (\w+ )?$", before):
        goes = end.cell != me.cell
        faced = Person(me.world, (me.cell, end.heading))
        meant = [each for each in things if goes or faced.lies(each, "ahead")]
    elif "button" in text:
        meant = [each for each in things if math.hypot(*position(each.cell - end.cell)) < 1.5]
    elif floor_of(end.cell) != floor_of(me.cell):
        meant = [each for each in things if each.cell in me.world.connections]
    else:
        meant = [each for each in things if end.cell in (each.cell, each.beyond, *each.cells)]
        meant = meant or [each for each in things if end.cell in _near(me, each.cell)]
    yield from _picked(me, things, meant, order, place, text)


def _passed(me, end, text, phrase):
    """A landmark that is passed is the only one of its name, and lies close to the way."""
    link, noun, place = phrase.group("link", "noun", "place")
    things = me.things(noun)
    if noun.startswith("<room:"):  # which one passes by any of its doors
        things = [each for each in things if me.offset(each.cell)[0] > 0][:1]
    if len(things) != 1:
        yield "there are several" if things else "there is none in view"
        return
    (ahead, right), (forward, aside) = me.offset(end.cell), me.offset(things[0].cell)
    length = math.hypot(ahead, right) or 1
    along, off = (
        (forward * ahead + aside * right) / length,
        (aside * ahead - forward * right) / length,
    )
    if me.corridor and me.is_in(me.world.walk((me.cell, me.heading), "F").cell, "corridor"):
        along, length, off = forward, ahead, 0
    if not 0 < along < length or abs(off) > 3.5:
        yield "it is not passed"
    elif place and not me.lies(things[0], place):
        yield "it lies elsewhere"
    elif link in ("leftof", "rightof") and off * (1 if link == "leftof" else -1) <= 0:
        yield "the way passes it on the other side"
    elif link == "around" and abs(off) > 1:
        yield "it is not in the way"


def _beside(me, end, phrase):
    doors = [door for door in me.things("door") if end.cell in (door.beyond, *door.cells)]
    pairs = [(thing, door) for thing in me.things(phrase["noun"]) for door in doors]
    near = [(t, d) for t, d in pairs if math.hypot(*position(t.cell - d.cell)) < 2.5]
    sign = {"leftof": -1, "rightof": 1}.get(phrase["link"], 0)
    if not near:
        yield "it is not next to the door"
    elif sign and all((me.offset(d.cell)[1] - me.offset(t.cell)[1]) * sign <= 0 for t, d in near):
        yield "the door is on its other side"


def _picked(me, things, meant, order, place, text):
    """The thing that is meant must be in view, and be the one that the words pick."""
    if not meant:
        yield "what is meant is not in view" if things else "there is none in view"
        return
    if "button" in text and place and things[0].cell in me.world.controls:
        fitting = _buttons(me, things, place)
    else:
        fitting = [each for each in things if not place or me.lies(each, place)]
    if not {*meant} & {*fitting}:
        yield "it lies elsewhere"
    elif order and len(things) < 2:
        yield "there is only one"
    elif order:
        yield from _ranked(me, fitting, meant, order, "behind" in text or "back" in text)


def _ranked(me, things, meant, order, backwards):
    def far(thing):
        return math.hypot(*me.offset(thing.cell))

    if not backwards and all(me.lies(each, "behind") for each in meant):
        yield "it is behind, and no turn is said"
        return
    if order in ("nearest", "closest"):
        row, rank = sorted(things, key=far), 0
    else:
        things = [each for each in things if not me.came_by(each)]
        row = sorted((t for t in things if backwards or me.offset(t.cell)[0] >= 0), key=far)
        rank = (
            {"next": 0, "last": len(row) - 1}[order] if order not in RANKS else RANKS.index(order)
        )
    if order == "last" and len(row) < 2:
        yield "there is only one"
    elif not 0 <= rank < len(row) or row[rank] not in meant:
        yield "it has another rank"
    elif [far(each) for each in row].count(far(row[rank])) > 1:
        yield "another is level with it"


def _buttons(me, buttons, place):
    """Buttons are placed from the person, or among those that hang side by side ahead."""
    if place == "in the middle":
        rights = sorted(me.offset(each.cell)[1] for each in buttons)
        return [b for b in buttons if rights[0] < me.offset(b.cell)[1] < rights[-1]]
    fitting = [each for each in buttons if me.lies(each, place)]
    if place.endswith(("left", "right")):
        sign = 1 if place.endswith("right") else -1
        row = [(me.offset(b.cell)[1] * sign, b) for b in buttons if b.wall == me.heading]
        fitting += [b for far, b in row if far > 0 or far > min(row)[0]]
    return fitting


def _area(me, end, text, before, phrase):
    link, order, noun, place = phrase.group("link", "order", "noun", "place")
    named, stays = noun.startswith("<room:"), end.cell in me.here
    turns_in = link == "in" and end.cell == me.cell
    if re.search(r"end of (the|this) $", before):
        if not me.is_in(me.cell, noun):
            yield "one is not in a corridor"
    elif link in ("down", "up", "along", "follow"):
        way = end.heading if end.cell == me.cell else me.heading
        line = me.world.line(me.cell, way)
        if not (me.is_in(line[0], noun) if line else me.can_go(way)):
            yield "no corridor leads that way"
    elif re.search(r"(leave|exit|out of|out|cross|across|through) (the|this) $", before):
        if not me.is_in(me.cell, noun):
            yield "one is not in it"
        if stays and not re.search(r"(to|towards?) the <thing:", text):
            yield "it does not lead out"
    elif text.startswith("you are") or (stays and re.match("stop|wait|stand", text)) or turns_in:
        if not me.is_in(me.cell, noun):
            yield "one is not in it"
    elif not me.is_in(end.cell, noun):
        yield "it leads elsewhere"
    elif stays and me.cell not in me.world.doorways:
        yield "one is already in it"
    elif not (named and me.familiar) and me.cell not in me.world.doorways:
        doors = me.things(noun)
        meant = [door for door in doors if end.cell in Person(me.world, (door.beyond, 0)).here]
        rivals = me.things("door") if order else doors
        yield from _picked(me, doors if len(doors) > 1 else rivals, meant, order, place, text)
