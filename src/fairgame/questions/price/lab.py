"""`Lab`: plays the trials of one pricing, each on games that no earlier one has seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fairgame.errors import InputError
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evaluator import Evaluator
from fairgame.players.match import Match
from fairgame.questions.price.card_set import CardSet
from fairgame.questions.price.trials import Arm, Trial

FRESH_GAMES = 10**10  # between the first games of two trials
MIN_GAMES = 60


@dataclass
class Lab:
    """`match` has the good player in every seat. `trials` counts those played so far."""

    evaluator: Evaluator
    match: Match
    cards: CardSet
    allowances: Allowances
    trials: int = 0

    def trial(
        self, purpose: str, arms: Sequence[Arm] | None, costs: Mapping[int, int] | None = None, quick: bool = False
    ) -> Trial:
        """Play a trial on the allowance of that name. With new `costs`, players train on. A `quick` one has one."""
        self.evaluator.prepare(self.match)
        games = max(self.evaluator.games_for(self.match, self.allowances[purpose]), MIN_GAMES)
        run = self.evaluator.run(self.with_costs(costs) if costs else self.match, games)
        run = run._replace(first=self.trials * FRESH_GAMES, replicates=1 if quick else run.replicates)
        self.trials += 1
        return Trial(run, self.cards, arms)

    def with_costs(self, costs: Mapping[int, int]) -> Match:
        changes = [change for card, cost in costs.items() for change in self.cards.changes(card, cost)]
        return self.match.trained_on_from(self.match).replace(changes=changes)

    def allows(self, card: int, cost: int) -> bool:
        """Say whether the rules accept a cost."""
        try:
            self.with_costs({card: cost})
        except InputError:
            return False
        return True
