"""Games between people and trained policies. Each action is stored before it is answered."""

import json
import sqlite3
import time
from collections.abc import Mapping
from random import Random
from secrets import choice
from statistics import fmean

from jointnlg.agents.episodes import play
from jointnlg.agents.protocol import Instructor
from jointnlg.corpora.annotation import features
from jointnlg.dialogue.live import LiveDialogue
from jointnlg.dialogue.simulation import stream
from jointnlg.errors import RequestError
from jointnlg.follower.simulated import Follower
from jointnlg.game.hunt import Hunt, new_game
from jointnlg.game.navigation import Game
from jointnlg.language.speaking import FIRST, speak_turn
from jointnlg.play.log import Log, admit, person_of
from jointnlg.play.scene import seen
from jointnlg.speaker.draft import Utterance
from jointnlg.storage import Json
from jointnlg.world.grid import DOWN, UP, USE

MOVES = {"forward": "F", "back": "B", "left": "L", "right": "R", "use": USE, "up": UP, "down": DOWN}
_ABANDONED = 15 * 60  # seconds without an action, after which a game no longer counts for balance
_SIMULATED = 200  # dialogues behind the simulator's prediction
_MOST_MOVES = 1000  # in a turn


class Games:
    """A study's games. Players never learn which system speaks, and systems share worlds."""

    def __init__(
        self,
        log: Log,
        agents: Mapping[str, Instructor],
        checksums: Mapping[str, str],
        seed: int = 0,
    ) -> None:
        self.log, self.agents, self._seed = log, agents, seed
        for name, agent in agents.items():
            if log.register(name, checksums[name]):
                row = name, checksums[name], json.dumps(_simulated(agent, seed))
                with log.transaction() as db:
                    db.execute("INSERT INTO systems VALUES (?, ?, ?)", row)

    def current(self, token: str | None) -> Json:
        with self.log.transaction() as db:
            row = self._latest(db, person_of(db, token))
            return self._page(row, self.dialogue(row)) if row else self._welcome()

    def _welcome(self) -> Json:
        settings = next(iter(self.agents.values())).env.simulation.settings  # which all share
        rules = {"signs": True, "compass": settings.follower.compass} if settings.version else {}
        return {"phase": "welcome"} | rules

    def start(self, token: str | None, scripted: bool) -> tuple[Json, str]:
        """Start a game, unless the player's last one is still to be finished."""
        with self.log.transaction() as db:
            person, token = admit(db, token, scripted)
            row = self._latest(db, person)
            if row is None or row["answers"] is not None:
                system, world = self._assign(db, person)
                simulation = self.agents[system].env.simulation
                task = simulation.task(stream(self._seed, "test", world, "world"))
                dialogue = self._begin(system, new_game(task, simulation.settings.turns_per_leg))
                self._speak(system, world, dialogue)
                values = person, system, world, json.dumps(dialogue.to_json()), time.time()
                db.execute("INSERT INTO games VALUES (NULL, ?, ?, ?, ?, 0, ?, NULL, NULL)", values)
                row = self._own(db, token)
            return self._page(row, self.dialogue(row)), token

    def act(self, token: str | None, step: int, action: str) -> Json:
        """Take an action. ``step`` counts those before it, so that none is taken twice."""
        with self.log.transaction() as db:
            row = self._own(db, token)
            if row["outcome"] is not None or step != row["steps"]:
                raise RequestError(409, "the game has moved on. Fetch it again.")
            dialogue, ending, now = self.dialogue(row), action, time.time()
            if action in MOVES:
                ending = dialogue.move(MOVES[action]) or "done" * (
                    len(dialogue.trail) > _MOST_MOVES
                )
            outcome = self._close_turn(db, row, dialogue, ending) if ending else None
            db.execute(
                "INSERT INTO actions VALUES (?, ?, ?, ?)",
                [row["id"], step, action, round(now - row["touched"], 3)],
            )
            db.execute(
                "UPDATE games SET state = ?, steps = ?, touched = ?, outcome = ? WHERE id = ?",
                [json.dumps(dialogue.to_json()), step + 1, now, outcome, row["id"]],
            )
            return self._page(self._own(db, token), dialogue)

    def answer(self, token: str | None, answers: Json) -> Json:
        with self.log.transaction() as db:
            row = self._own(db, token)
            if row["outcome"] is None or row["answers"] is not None:
                raise RequestError(409, "the questionnaire is answered once, after the game.")
            db.execute(
                "UPDATE games SET answers = ? WHERE id = ?", [json.dumps(answers), row["id"]]
            )
            return {"phase": "thanks"}

    def dialogue(self, row: sqlite3.Row) -> LiveDialogue:
        state = json.loads(row["state"])
        game = (Hunt if state["game"]["task"]["puzzle"] else Game).from_json(state["game"])
        dialogue = self._begin(row["system"], game)
        dialogue.restore(state)
        return dialogue

    def _latest(self, db: sqlite3.Connection, person: int | None) -> sqlite3.Row | None:
        query = "SELECT * FROM games WHERE person = ? ORDER BY id DESC LIMIT 1"
        row: sqlite3.Row | None = db.execute(query, [person]).fetchone()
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

    def _close_turn(
        self, db: sqlite3.Connection, row: sqlite3.Row, dialogue: LiveDialogue, ending: str
    ) -> str | None:
        """Return the outcome if the game is over, and else have the next turn said."""
        game = dialogue.game
        for exchange, ways in zip(dialogue.finish_turn(ending), dialogue.ways, strict=True):
            facts = _facts(dialogue, exchange.said, ways) | {"observed": exchange.reaction}
            db.execute(
                "INSERT INTO instructions VALUES (?, ?, ?)",
                [row["id"], game.turns, json.dumps(facts)],
            )
        if not dialogue.ended:
            self._speak(row["system"], row["world"], dialogue)
            return None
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

    def _page(self, row: sqlite3.Row, dialogue: LiveDialogue) -> Json:
        if row["answers"] is not None:
            return {"phase": "thanks"}
        game = dialogue.game
        page = {"hunt": game.task.puzzle is not None, "turn": game.turns}
        if row["outcome"] is not None:
            return page | {"phase": "questions", "ending": json.loads(row["outcome"])["ending"]}
        words = speak_turn([said.instruction for said in dialogue.turn])
        hearer = dialogue.composer.hearer
        return page | {
            "phase": "playing",
            "step": row["steps"],
            "words": words,
            "view": seen(dialogue.view(), hearer.plain, hearer.compass),
        }


