"""Drives the turn engine with an agent's decisions, one numbered action at a time."""

from collections.abc import Sequence
from typing import Literal

from jointnlg.core.storage import Json
from jointnlg.dialogue.engine import Dialogue, Exchange
from jointnlg.speaker.decisions import REPEAT

State = Sequence[int]  # the number of each variable's value
# A baseline can ask for `info["suggested"]`: the action that continues the realiser's likeliest
# true wording, or the likeliest with the detail that content selection asked for.
Suggestion = Literal["likeliest", "detailed"] | None
_PARAPHRASE_ACTIONS = 5  # before its words: repair, count, level, type and detail


class DecisionDialogue(Dialogue):
    suggest: Suggestion = None
    skips_forced = False  # whether a step goes on through the decisions that have one legal action
    decisions = 0  # taken so far

    def observe(self) -> tuple[State, Json]:
        """Return all that an agent is given: the observation and ``info``."""
        composer = self.composer
        legal = composer.legal
        info: Json = {"legal": legal.actions, "prior": legal.uniform, "masked": False}
        if composer.place and not self.ended:
            draft = composer.draft
            if len(legal.actions) > 1:
                info["prior"] = self.lookup.prior(
                    draft.type, draft.wording, draft.need, legal.choices
                )
            if self.suggest:
                info["suggested"] = self._suggested()
        elif self.ended or composer.draft.due in ("move", "join"):
            info |= self.product.outlook()
        if not composer.place and len(legal.actions) > 1 and (habits := self.simulation.habits):
            prior = habits.prior(composer.draft, legal.choices, composer.offer.levels)
            info["prior"] = prior or legal.uniform
        info["balance"] = composer.balances()
        return composer.state, info

    def step(self, action: int) -> tuple[State, float, Json]:
        """Take an action. One that is masked costs more, and stands for a legal one."""
        composer, taken = self.composer, 1
        if composer.draft.decision == "move":
            self.open_turn()
        legal = composer.legal.choice_of.get(action)
        said = composer.choose(legal or self.choice_for(action))
        while self.skips_forced and said is None and len(composer.legal.choices) == 1:
            said, taken = composer.choose(composer.legal.choices[0]), taken + 1
        reward, self.decisions = -self.reward.action_cost * taken, self.decisions + taken
        if said is None:
            state, info = self.observe()
        else:
            exchange = self.hear(said)
            if said.repair == REPEAT:  # It is one action, but costs what a paraphrase would.
                reward *= _PARAPHRASE_ACTIONS + len(said.instruction.wording)
            reward += exchange.earned
            if turn_over := self.is_cut_short or not composer.draft.left:
                reward -= self.close_turn()
            else:
                composer.continue_turn()
            state, info = self.observe()
            info |= self._report(exchange, turn_over)
        if legal is None:
            reward, info["masked"] = reward - self.reward.masked_cost, True
        return state, reward, info

    def choice_for(self, action: int) -> str:
        legal = self.composer.legal
        return legal.choice_of.get(action) or legal.choices[action % len(legal.choices)]

    def _report(self, exchange: Exchange, turn_over: bool) -> Json:
        said, (satisfaction, probability, cas) = exchange.said, exchange.factors
        report = {
            "instruction": said.command.words,
            "type": said.instruction.type,
            "reaction": exchange.reaction,
            "turn_over": turn_over,
            "satisfaction": satisfaction,
            "probability": probability,
            "cas": cas,
            "progress": exchange.progress,
            "on_plan": exchange.on_plan,
            "contradiction": said.detail not in said.given,
            "forfeit": self.forfeit,
            "quality": self.product.quality,
        }
        return report | self.ending() if self.ended else report

    def _suggested(self) -> int:
        composer, draft, simulation = self.composer, self.composer.draft, self.simulation
        best = simulation.lookup.likeliest(
            simulation.grammar.types[draft.type],
            draft.wording,
            draft.need,
            composer.content.facts,
            draft.detail if self.suggest == "detailed" else composer.enforced,
        )
        choices, actions, *_ = composer.legal
        return actions[choices.index(best[len(draft.wording)])] if best else actions[0]
