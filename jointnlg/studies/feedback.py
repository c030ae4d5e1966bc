"""What the game tells a player of their own actions: the steps, a press, and how it all ended."""

from collections.abc import Set
from itertools import pairwise, takewhile

from jointnlg.core.storage import Json
from jointnlg.dialogue.live import LiveDialogue
from jointnlg.tasks.hunt import Hunt
from jointnlg.tasks.navigation import Game
from jointnlg.world.grid import DELTAS, Cell

BLOCKED = "A wall is in the way."
NOTHING_TO_USE = "There is nothing to press here. Stand right in front of it, and face it."
HELPED = "You asked for help, which cost a turn."
NOT_MOVED = "You pressed Done without moving, which cost a turn."
ALREADY_DONE = "A press ends the turn by itself, so Done was ignored. The words above are new."


def steps_walked(dialogue: LiveDialogue) -> int:
    """Count the steps ahead since the player last turned or got new words, less the steps back."""
    here, heading = dialogue.trail[-1]
    ahead = DELTAS[heading]
    straight = takewhile(
        lambda pair: (
            pair[1].heading == heading and pair[0].cell - pair[1].cell in (0, ahead, -ahead)
        ),
        pairwise(reversed(dialogue.trail)),
    )
    start = [here, *(earlier.cell for _, earlier in straight)][-1]
    return (here - start) // ahead


def goal_of(game: Game) -> str:
    """Name the place that the player was led to, if it has a name."""
    world = game.world
    if game.goal in world.landmarks and not game.task.to_room:
        return world.spelling(world.landmarks[game.goal].name)
    return world.spelling(world.area(game.goal).name or "")


def press_notice(game: Hunt, standing: Set[Cell], entered: int) -> str:
    """Say what the press of the button in front of the player did.

    Args:
        game: The game after the press.
        standing: The closed doors and active alarms before it.
        entered: How much of the safe's code had been entered before it.
    """
    cleared, length = standing - game.standing, len(game.puzzle.code)
    effects = ["A door has opened."] * bool(cleared & game.puzzle.doors)
    effects += ["An alarm is now off."] * bool(cleared & game.puzzle.alarms)
    if entered < game.entered:
        part = f"That is {game.entered} of {length} in the safe's code."
        effects.append("The safe is open!" if game.entered == length else part)
    elif 0 < entered < length:
        effects.append(f"That reset the safe's code, to {game.entered} of {length}.")
    control = game.world.controls[game.pose.cell]
    what = f"{control.colour} {control.noun}".strip()
    return " ".join([f"You pressed the {what}.", *(effects or ["Nothing happened."])])


def hunt_progress(game: Hunt) -> tuple[Json, set[Cell]]:
    """Return how far the safe's code has got, for the page, and the buttons that are lit."""
    puzzle = game.puzzle
    spent = {cell for cell, each in puzzle.effects.items() if each and not each & game.standing}
    code = {"code": [game.entered, len(puzzle.code)]} if game.entered else {}
    return code, spent | {*puzzle.code[: game.entered]}
