"""Referring expressions for the button or the trophy that is due in a treasure hunt."""

from jointnlg.follower.readings import controls_meant
from jointnlg.language.commands import Target
from jointnlg.language.grammar import ABSENT
from jointnlg.language.meanings import PLACES, Meaning
from jointnlg.speaker.situation import Content, Situation, content
from jointnlg.world.survey import LEFT, RIGHT
from jointnlg.world.view import VisibleControl

REFER = "refer"  # the level of an instruction to use a control
CLOSER = "closer"  # the choice to lead the follower nearer before referring


def due_control(now: Situation) -> VisibleControl | None:
    """Return the control that is to be used next, if it is in view."""
    return next((each for each in now.view.controls if each.cell == now.goal), None)


def press_content(now: Situation) -> Content:
    meaning, first = _describe(now)
    return content({}, meaning, "one" if first == ABSENT else "either")


def settled_by(now: Situation) -> str:
    """Return the first of REFERENCES that singles the due control out, or CLOSER if none does."""
    return _describe(now)[1]


def _describe(now: Situation) -> tuple[Meaning, str]:
    if (meant := due_control(now)) is None:
        return {}, "out of sight"
    view, bare = now.view, Target("use", meant.noun)
    coloured = bare._replace(colour=meant.colour)

    # Buttons along a side wall stand one behind the other, and are all on that side.
    wall = (meant.wall - view.pose.heading) % 4
    holds = {
        "left": meant.slant < 0 and wall != RIGHT,
        "right": meant.slant > 0 and wall != LEFT,
        "middle": all(each.wall == view.pose.heading for each in controls_meant(bare, view)),
    }
    true_places = [at for at in PLACES if holds.get(at, True)]

    def settles(target: Target) -> bool:
        return controls_meant(target, view) == [meant]

    # A person reads the whole turn before moving, so the place must fit no other button by then.
    as_read = view.at(now.opened or view.pose)

    def place(target: Target) -> str | None:
        for placed in (target._replace(bearing=at) for at in true_places):
            if settles(placed) and all(
                c.cell == meant.cell for c in controls_meant(placed, as_read)
            ):
                return placed.bearing
        return None

    def rivals(noun: str) -> tuple[int, int]:
        with_colour, without = (each._replace(beside=noun) for each in (coloured, bare))
        return len(controls_meant(without, view)), len(controls_meant(with_colour, view))

    beside = min(meant.beside, key=rivals, default=None)
    meaning = Meaning(hue=meant.colour, place=place(bare), hue_place=place(coloured), beside=beside)
    settling = {
        ABSENT: settles(bare),
        "colour": settles(coloured),
        "landmark": beside and rivals(beside)[0] == 1,
        "position": meaning["place"],
        "colour landmark": beside and rivals(beside)[1] == 1,
        "colour position": meaning["hue_place"],
    }
    return meaning, next((name for name, does in settling.items() if does), CLOSER)
