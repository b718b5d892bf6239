"""Assigns a game's state fields and rule values their places in a frame, and builds frames."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fairgame.authoring.error_locations import locating_errors
from fairgame.authoring.game import Game
from fairgame.authoring.metrics import Catalogue
from fairgame.authoring.rules import Rules, rule_values
from fairgame.authoring.sheets import Sheet, columns_of, cost_columns, row_spellings
from fairgame.engine.runtime.frame import CORE, EVERYONE, NOBODY, PLAN, Frame, Merging, Mode, PlayerKind
from fairgame.engine.runtime.game_loop import Row
from fairgame.engine.runtime.scripts import MAX_SCRIPT_LENGTH
from fairgame.engine.runtime.views import REMEMBERED_CHOICES
from fairgame.engine.translation.constant_values import HashedName

ROW_SPELLINGS = "spellings of the rows"  # the part of a sheet behind `row`; no column can have this name
MAX_WATCHED = 128  # values of the state, in a short memory


@dataclass(frozen=True)
class Place:
    """Where compiled code finds a state field or a rule.

    A scalar field is at `index` in the core, and a scalar rule at `index` in the plan. For an array, the plan holds its
    offset at `index`, followed by its shape.
    """

    name: str
    index: int
    kind: type  # int, float or bool; or str, for the names in a sheet
    ndim: int = 0
    secret: bool = False
    members: tuple[int, ...] = ()  # the values that an IntEnum or a bool may hold
    parts: tuple["Place", ...] = ()  # the columns of a sheet; `index` then holds its number of rows


@dataclass(frozen=True)
class Schema:
    """The part of a layout that compiled code depends on. It has no sizes, so changing one needs no recompiling."""

    state: tuple[Place, ...] = ()
    rules: tuple[Place, ...] = ()


@dataclass(frozen=True)
class SeatConfig:
    """Who makes a player's decisions. For a strategy, also its index in the game and its parameter values."""

    kind: PlayerKind = PlayerKind.RANDOM
    strategy: int = -1
    arguments: tuple[Any, ...] = ()
    barred: tuple[int, ...] = ()  # by decision, an option that the player may not take, or -1; empty if there is none
    policy: str = ""  # for a `POLICY`, the name of the kind of player whose kernel chooses


