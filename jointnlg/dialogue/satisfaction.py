"""Satisfaction as a game goes on: for the leg in hand, and for the whole dialogue."""

from jointnlg.dialogue.reward import RewardSettings
from jointnlg.game.navigation import Game


class Satisfaction:
    """Keeps track of the leg in hand, which is the furthest that the follower has come."""

    def __init__(self, game: Game, reward: RewardSettings) -> None:
        self._game, self._reward = game, reward
        route = game.route(game.pose)
        self.leg = route.legs, route.leg_moves, game.turns + 1  # the last is its first turn

    def of_leg(self, turn_over: bool) -> float:
        """Judge the leg after an instruction. If that finished the leg, the next one begins."""
        game, (legs, moves, first_turn) = self._game, self.leg
        if game.tripped:
            return 0.0
        route = game.route(game.pose)
        share = 1 - route.leg_moves / moves if route.legs == legs > 0 else 0.0
        if reached := route.legs < legs:
            self.leg = route.legs, route.leg_moves, game.turns + turn_over
        turns = game.turns - first_turn + 1
        reached = reached or not route.legs  # as it stays while one is told to stop
        return self._reward.satisfaction(reached, share, turns, game.turns_per_leg)

    def of_dialogue(self) -> float:
        """Judge the whole dialogue. A lost game counts as having used every turn."""
        game = self._game
        turns = game.limit if game.tripped else game.turns
        return self._reward.satisfaction(game.arrived, game.share_done(), turns, game.limit)
