"""Games between people and trained policies. Each action is stored before it is answered."""

import json
import sqlite3
import time
from collections.abc import Mapping
from random import Random
from secrets import choice
from statistics import fmean
from typing import NamedTuple

from jointnlg.agents.episodes import play
from jointnlg.agents.protocol import Instructor
from jointnlg.core.errors import RequestError
from jointnlg.core.rules import rules
from jointnlg.core.storage import Json
from jointnlg.dialogue.live import LiveDialogue
from jointnlg.dialogue.settings import HUNT
from jointnlg.dialogue.simulation import stream
from jointnlg.follower.simulated import Follower
from jointnlg.language.speaking import speak_turn
from jointnlg.studies import feedback
from jointnlg.studies.log import Log, System, admit, person_of
from jointnlg.studies.refit import facts_of
from jointnlg.studies.scene import behind, place_of, seen
from jointnlg.tasks.hunt import Hunt, new_game
from jointnlg.tasks.navigation import Game
from jointnlg.world.grid import DOWN, UP, USE

MOVES = {"forward": "F", "back": "B", "left": "L", "right": "R", "use": USE, "up": UP, "down": DOWN}
_ABANDONED = 15 * 60  # seconds without an action, after which a game no longer counts for balance
_SIMULATED = 200  # dialogues behind the simulator's prediction
_MOST_MOVES = 1000  # in a turn
_IGNORE_WARNINGS = """
UPDATE instructions SET facts = json_set(facts, '$.observed', 'undesired')
WHERE game = ? AND json_extract(facts, '$.observed') = 'perform'
AND ? IN (SELECT value FROM json_each(facts, '$.alarms'))
"""
_KEPT = 200  # games that are kept in memory between moves


class _Turn(NamedTuple):
    """A game as it stands, with the stored text that it was read from or written to."""

    state: str
    body: Json  # what that text holds, with the last action's notice and the count of steps
    dialogue: LiveDialogue


