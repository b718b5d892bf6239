"""Lays a game out in a frame's memory, for one set of rules and one set of players."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairgame.authoring.blame import blaming
from fairgame.authoring.game import Game
from fairgame.authoring.metrics import Catalogue
from fairgame.authoring.rules import Rules, rule_values
from fairgame.authoring.sheets import Sheet, columns_of
from fairgame.engine.runtime.frame import CORE, EVERYONE, NOBODY, PLAN, Frame, Mode, PlayerKind
from fairgame.engine.runtime.games import Row
from fairgame.engine.runtime.scripts import MOST_CALLS
from fairgame.engine.translation.constants import Name


@dataclass(frozen=True)
class Place:
    """Where compiled code finds a field or a rule.

    A single field is word `index` of the core, and a single rule that word of the plan. For an array the plan has its
    offset at `index`, and then its shape.
    """

    name: str
    index: int
    kind: type  # int, float or bool; or str, for the names in a sheet
    ndim: int = 0
    secret: bool = False
    members: tuple[int, ...] = ()  # the values that an IntEnum or a flag may hold
    parts: tuple["Place", ...] = ()  # the columns of a sheet, whose word has its number of rows


@dataclass(frozen=True)
class Schema:
    """All that compiled code knows of a layout. No size is part of it."""

    state: tuple[Place, ...] = ()
    rules: tuple[Place, ...] = ()


@dataclass(frozen=True)
class SeatConfig:
    """Who answers for a player: for a strategy, its index in the game and the values of its parameters."""

    seat: PlayerKind = PlayerKind.RANDOM
    strategy: int = -1
    arguments: tuple[Any, ...] = ()
    barred: tuple[int, ...] = ()  # an option or -1 for each decision, if the player is barred from any


class Layout:
    """The places of a game's fields, rules, options and events under one set of rules."""

    def __init__(self, game: Game, rules: Rules) -> None:
        self.game, self.rules, self.fields = game, rules, game.state.__fields__
        with blaming(game.path):
            self.first_values = {name: field.first_value(rules) for name, field in self.fields.items()}
            self.option_names = [decision.option_names(rules) for decision in game.decisions]
            self.catalogue = Catalogue(game, rules)
        self.scalars = [name for name, field in self.fields.items() if not field.is_array]
        arrays = sorted(self.fields.keys() - self.scalars, key=lambda name: (self.fields[name].scratch, name))
        self.offsets: dict[str, int] = {}
        self.secrets = [
            name for name, one in self.fields.items() if (one.hidden or one.private) and self.first_values[name].size
        ]
        self.memory_cells = rules.players * bool(self.secrets)
        self.role_cells = rules.players * len(game.roles)
        own_cells = self.memory_cells + self.role_cells
        self.cell_count, self.kept_cells = 0, own_cells
        for name in arrays:
            size, scratch = self.first_values[name].size, self.fields[name].scratch
            self.offsets[name] = self.cell_count + own_cells * scratch
            self.cell_count, self.kept_cells = self.cell_count + size, self.kept_cells + size * (not scratch)
        self.cell_count += own_cells
        self.record_size = rules.players + 3 * len(self.catalogue.slots)
        self.row_width = Row.RECORD + self.record_size + self.role_cells
        self.position_size = len(CORE) - CORE["begun"] + len(self.scalars) + self.kept_cells
        self._head = [0] * len(PLAN)
        self._rule_lists: list[tuple[int, Sequence[Any]]] = []
        self.schema = Schema(tuple(map(self._place_field, self.fields)), self._place_rules())

    def frame(
        self,
        seat_configs: Sequence[SeatConfig],
        mode: Mode,
        rotate: bool = False,
        max_turns: int = 0,
        remembers: bool = False,
        shared: Frame | None = None,
    ) -> Frame:
        """Return a frame for these players, with fresh memory or with that of a `shared` one which keeps a script.

        A plain frame that shares memory is for playouts: each occupant is how all seats play for that searcher.
        """
        words = list(self._head)
        offsets, area_size = self._area(mode)
        numbers = self._numbers() | offsets | {"mode": mode, "max_turns": max_turns or self.game.max_turns}
        numbers |= {"rotate": rotate, "symmetric": len(set(seat_configs)) == 1}
        numbers |= {"bars": any(one.barred for one in seat_configs), "remembers": remembers and bool(self.secrets)}
        numbers["borrowed"] = shared is not None and mode == Mode.PLAIN
        for name, number in numbers.items():
            words[PLAN[name]] = int(number)
        named = self._lists() | _seating(seat_configs, len(self.option_names))
        for index, items in [*((PLAN[name], items) for name, items in named.items()), *self._rule_lists]:
            words[index] = len(words)
            words += _words(items)
        return Frame(np.array([*words, 0], np.int64), area_size, shared)

    def cells(self, block: NDArray[np.int64], name: str) -> NDArray[Any]:
        """Return an array field, in a block that is laid out like the start of the area."""
        first = self.first_values[name]
        return block[self.offsets[name] : self.offsets[name] + first.size].view(first.dtype).reshape(first.shape)

    def words_of(self, name: str) -> range:
        """Return where a field is, counted from the first scalar through the cells."""
        first = len(self.scalars) + self.offsets[name] if name in self.offsets else self.scalars.index(name)
        return range(first, first + self.first_values[name].size)

    def _reserve(self, *words: int) -> int:
        self._head += words
        return len(self._head) - len(words)

    def _place_field(self, name: str) -> Place:
        field, shape = self.fields[name], self.first_values[name].shape
        secret = field.hidden or field.private
        if field.is_array:
            return Place(name, self._reserve(self.offsets[name], *shape), field.kind, len(shape), secret)
        members = tuple(map(int, field.kind)) if issubclass(field.kind, IntEnum) else (0, 1) * (field.kind is bool)
        return Place(name, len(CORE) + self.scalars.index(name), _stored(field.kind), 0, secret, members)

    def _place_rules(self) -> tuple[Place, ...]:
        places = [Place("players", PLAN["players"], int)]
        for name, value in rule_values(self.rules).items():
            rule = self.rules.__rules__[name]
            if isinstance(value, Sheet):
                parts = [self._place_list(column, cells, type(cells[0])) for column, cells in columns_of(value).items()]
                places.append(
                    Place(
                        name,
                        self._reserve(len(value)),
                        int,
                        parts=(self._place_list("names", value.names, str), *parts),
                    )
                )
            elif rule.many:
                places.append(self._place_list(name, value, rule.kind))
            elif name != "players":
                places.append(Place(name, self._reserve(*_words([value])), _stored(rule.kind)))
        return tuple(places)

    def _place_list(self, name: str, items: Sequence[Any], kind: type) -> Place:
        index = self._reserve(0, len(items))
        self._rule_lists.append((index, [Name(item).number for item in items] if kind is str else items))
        return Place(name, index, str if kind is str else _stored(kind), 1)

    def _numbers(self) -> dict[str, int]:
        return {
            "players": self.rules.players,
            "cooperative": self.game.cooperative,
            "scalar_count": len(self.scalars),
            "kept_cells": self.kept_cells,
            "cell_count": self.cell_count,
            "position_size": self.position_size,
            "private_count": sum(field.private for field in self.fields.values()),
            "decision_count": len(self.option_names),
            "most_options": max(map(len, self.option_names), default=0),
            "event_count": len(self.game.events),
            "role_count": len(self.game.roles),
            "slot_count": len(self.catalogue.slots),
            "record_size": self.record_size,
        }

    def _lists(self) -> dict[str, list[Any]]:
        private = [name for name in self.offsets if self.fields[name].private]
        start, viewers = ([word] * (len(self.scalars) + self.cell_count) for word in (0, NOBODY))
        for name, field in self.fields.items():
            words = self.words_of(name)
            start[words.start : words.stop] = self.first_values[name].flat
            for place, word in enumerate(words):
                owner = place * self.rules.players // len(words)
                viewers[word] = owner if field.private else NOBODY if field.hidden else EVERYONE
        return {
            "start": start,
            "viewers": viewers,
            "privates": [word for name in private for word in (self.offsets[name], self.first_values[name][0].size)],
            "options": [len(names) for names in self.option_names],
            "first_slot": [index for index, slot in enumerate(self.catalogue.slots) if slot.label is None],
            "first_label": [labels.first for labels in self.catalogue.labels],
            "first_role_label": [labels.first for labels in self.catalogue.role_labels],
            "role_label_count": [len(labels.names) for labels in self.catalogue.role_labels],
            "label_count": [len(labels.names) for labels in self.catalogue.labels],
        }

    def _area(self, mode: Mode) -> tuple[dict[str, int], int]:
        players, slots = self.rules.players, len(self.catalogue.slots)
        sizes = {"cells": self.cell_count, "views": self.cell_count * self.memory_cells}
        sizes |= {"offers": max(map(len, self.option_names), default=0) // 32 + 1, "record": 0, "scores": players}
        sizes |= dict.fromkeys(("sums", "counts", "hits"), slots)
        sizes |= dict.fromkeys(
            ("script", "following", "sources", "shares", "totals", "seeds"), MOST_CALLS * (mode != Mode.PLAIN)
        )
        starts = np.cumsum([0, *sizes.values()]).tolist()
        roles = self.kept_cells - self.role_cells
        return dict(zip(sizes, starts, strict=False), info_state_hash=roles - self.memory_cells, roles=roles), starts[
            -1
        ]


def _stored(kind: type) -> type:
    return kind if kind in (float, bool) else int


def _words(items: Sequence[Any]) -> list[int]:
    return [int(np.float64(item).view(np.int64) if isinstance(item, float) else item) for item in items]


def _seating(seat_configs: Sequence[SeatConfig], decisions: int) -> dict[str, list[Any]]:
    return {
        "seating": [seat_config.seat for seat_config in seat_configs],
        "strategies": [seat_config.strategy for seat_config in seat_configs],
        "barred": [option for seat_config in seat_configs for option in seat_config.barred or [-1] * decisions],
        "first_argument": np.cumsum([0, *(len(seat_config.arguments) for seat_config in seat_configs)]).tolist(),
        "arguments": [argument for seat_config in seat_configs for argument in seat_config.arguments],
    }