class Layout:
    """The places of a game's fields, rules, options and events under one set of rule values.

    A cell is one element of an array field. The area starts with the cells of the ordinary fields, then the
    short memories of a layout `for_policy`, the information-state hashes and the roles, which together end a position,
    and then the cells of scratch fields.
    """

    def __init__(self, game: Game, rules: Rules, for_policy: bool = False, by_seat: bool = False) -> None:
        self.game, self.rules, self.fields = game, rules, game.state.__fields__
        # Returns the address that a frame's `policy_table` is to hold.
        self.policy_table: Callable[[Frame, Sequence[SeatConfig]], int] | None = None
        with locating_errors(game.path):
            self.initial_values = {name: field.initial_value(rules) for name, field in self.fields.items()}
            self.option_names = [decision.option_names(rules) for decision in game.decisions]
            self.catalogue = Catalogue(game, rules)
        self.first_option = [0, *itertools.accumulate(map(len, self.option_names))]  # by decision, and last the total
        self.scalars = [name for name, field in self.fields.items() if not field.is_array]
        self.secrets = [
            name
            for name, field in self.fields.items()
            if (field.hidden or field.private) and self.initial_values[name].size
        ]
        self.hash_cells = rules.players if self.secrets else 0
        self.role_cells = rules.players * len(game.roles)
        self.offsets: dict[str, int] = {}
        keeps_memory = for_policy and bool(self.secrets)
        self.watched_fields = self._fields_to_watch() if keeps_memory else []
        watched_count = sum(self.initial_values[name].size for name in self.watched_fields)
        self.memory_size = 2 * watched_count + REMEMBERED_CHOICES if keeps_memory else 0
        self.memory_offset = self._assign_offsets(start=0, scratch=False)
        self.position_cells = self.memory_offset + rules.players * self.memory_size + self.hash_cells + self.role_cells
        self.cell_count = self._assign_offsets(start=self.position_cells, scratch=True)
        self.by_seat = by_seat  # whether the record ends with each seat's sum of each slot
        self.record_size = rules.players + len(self.catalogue.slots) * (3 + (rules.players if by_seat else 0))
        self.row_width = Row.RECORD + self.record_size + self.role_cells
        self.position_size = len(CORE) - CORE["begun"] + len(self.scalars) + self.position_cells
        self._head = [0] * len(PLAN)  # the fixed-size start of every plan; the lists follow it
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
        with_policies: bool = True,
        is_rollout: bool = False,
        has_marks: bool = False,
        may_rewind: bool = True,
        merges: Merging = Merging.NONE,
    ) -> Frame:
        """Return a frame for these players. It has its own memory, or uses that of `shared`, which keeps a script.

        If it `is_rollout`, the frame runs MCTS rollouts: while player `k` searches, every seat follows
        `seat_configs[k]`. Unless it comes `with_policies`, the caller must set its `policy_table`.
        """
        has_policy = any(config.kind == PlayerKind.POLICY for config in seat_configs)
        any_barred = any(config.barred for config in seat_configs)
        rewinds = (any_barred or has_marks) and len(self.option_names) > 1 and may_rewind and not is_rollout
        if mode == Mode.PLAIN and (rewinds or (has_policy and not self.secrets)):
            mode = Mode.RECORDED  # a rewind repeats the script, and a policy reads the step so far from it
        area_offsets, area_size = self._area_offsets(mode, has_marks, bool(merges))
        settings = {
            "mode": mode,
            "max_turns": max_turns or self.game.max_turns,
            "rotate": rotate,
            "symmetric": len(set(seat_configs)) == 1,
            "has_policy": has_policy,
            "any_barred": any_barred,
            "rewinds": rewinds,
            "merges": merges,
            "has_marks": has_marks,
            "remembers": remembers and bool(self.secrets),
            "is_rollout": is_rollout,
        }
        plan = list(self._head)
        for name, number in (self._plan_scalars() | area_offsets | settings).items():
            plan[PLAN[name]] = int(number)
        lists = self._plan_lists() | _player_lists(seat_configs, len(self.option_names))
        for index, items in [*((PLAN[name], items) for name, items in lists.items()), *self._rule_lists]:
            plan[index] = len(plan)
            plan += _as_int64s(items)
        frame = Frame(np.array([*plan, 0], np.int64), area_size, shared)
        if has_policy and with_policies and self.policy_table:
            frame.policy_table = self.policy_table(frame, seat_configs)
        return frame

    def cells(self, block: NDArray[np.int64], name: str) -> NDArray[Any]:
        """Return a view of an array field in `block`, which is laid out like the start of the area."""
        initial = self.initial_values[name]
        return block[self.offsets[name] : self.offsets[name] + initial.size].view(initial.dtype).reshape(initial.shape)

    def flat_indices(self, name: str) -> range:
        """Return a field's indices in the flat state: all the scalars, followed by all the cells."""
        first = len(self.scalars) + self.offsets[name] if name in self.offsets else self.scalars.index(name)
        return range(first, first + self.initial_values[name].size)

    @property
    def watched(self) -> list[int]:
        """The indices in the flat state of the values that a short memory follows."""
        return [index for name in self.watched_fields for index in self.flat_indices(name)]

    def _fields_to_watch(self) -> list[str]:
        """Return the visible fields that fit in a short memory, smallest first. Labelled counts are left out."""
        visible = [name for name, field in self.fields.items() if not field.hidden and field.labels is None]
        visible.sort(key=lambda name: self.initial_values[name].size)
        totals = np.cumsum([self.initial_values[name].size for name in visible])
        return [name for name, total in zip(visible, totals, strict=True) if total <= MAX_WATCHED]

    def _assign_offsets(self, start: int, scratch: bool) -> int:
        """Lay out the scratch arrays, or the other arrays, in order of name from `start`. Return where they end."""
        end = start
        for name, field in sorted(self.fields.items()):
            if field.is_array and bool(field.scratch) == scratch:
                self.offsets[name] = end
                end += self.initial_values[name].size
        return end

    def _reserve(self, *values: int) -> int:
        """Append values to the head of the plan, and return the index of the first."""
        self._head += values
        return len(self._head) - len(values)

    def _place_field(self, name: str) -> Place:
        field = self.fields[name]
        secret = field.hidden or field.private
        if field.is_array:
            shape = self.initial_values[name].shape
            return Place(name, self._reserve(self.offsets[name], *shape), field.kind, ndim=len(shape), secret=secret)
        members: tuple[int, ...] = ()
        if issubclass(field.kind, IntEnum):
            members = tuple(map(int, field.kind))
        elif field.kind is bool:
            members = (0, 1)
        return Place(
            name, len(CORE) + self.scalars.index(name), _storage_type(field.kind), secret=secret, members=members
        )

    def _place_rules(self) -> tuple[Place, ...]:
        places = [Place("players", PLAN["players"], int)]
        for name, value in rule_values(self.rules).items():
            rule = self.rules.__rules__[name]
            if isinstance(value, Sheet):
                places.append(self._place_sheet(name, value))
            elif rule.is_tuple:
                places.append(self._place_list(name, value, rule.kind))
            elif name != "players":
                places.append(Place(name, self._reserve(*_as_int64s([value])), _storage_type(rule.kind)))
        return tuple(places)

    def _place_sheet(self, name: str, sheet: Sheet) -> Place:
        columns = [self._place_list(column, cells, type(cells[0])) for column, cells in columns_of(sheet).items()]
        index = self._reserve(len(sheet))
        columns.append(self._place_list(ROW_SPELLINGS, row_spellings(sheet), str))
        if "costs" not in columns_of(sheet) and cost_columns(sheet):
            costs = sheet.costs
            columns.append(Place("costs", self._reserve(0, *costs.shape), type(costs.item(0)), ndim=2))
            self._rule_lists.append((columns[-1].index, costs.ravel().tolist()))
        return Place(name, index, int, parts=(self._place_list("names", sheet.names, str), *columns))

    def _place_list(self, name: str, items: Sequence[Any], kind: type) -> Place:
        """Reserve a list's offset and length. `frame` appends its items to the plan, and fills in the offset."""
        index = self._reserve(0, len(items))
        self._rule_lists.append((index, [HashedName(item).number for item in items] if kind is str else items))
        return Place(name, index, str if kind is str else _storage_type(kind), ndim=1)

    def _plan_scalars(self) -> dict[str, int]:
        """Return the plan's scalars that do not depend on the players or the mode."""
        return {
            "players": self.rules.players,
            "cooperative": self.game.cooperative,
            "scalar_count": len(self.scalars),
            "position_cells": self.position_cells,
            "cell_count": self.cell_count,
            "memory_size": self.memory_size,
            "watched_count": len(self.watched),
            "position_size": self.position_size,
            "private_count": sum(field.private for field in self.fields.values()),
            "decision_count": len(self.option_names),
            "max_options": max(map(len, self.option_names), default=0),
            "event_count": len(self.game.events),
            "role_count": len(self.game.roles),
            "slot_count": len(self.catalogue.slots),
            "record_size": self.record_size,
            "by_seat": self.by_seat,
        }

    def _plan_lists(self) -> dict[str, list[Any]]:
        """Return the plan's lists that do not depend on the players."""
        private = [name for name in self.offsets if self.fields[name].private]
        state_size = len(self.scalars) + self.cell_count
        start = [0] * state_size
        viewers = [NOBODY] * state_size
        for name, field in self.fields.items():
            indices = self.flat_indices(name)
            start[indices.start : indices.stop] = self.initial_values[name].flat
            for offset, index in enumerate(indices):
                if field.private:  # each seat sees its own row
                    viewers[index] = offset * self.rules.players // len(indices)
                elif not field.hidden:
                    viewers[index] = EVERYONE
        if self.memory_size:
            first = len(self.scalars) + self.memory_offset
            unchanged = [start[index] for index in self.watched] * 2 + [0] * REMEMBERED_CHOICES
            start[first : first + self.rules.players * self.memory_size] = unchanged * self.rules.players
        return {
            "watched": self.watched,
            "start": start,
            "viewers": viewers,
            "private_rows": [
                value for name in private for value in (self.offsets[name], self.initial_values[name][0].size)
            ],
            "options": [len(names) for names in self.option_names],
            "first_option": self.first_option,
            "first_slot": [index for index, slot in enumerate(self.catalogue.slots) if slot.label is None],
            "first_label": [labels.first for labels in self.catalogue.labels],
            "first_role_label": [labels.first for labels in self.catalogue.role_labels],
            "role_label_count": [len(labels.names) for labels in self.catalogue.role_labels],
            "label_count": [len(labels.names) for labels in self.catalogue.labels],
        }

    def _area_offsets(self, mode: Mode, has_marks: bool, merges: bool) -> tuple[dict[str, int], int]:
        """Return the offset of each array in the area, and the area's size."""
        slots = len(self.catalogue.slots)
        script_length = 0 if mode == Mode.PLAIN else MAX_SCRIPT_LENGTH
        sizes = {
            "cells": self.cell_count,
            "views": self.cell_count * self.hash_cells,  # a copy for each seat, in a game with secrets
            "offers": max(map(len, self.option_names), default=0) // 32 + 1,
            "record": 0,  # an alias for the next five arrays
            "scores": self.rules.players,
            **dict.fromkeys(("sums", "counts", "hits"), slots),
            "seat_sums": slots * self.rules.players if self.by_seat else 0,
            **dict.fromkeys(("script", "next_outcome", "sources", "shares", "totals", "seeds", "fates"), script_length),
            "canonical": script_length,
            "resume": script_length if merges else 0,
            "origin": self.position_size + self.cell_count - self.position_cells if merges else 0,
            "saved": 2 * (self.position_size + self.record_size) if script_length else 0,
            "marks": self.rules.players * self.first_option[-1] if has_marks else 0,
        }
        *starts, area_size = np.cumsum([0, *sizes.values()]).tolist()
        offsets = dict(zip(sizes, starts, strict=True))
        offsets["view_memory"] = self.memory_offset
        offsets["roles"] = self.position_cells - self.role_cells
        offsets["info_state_hash"] = offsets["roles"] - self.hash_cells
        return offsets, area_size


def _storage_type(kind: type) -> type:
    """Return the type that compiled code sees. An IntEnum becomes a plain int."""
    return kind if kind in (float, bool) else int


def _as_int64s(items: Sequence[Any]) -> list[int]:
    """Encode numbers for the plan. A float is stored as its bits."""
    return [int(np.float64(item).view(np.int64) if isinstance(item, float) else item) for item in items]


def _player_lists(seat_configs: Sequence[SeatConfig], decisions: int) -> dict[str, list[Any]]:
    """Return the plan's lists that describe the players. A policy has no arguments here, so all share their code."""
    arguments = [() if config.kind == PlayerKind.POLICY else config.arguments for config in seat_configs]
    return {
        "seating": [config.kind for config in seat_configs],
        "strategies": [config.strategy for config in seat_configs],
        "barred": [option for config in seat_configs for option in config.barred or [-1] * decisions],
        "first_argument": np.cumsum([0, *map(len, arguments)]).tolist(),
        "arguments": [argument for own in arguments for argument in own],
    }
