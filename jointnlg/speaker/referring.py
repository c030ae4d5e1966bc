"""What can truthfully be said about the button or the trophy that is due."""

from jointnlg.follower.readings import controls_meant
from jointnlg.language.commands import Target
from jointnlg.language.grammar import ABSENT
from jointnlg.language.parsing import PLACES
from jointnlg.speaker.content import Option, option
from jointnlg.world.grid import TROPHY, Cell
from jointnlg.world.view import View

REFER = "refer"  # the level of such an instruction
CLOSER = "closer"


def reference(view: View, cell: Cell) -> tuple[str, Option, str] | None:
    """The instruction's type and content, and the first of REFERENCES that singles it out.

    It is CLOSER if none does. There is no reference to what is out of view.
    """
    meant = next((each for each in view.controls if each.cell == cell), None)
    if meant is None:
        return None
    if meant.noun == TROPHY:
        return "take", option(REFER, {}, {}), ABSENT
    bare = Target("use", meant.noun)
    coloured = bare._replace(colour=meant.colour)

    def settles(target: Target) -> bool:
        return controls_meant(target, view) == [meant]

    def place(target: Target) -> str | None:
        return next(
            (words for words, at in PLACES.items() if settles(target._replace(bearing=at))), None
        )

    def rivals(noun: str) -> tuple[int, int]:
        with_colour, without = (each._replace(beside=noun) for each in (coloured, bare))
        return len(controls_meant(without, view)), len(controls_meant(with_colour, view))

    beside = min(meant.beside, key=rivals, default=None)
    values = {
        "hue": meant.colour,
        "place": place(bare),
        "hue_place": place(coloured),
        "beside": beside,
    }
    settling = {
        ABSENT: settles(bare),
        "colour": settles(coloured),
        "landmark": beside and rivals(beside)[0] == 1,
        "position": values["place"],
        "colour landmark": beside and rivals(beside)[1] == 1,
        "colour position": values["hue_place"],
        CLOSER: True,
    }
    first = next(name for name, holds in settling.items() if holds)
    return "press", option(REFER, {}, values, "one" if first == ABSENT else "either"), first