class Games:
    """A study's games. Players never learn which system speaks, and systems share worlds.

    Each method returns what the player's page is to show next. Its ``shown`` is the id of the game
    on the page that sent the request, so that a late or repeated request is not taken for another.

    Args:
        log: Where the games are stored.
        agents: Each system's agent, by the system's name. All have the same environment settings.
        checksums: By which the log knows each system again.
        seed: It chooses the worlds and the wording.
    """

    def __init__(
        self,
        log: Log,
        agents: Mapping[str, Instructor],
        checksums: Mapping[str, str],
        seed: int = 0,
    ) -> None:
        self.log, self.agents, self._seed = log, agents, seed
        self._turns: dict[int, _Turn] = {}
        settings = next(iter(agents.values())).env.simulation.settings
        self._one_building = bool(settings.map)
        self._task: Json = {"hunt": settings.kind == HUNT, "compass": settings.follower.compass}
        rows = [
            (name, checksums[name], json.dumps(_simulated(agent, seed)), rules())
            for name, agent in agents.items()
            if log.is_new(name, System(checksums[name], rules()))
        ]
        with log.transaction() as db:
            db.executemany("INSERT INTO systems VALUES (?, ?, ?, ?)", rows)
        self._of_other_rules = {n for n, each in log.systems().items() if each.rules != rules()}

    def current(self, token: str | None) -> Json:
        with self.log.transaction() as db:
            row = self._latest(db, person_of(db, token))
            return self._page(row) if row else {"phase": "welcome"} | self._task

    def start(
        self, token: str | None, scripted: bool, shown: str | None = None
    ) -> tuple[Json, str]:
        """Start a game, unless the player's last one is still to be finished.

        A drawn world is played once by each person, who would know the way a second time.
        """
        with self.log.transaction() as db:
            person, token = admit(db, token, scripted)
            row = self._latest(db, person)
            if row is None or (self._page(row).get("more") and self._is_shown(row, shown)):
                system, world = self._assign(db, person)
                simulation = self.agents[system].env.simulation
                task = simulation.task(stream(self._seed, "test", world, "world"))
                dialogue = self._begin(system, new_game(task, simulation.settings.turns_per_leg))
                self._speak(system, world, dialogue)
                values = person, system, world, json.dumps(dialogue.to_json()), time.time()
                db.execute("INSERT INTO games VALUES (NULL, ?, ?, ?, ?, 0, ?, NULL, NULL)", values)
            return self._page(self._own(db, token)), token

    def act(self, token: str | None, step: int, action: str, shown: str | None = None) -> Json:
        """Take an action. ``step`` counts those before it, so that none is taken twice."""
        with self.log.transaction() as db:
            row = self._own(db, token)
            if not self._goes_on(row) or step != row["steps"] or not self._is_shown(row, shown):
                raise RequestError(409, "the game has moved on. Fetch it again.")
            (_, body, dialogue), now = self._turn(row), time.time()
            del self._turns[row["id"]]  # It is about to differ from what is stored.
            outcome, body = self._advance(db, row, dialogue, body, action)
            state = json.dumps(body)
            db.execute(
                "INSERT INTO actions VALUES (?, ?, ?, ?)",
                [row["id"], step, action, round(now - row["touched"], 3)],
            )
            db.execute(
                "UPDATE games SET state = ?, steps = ?, touched = ?, outcome = ? WHERE id = ?",
                [state, step + 1, now, outcome, row["id"]],
            )
            # A new turn is read back, so it is the same with or without a restart.
            if len(dialogue.trail) > 1:
                self._turns[row["id"]] = _Turn(state, body, dialogue)
            return self._page(self._own(db, token))

    def _advance(
        self, db: sqlite3.Connection, row: sqlite3.Row, live: LiveDialogue, body: Json, action: str
    ) -> tuple[str | None, Json]:
        """Return the outcome, if the action ends the game, and the state that is to be stored."""
        if action == "done" and body.get("pressed"):
            return None, body | {"notice": feedback.ALREADY_DONE, "pressed": False}
        game, cell = live.game, live.trail[-1].cell
        ending, notice = _take(live, action)
        paces = body.get("paces", 0) + (live.trail[-1].cell != cell)
        extras = {"notice": notice, "paces": paces, "pressed": ending == "used"}
        if not ending:  # Only the trail has changed, and the building takes long to write out.
            return None, body | live.trail_to_json() | extras
        before = (game.standing, game.entered) if isinstance(game, Hunt) else (frozenset(), 0)
        has_moved = len(live.trail) > 1
        reactions = self._judge(db, row, live, ending)
        if ending == "used" and isinstance(game, Hunt) and not game.over:
            extras["notice"] = feedback.press_notice(game, *before)
        elif "hesitate" in reactions and not has_moved:
            extras["notice"] = feedback.NOT_MOVED
        if not live.ended:
            self._speak(row["system"], row["world"], live)
        return _outcome(live) if live.ended else None, live.to_json() | extras

    def answer(self, token: str | None, answers: Json, shown: str | None = None) -> Json:
        """Store the answers to the questionnaire."""
        with self.log.transaction() as db:
            row = self._own(db, token)
            if row["outcome"] is None or row["answers"] or not self._is_shown(row, shown):
                raise RequestError(409, "the questionnaire is answered once, after the game.")
            db.execute(
                "UPDATE games SET answers = ? WHERE id = ?", [json.dumps(answers), row["id"]]
            )
            return self._page(self._own(db, token))

    def _goes_on(self, row: sqlite3.Row) -> bool:
        """A game that was begun under other rules takes no more moves."""
        return row["outcome"] is None and row["system"] in self.agents

    def _is_shown(self, row: sqlite3.Row, shown: str | None) -> bool:
        return shown in (None, self.log.screen_id(row["id"]))

    def _turn(self, row: sqlite3.Row) -> _Turn:
        """Return the game as it is stored, from memory if that has the same."""
        turn = self._turns.pop(row["id"], None)
        if turn is None or turn.state != row["state"]:
            body = json.loads(row["state"])
            turn = _Turn(row["state"], body, self._restore(row["system"], body))
        if len(self._turns) >= _KEPT:
            del self._turns[next(iter(self._turns))]
        self._turns[row["id"]] = turn
        return turn

    def dialogue(self, row: sqlite3.Row) -> LiveDialogue:
        """Return the dialogue of a row of the table of games."""
        return self._restore(row["system"], json.loads(row["state"]))

    def _restore(self, system: str, state: Json) -> LiveDialogue:
        game = (Hunt if state["game"]["task"]["puzzle"] else Game).from_json(state["game"])
        dialogue = self._begin(system, game)
        dialogue.restore(state)
        return dialogue

    def _latest(self, db: sqlite3.Connection, person: int | None) -> sqlite3.Row | None:
        """Return the person's last game, if it still bears on what they are shown.

        One under other rules does if it was finished, or has shown them the study's drawn world.
        """
        query = "SELECT * FROM games WHERE person = ? ORDER BY id DESC LIMIT 1"
        row: sqlite3.Row | None = db.execute(query, [person]).fetchone()
        if row and row["system"] in self._of_other_rules:
            return row if row["outcome"] or self._one_building else None
        return row if row and row["system"] in self.agents else None

    def _own(self, db: sqlite3.Connection, token: str | None) -> sqlite3.Row:
        if (row := self._latest(db, person_of(db, token))) is None:
            raise RequestError(404, "you have no game. Start one.")
        return row

    def _assign(self, db: sqlite3.Connection, person: int) -> tuple[str, int]:
        """Pick the system with the fewest games, and the first world new to it and the player."""
        games = db.execute(
            "SELECT system, world, person, outcome IS NOT NULL OR touched > ? AS counts FROM games "
            "JOIN people ON people.id = person "
            "WHERE scripted = (SELECT scripted FROM people WHERE id = ?)",
            [time.time() - _ABANDONED, person],
        ).fetchall()
        counts = {
            name: sum(g["counts"] for g in games if g["system"] == name) for name in self.agents
        }
        system = choice([name for name in counts if counts[name] == min(counts.values())])
        used = {
            g["world"]
            for g in games
            if (g["system"] == system and g["counts"]) or g["person"] == person
        }
        return system, next(world for world in range(len(used) + 1) if world not in used)

    def _begin(self, system: str, game: Game) -> LiveDialogue:
        """Begin a dialogue with a stranger to the building, as every player is."""
        simulation = self.agents[system].env.simulation
        stranger = Follower(
            simulation.settings.follower, simulation.reactions, simulation.parser, False, Random(0)
        )
        return LiveDialogue(simulation, game, stranger)

    def _speak(self, system: str, world: int, dialogue: LiveDialogue) -> None:
        env, agent = self.agents[system]
        agent.begin(stream(self._seed, "test", world, f"turn {dialogue.game.turns}"), False)
        env.dialogue, dialogue.suggest = dialogue, agent.suggest
        dialogue.speak(agent.act)

    def _judge(
        self, db: sqlite3.Connection, row: sqlite3.Row, dialogue: LiveDialogue, ending: str
    ) -> list[str]:
        """End the turn, and store and return the reaction to each of its instructions."""
        game, described = dialogue.game, facts_of(dialogue)
        reactions = [exchange.reaction for exchange in dialogue.finish_turn(ending)]
        for facts, reaction in zip(described, reactions, strict=True):
            values = [row["id"], game.turns, json.dumps(facts | {"observed": reaction})]
            db.execute("INSERT INTO instructions VALUES (?, ?, ?)", values)
        if game.tripped:  # A warning of that alarm was not heeded, in whichever turn it came.
            db.execute(_IGNORE_WARNINGS, [row["id"], game.tripped.cell])
        return reactions

    def _page(self, row: sqlite3.Row) -> Json:
        page = {"id": self.log.screen_id(row["id"]), "person": row["person"]} | self._task
        if row["outcome"] is not None and row["answers"] is None:
            outcome = json.loads(row["outcome"])
            page |= {"phase": "questions", "ending": outcome["ending"], "turn": outcome["turns"]}
            if row["system"] not in self.agents:  # A game under other rules cannot be drawn.
                return page
            dialogue = self._turn(row).dialogue
            return page | _picture(dialogue) | {"goal": feedback.goal_of(dialogue.game)}
        if not self._goes_on(row):
            return page | {"phase": "thanks", "more": not self._one_building}
        _, body, dialogue = self._turn(row)
        return page | {
            "phase": "playing",
            "turn": dialogue.game.turns,
            "limit": dialogue.game.limit,
            "step": row["steps"],
            "words": speak_turn([said.instruction for said in dialogue.turn]),
            "notice": body.get("notice", ""),
            "walked": feedback.steps_walked(dialogue),
            "paces": body.get("paces", 0),
            **_picture(dialogue),
        }


