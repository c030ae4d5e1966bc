"""Satisfaction as a game goes on: for the leg in hand, and for the whole dialogue."""

from jointnlg.dialogue.reward import RewardSettings
from jointnlg.game.navigation import Game


class Satisfaction:
    """The leg in hand is the furthest that the follower has come."""

    def __init__(self, game: Game, reward: RewardSettings) -> None:
        self._game, self._reward = game, reward
        route = game.route(game.pose)
        self._legs, self._moves = route.legs, route.leg_moves
        self._first_turn = game.turns + 1

    def of_leg(self, turn_over: bool) -> float:
        """After an instruction. If that finished the leg, the next one begins."""
        game = self._game
        if game.tripped:
            return 0.0
        route = game.route(game.pose)
        share = 1 - route.leg_moves / self._moves if route.legs == self._legs else 0.0
        reached, turns = route.legs < self._legs, game.turns - self._first_turn + 1
        if reached:
            self._legs, self._moves = route.legs, route.leg_moves
            self._first_turn = game.turns + turn_over
        return self._reward.satisfaction(reached, share, turns, game.turns_per_leg)

    def of_dialogue(self) -> float:
        """A lost game counts as having used every turn."""
        game = self._game
        turns = game.limit if game.tripped else game.turns
        return self._reward.satisfaction(game.arrived, game.share_done(), turns, game.limit)