def _facts(dialogue: LiveDialogue, said: Utterance, ways: list[str]) -> Json:
    """Describe an instruction, with the simulated follower's chance of each reaction to it."""
    command, readings = said.command, len(ways)
    under = 1.0 if readings > 1 else dialogue.follower.settings.doubt * command.bare
    rows = [dialogue.follower.odds(features(command, unclear)) for unclear in (False, True)]
    chances = [
        (1 - under) * a / sum(rows[0]) + under * b / sum(rows[1])
        for a, b in zip(*rows, strict=True)
    ]
    facts = {
        "text": said.words if said.instruction.join == FIRST else f"then {said.words}",
        "type": said.instruction.type,
        "need": said.need,
        "readings": readings,
        "predicted": chances if readings else [0.0, 0.0, 0.0, 1.0],
    }
    stays = command.until and command.until.stay and ways == [""]  # as in "you are in the kitchen"
    return facts | {"stays": True, "predicted": [1.0, 0.0, 0.0, 0.0]} if stays else facts


def _simulated(instructor: Instructor, seed: int) -> Json:
    outcomes = [
        play(*instructor, seed, "test", n, familiar=False).outcome for n in range(_SIMULATED)
    ]
    return {
        name: fmean(getattr(each, name) for each in outcomes)
        for name in ("success", "turns", "satisfaction")
    }
