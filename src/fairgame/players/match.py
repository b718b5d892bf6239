"""A match: a game, one set of rules, and a player for each seat."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from fairgame.authoring import values
from fairgame.authoring.command_text import python_call, shell_quote
from fairgame.authoring.error_locations import locating_errors
from fairgame.authoring.metrics import Catalogue
from fairgame.authoring.rules import rule_values, rules_with_changes
from fairgame.concurrency import cached_property, exclusively
from fairgame.engine.engine import Engine, Program
from fairgame.engine.layout import Layout, SeatConfig
from fairgame.engine.runtime.frame import Frame, PlayerKind
from fairgame.errors import InputError, RuleFileError
from fairgame.players.kinds import RANDOM
from fairgame.players.kinds.registry import find_kind
from fairgame.players.network.policy import Policy, PolicyTable
from fairgame.players.player import Play, Player, read_play
from fairgame.players.tabular_policy import TabularPolicy

SEED_STEP = 1000  # between replicates, so that `learned(seed=1)` shares none of them with `seed=0`
Changes = Mapping[str, object] | Iterable[tuple[str, object]]
Trainer = Callable[["Match", float, int], Policy]  # of an effort and a seed


class Match:
    """Everything that determines a game's metrics.

    `variants` apply first and `changes` after them, each in order. With `rotate` the players move on one seat from game
    to game. `planner` is the solver, which lies in a higher layer and so is handed in: it makes the table of `best`.
    Likewise `trainer` makes the policies of `learned`, which train on from those of the `parent` if there is one.
    With `by_seat`, a game's row also has each seat's sum of each event. Such rows cannot be tallied.
    """

    def __init__(
        self,
        program: Program,
        variants: Sequence[str] = (),
        changes: Changes = (),
        play: Play = None,
        rotate: bool = False,
        planner: "Callable[[Match], TabularPolicy] | None" = None,
        trainer: "Trainer | None" = None,
        parent: "Match | None" = None,
        by_seat: bool = False,
    ) -> None:
        self.program = program
        self.game = program.game
        self.play = play
        self.rotate = rotate
        self.planner = planner
        self.variants = tuple(variants)
        self.changes = tuple(changes.items() if isinstance(changes, Mapping) else changes)
        from_variants = [pair for name in variants for pair in self.game.find_variant(name).changes.items()]
        try:
            with locating_errors(self.game.path, passing=InputError):
                self.rules = rules_with_changes(self.game.rules, [*from_variants, *self.changes])
        except InputError as error:
            name = self.game.path.name if self.game.path else self.game.name
            raise type(error)(str(error).replace("The game has no rule", f"{name} has no rule")) from error.__cause__
        self.seats = self.rules.players
        self.players = read_play(self.game, play, self.seats)
        self.trainer, self.parent = trainer, parent
        self._replicates: dict[int, Match] = {}
        self._policy_tables: dict[tuple[SeatConfig, ...], PolicyTable] = {}
        self.layout = Layout(self.game, self.rules, self.needs_training, by_seat)
        self.catalogue = Catalogue(self.game, self.rules, rotate)
        self.seat_configs = [player.seat_config(self.layout) for player in self.players]
        if any(config.policy for config in self.seat_configs):
            self.layout.policy_table = self._policy_table

    @cached_property
    def rollout_configs(self) -> list[SeatConfig]:
        """For each player, how every seat plays in its MCTS rollouts."""
        return [player.rollout_player(self.game).seat_config(self.layout) for player in self.players]

    @cached_property
    def engine(self) -> Engine:
        """The code that plays this match. Secrets that outlast a step need a `redeal`, if a player samples them."""
        lasting = [name for name in self.layout.secrets if not self.layout.fields[name].scratch]
        redeals = bool(lasting) and any(player.kind.needs_redeal for player in self.players)
        if redeals and "redeal" not in self.game.functions:
            raise RuleFileError(
                f'{self.game.name} has secrets ("{lasting[0]}"), so search needs to imagine them. Put'
                " @game.redeal above a function redeal(s, rules, table, seat) that fills in at random what that"
                " seat cannot see."
            )
        return Engine(self.program, self.layout, self.seat_configs, redeals)

    @cached_property
    def best_policy(self) -> TabularPolicy:
        """The solver's table, for the players that need a solution. It is solved for `for_solver`."""
        assert self.planner is not None
        return self.planner(self.for_solver)

    @property
    def for_solver(self) -> "Match":
        """This match with each player that the solver cannot follow replaced by its kind's stand-in."""
        return self._substitute(lambda player: None if player.kind.solvable else player.kind.stand_in)

    @cached_property
    def with_random_players(self) -> "Match":
        """This match with `random` in each seat that halts the step, which makes it cheap to play."""
        return self._substitute(lambda player: RANDOM if player.kind.halts else None)

    @property
    def is_open(self) -> bool:
        """Whether the step halts for some seat's choices."""
        return any(player.kind.halts for player in self.players)

    @property
    def needs_solution(self) -> bool:
        """Whether the match must be solved before it can be played."""
        return any(player.kind.needs_solution for player in self.players)

    @property
    def needs_training(self) -> bool:
        """Whether some seat follows a trained policy."""
        return any(player.needs_training for player in self.players)

    def policy(self, config: SeatConfig) -> Policy:
        """Return the policy of a seat that needs training. This trains it, unless it is in the cache."""
        assert self.trainer is not None
        return self.trainer(self, *config.arguments)

    def _policy_table(self, frame: Frame, configs: Sequence[SeatConfig]) -> int:
        """Return the address of the table that plays these seats' policies. The frame is made to keep it alive."""
        with exclusively(self, key := tuple(configs)):
            if key not in self._policy_tables:
                choosers = [
                    find_kind(self.game, one.policy).chooser(self, one) if one.kind == PlayerKind.POLICY else None
                    for one in configs
                ]
                self._policy_tables[key] = PolicyTable(frame, choosers)
        frame.policies = self._policy_tables[key]
        return self._policy_tables[key].address

    @property
    def solvable(self) -> bool:
        """Whether the solver can follow every seat. The game may still be too large for it."""
        return all(player.kind.solvable for player in self.players)

    @property
    def min_games(self) -> int:
        """The fewest games that are worth playing with these players."""
        return min(player.kind.min_games for player in self.players)

    def with_players(self, names: Mapping[str, str]) -> "Match":
        """Return this match with some built-in players replaced by others."""
        return self._substitute(lambda player: names.get(player.name))

    def _substitute(self, new_name: Callable[[Player], str | None]) -> "Match":
        """Return this match with each player replaced for which `new_name` returns a name."""
        players = [one.replaced_by(self.game, name) if (name := new_name(one)) else one for one in self.players]
        return self if tuple(players) == self.players else self.replace(play=[str(one) for one in players])

    @property
    def has_no_rivals(self) -> bool:
        """Whether there are no rivals: the game has one seat, or is cooperative."""
        return self.seats == 1 or self.game.cooperative

    @property
    def for_score(self) -> bool:
        """Whether a seat plays for its score, as opposed to the win."""
        return self.game.plays_for == "score"

    @property
    def identity(self) -> tuple[object, ...]:
        """A key that is equal for two matches of one game if they play the same games: the rules, then the play."""
        lineage = (self.parent.program, self.parent.rules) if self.parent and self.needs_training else ()
        return self.rules, tuple(self.seat_configs), self.rotate, *lineage

    @property
    def has_choices(self) -> bool:
        """Whether some decision has more than one option under these rules."""
        return any(len(names) > 1 for names in self.layout.option_names)

    @property
    def symmetric(self) -> bool:
        """Whether every seat plays the same way."""
        return all(player.plays_like(self.players[0]) for player in self.players)

    def replace(
        self, variant: str | None = None, changes: Changes = (), play: Play = None, rotate: bool | None = None
    ) -> "Match":
        """Return this match with further changes. A variant applies on top of the rules that are set already."""
        later = list(changes.items() if isinstance(changes, Mapping) else changes)
        variants = self.variants
        if variant is not None:
            variant_changes = self.game.find_variant(variant).changes
            if _rule_names(variant_changes) & _rule_names(dict(self.changes)):
                # Variants apply before changes, so this one can override a change only by becoming changes itself.
                later = [*variant_changes.items(), *later]
            else:
                variants = (*variants, variant)
        if not play:  # a single text still fits if the changes alter the number of seats
            play = str(self.players[0]) if self.symmetric and self.play else self.play
        rotate = self.rotate if rotate is None else rotate
        changes = [*self.changes, *later]
        return Match(self.program, variants, changes, play, rotate, self.planner, self.trainer, self.parent)

    def retrained(self, effort: float = 1.0, seed: int = 0) -> "Match":
        """Return this match with each player's training multiplied by `effort`, and with `seed` added to its own."""
        players = tuple(player.retrained(effort, seed) for player in self.players)
        return self if players == self.players else self.replace(play=[str(one) for one in players])

    def replicate(self, number: int) -> "Match":
        """Return this match with separately trained players. Replicate 0 is the match itself."""
        if number and number not in self._replicates:
            self._replicates.setdefault(number, self.retrained(seed=SEED_STEP * number))
        return self._replicates.get(number, self)

    def counting_by_seat(self) -> "Match":
        """Return this match with `by_seat`."""
        settings = self.variants, self.changes, self.play, self.rotate, self.planner, self.trainer, self.parent
        return Match(self.program, *settings, by_seat=True)

    def trained_on_from(self, parent: "Match") -> "Match":
        """Return this match with learned players that start from those of another's rules, and train a little more."""
        settings = self.variants, self.changes, self.play, self.rotate, self.planner, self.trainer
        return Match(self.program, *settings, parent)

    def rule_values(self) -> dict[str, Any]:
        """Return each rule's value, in a form that can be written as JSON."""
        return {name: values.to_json(value) for name, value in rule_values(self.rules).items()}

    def command(self, name: str, *options: object) -> str:
        """Return the command line that asks a question about this match."""
        words: list[str] = []
        for variant in self.variants:
            words += ["--variant", variant]
        for key, value in self.changes:
            words += ["--set", f"{key}={values.to_text(value)}"]
        if self.play:
            for player in self.players[:1] if self.symmetric else self.players:
                words += ["--play", str(player)]
        if self.rotate:
            words.append("--rotate")
        return self.command_of(name, [*words, *map(str, options)])

    def command_of(self, name: str, words: Sequence[str]) -> str:
        """Return a command about this game with just these options: a Python call, if the game has no file."""
        if self.game.path is None:
            return python_call(name, self.game.typed_as, words)
        return " ".join(map(shell_quote, ["fairgame", name, self.game.typed_as, *words]))


def _rule_names(changes: Mapping[str, object]) -> set[str]:
    """Return the rules that some changes touch: `cards` for the key `cards[ogre].cost`."""
    return {str(key).partition("[")[0].strip() for key in changes}