def _picture(dialogue: LiveDialogue) -> Json:
    """Return all that the page needs to draw what the player sees."""
    game, view = dialogue.game, dialogue.view()
    found: Json = {"view": seen(view, dialogue.composer.hearer.compass), "behind": behind(view)}
    if isinstance(game, Hunt):
        code, lit = feedback.hunt_progress(game)
        found |= code | {"lit": [place_of(view, c.cell) for c in view.controls if c.cell in lit]}
    return found


def _outcome(dialogue: LiveDialogue) -> str:
    game = dialogue.game
    turns = game.limit if game.tripped else game.turns
    success, brevity = dialogue.reward.satisfaction_terms(
        game.arrived, game.share_done(), turns, game.limit
    )
    return json.dumps(
        {
            "ending": "won" if game.arrived else "alarm" if game.tripped else "out of turns",
            "turns": game.turns,
            "graded_success": success,
            "brevity": brevity,
            "satisfaction": dialogue.ending()["dialogue_satisfaction"],
        }
    )


def _take(dialogue: LiveDialogue, action: str) -> tuple[str, str]:
    """Take an action. Return how it ends the turn, if it does, and what to tell the player."""
    if action not in MOVES:
        return action, feedback.HELPED * (action == "help")
    ending = dialogue.move(MOVES[action]) or "done" * (len(dialogue.trail) > _MOST_MOVES)
    if ending or dialogue.trail[-1] != dialogue.trail[-2]:
        return ending, ""
    vain = {"use": feedback.NOTHING_TO_USE, "forward": feedback.BLOCKED, "back": feedback.BLOCKED}
    return "", vain.get(action, "")


def _simulated(instructor: Instructor, seed: int) -> Json:
    outcomes = [
        play(*instructor, seed, "test", n, familiar=False).outcome for n in range(_SIMULATED)
    ]
    return {
        name: fmean(getattr(each, name) for each in outcomes)
        for name in ("success", "turns", "satisfaction")
    }
