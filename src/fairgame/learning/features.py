"""Designs the network for a game: the rows of its table, how a view finds them, and the features behind each.

All of it comes from the shapes and labels of the rule file, and from a survey of random play.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairgame.arrays import Float64s, Int64s
from fairgame.engine.layout import Layout
from fairgame.engine.runtime.rows import WIDTH
from fairgame.learning.basis import BasisBuilder, describe
from fairgame.learning.boards import add_boards
from fairgame.learning.cards import Cards, cards_of, find_held, find_named
from fairgame.learning.domain import Domain, numeric_domain
from fairgame.learning.gaps import add_gap_rows, find_gaps
from fairgame.learning.survey import Survey
from fairgame.learning.view import Group, lay_out_view
from fairgame.players.network.observation import (
    BLOCK,
    INPUT_BIAS,
    MAX_LINKS,
    Encoding,
    Extra,
)

# A row's scale is also its share of the learning rate. At the full rate, most hidden units die.
HIDDEN_SCALE, VALUE_SCALE = 0.1, 0.5
CARD_INPUT_SCALE, CARD_HEAD_SCALE = 0.5, 0.5
OTHERS_CARDS_SCALE = 0.15  # of counts of cards that are not the seat's own. At 1, an unusual rival bewilders it
MAX_VALUES = 256  # of one number, beyond which its low bits are dropped
MAX_CELL_VALUES = 32  # the same, in a long array
LONG_ARRAY = 16
MANY_FLAGS = 40  # if more cells than this were never seen above 1, they are taken to stay so
MAX_EXTRA_OPTIONS = 3  # such as passing, in a decision whose other options are the cells of an array
MAX_NAMED = 128  # values of a number that names something, such as an earlier choice


@dataclass(frozen=True)
class Design:
    """A network without its weights. `input_variance` is that of the input features together, under random play."""

    encoding: Encoding
    basis: sparse.csr_matrix
    input_weights: range
    input_variance: float
    card_names: Mapping[int, Sequence[str]]  # for a decision whose first link holds cards, the name of each value


def design_network(layout: Layout, survey: Survey) -> Design:
    """Return the design of a game's network."""
    return _Designer(layout, survey).design()


class _Designer:
    def __init__(self, layout: Layout, survey: Survey) -> None:
        self.layout, self.survey, self.seats = layout, survey, layout.rules.players
        _, self.groups = lay_out_view(layout)
        self.sheets = cards_of(layout)
        self.basis = BasisBuilder()
        self.card_names: dict[int, list[str]] = {}
        self.domains = {group.field.name: self._domain(group) for group in self.groups if not group.earlier}
        self.count = survey.numbers.shape[1]
        self.shift, self.low, self.high, self.usual, self.first_row, self.seat_stride = np.zeros(
            (6, self.count), np.int64
        )
        self.gaps = find_gaps(layout, self.sheets, self.groups, self.domains, survey)
        self.first_option = np.cumsum([0, *map(len, layout.option_names)])

    def design(self) -> Design:
        basis = self.basis
        basis.add_rows(1)
        basis.add_own_rows(WIDTH + 1, HIDDEN_SCALE)
        basis.add_own_rows(1, 1.0)
        basis.add_own_rows(self.seats, VALUE_SCALE)
        option_rows = self._add_option_rows(CARD_HEAD_SCALE, as_input=False)
        link_numbers, link_rows = self._add_links()
        legal_rows = self._add_option_rows(CARD_INPUT_SCALE / 2, as_input=True)
        gaps = self.gaps
        gap_rows = add_gap_rows(basis, gaps.holdings.shape[1])
        boards = add_boards(basis, self.layout, self.groups, self.survey.numbers)
        first_input = basis.weight_count
        for group in self.groups:
            self._add_group(group)
        for place in range(self.groups[-1].places.stop if self.groups else 0, self.count):
            self._add_lone_number(place)
        inputs = np.flatnonzero((self.low != self.usual) | (self.high != self.usual))
        others = link_numbers, gaps.slots, gaps.holdings, boards.cells[:, 0], np.array(boards.pawn)
        used = np.unique(np.concatenate([inputs, *(one.ravel() for one in others)], dtype=np.int64))
        padded = np.arange(-(-self.count // BLOCK) * BLOCK)
        is_plain = (self.shift == 0) & (self.low <= self.usual) & (self.usual <= self.high)
        encoding = Encoding(
            reader=lay_out_view(self.layout, used)[0],
            shift=self.shift,
            low=self.low,
            high=self.high,
            usual=self.usual,
            quiet=np.resize(np.where(is_plain, self.usual, np.iinfo(np.int64).min), len(padded)),
            used=np.packbits(np.isin(padded, used), bitorder="little").view(np.int64),
            first_row=self.first_row,
            seat_stride=self.seat_stride,
            first_option=self.first_option,
            option_rows=option_rows,
            legal_rows=legal_rows,
            link_numbers=link_numbers,
            link_rows=link_rows,
            gap_slots=gaps.slots,
            gap_costs=gaps.costs,
            gap_holdings=gaps.holdings,
            gap_rows=gap_rows,
            board_cells=boards.cells,
            board_pawn=boards.pawn,
            board_shifts=boards.shifts,
        )
        matrix, variance = self._centred(basis.matrix())
        return Design(encoding, matrix, range(first_input, basis.weight_count), variance, self.card_names)

    def _domain(self, group: Group) -> Domain:
        """Return the domain of a field. All its cells share one, since a rare value in one is as likely in another."""
        field = group.field
        places = [place for one in self.groups if one.field is field and not one.earlier for place in one.places]
        seen = self.survey.numbers[:, places].ravel()
        if held := find_held(self.layout, self.sheets, field, seen):
            return Domain(0, held[1], self._card_features(held[0], held[2], linear=True), (held[0], held[2]))
        names = field.value_names(self.layout.rules)
        if names and max(*names, seen.max()) - (low := min(*names, int(seen.min()))) < MAX_NAMED:
            values = np.arange(low, max(*names, seen.max()) + 1)
            return Domain(0, low, np.hstack([np.eye(len(values)), describe(values, values)[:, -1:]]))
        are_flags = len(group.places) > MANY_FLAGS and (seen.min(), seen.max()) == (0, 1)
        return numeric_domain(seen, MAX_CELL_VALUES if len(group.places) > LONG_ARRAY else MAX_VALUES, not are_flags)

    def _card_features(self, cards: Cards, rows: Int64s, linear: bool) -> Float64s:
        """Return features of the cards in some rows, and zeros for row -1.

        The scales are those of the sheet that was surveyed, so that a change of one card leaves the others' alone.
        """
        surveyed = self.survey.sheets[cards.rule]
        if linear:
            columns = [cards.numbers / np.maximum(np.abs(surveyed).max(axis=0, initial=0), 1e-9)]
        else:
            columns = [describe(now, then) for now, then in zip(cards.numbers.T, surveyed.T, strict=True)]
        features = np.hstack([*columns, np.eye(len(cards.numbers))])
        return np.where(rows[:, None] >= 0, features[rows], 0.0)

    def _add_group(self, group: Group) -> None:
        domain = self.domains[group.field.name]
        if domain.cards:  # a card has the same row in every slot; an option that is about one slot has a link to it
            first = self.basis.add_rows(domain.size)
            self.basis.connect(first, CARD_INPUT_SCALE * 2 * domain.features)
            empty = np.flatnonzero(domain.cards[1] < 0)
            for place in group.places:
                self._set(place, domain, first, domain.low + (int(empty[0]) if len(empty) else -1))
            return
        counted = self._counted_cards(group)
        is_market = group.places.start in self.gaps.slots
        if counted is not None and len(self.gaps.slots) and group.seat_offset is None and not is_market:
            return  # a deck behind a market. It would be most of the work, and says little
        scale = 1.0 if counted is None or group.is_own or is_market else OTHERS_CARDS_SCALE
        owners = self._seat_features(group, domain)
        for cell, place in enumerate(group.places):
            usual = self._commonest(place, domain)
            features = scale * (domain.features - domain.features[usual])
            first = self.basis.add_rows(domain.size * (1 if owners is None else self.seats))
            if owners is None:
                self.basis.connect(first, features)
            else:
                relative = owners - owners[:, [usual]]
                self.basis.connect(first, np.hstack([np.tile(features, (self.seats, 1)), np.concatenate(relative)]))
                self.seat_stride[place] = domain.size
            if counted is not None and owners is None:  # the sum of the attributes of all the cards that are counted
                amounts = scale * (np.arange(domain.size) - usual) / max(domain.size / 8, 1)
                self.basis.connect(first, CARD_INPUT_SCALE * np.outer(amounts, counted[cell]), shared_as=group.places)
            self._set(place, domain, first, domain.low + usual)

    def _counted_cards(self, group: Group) -> Float64s | None:
        """If a group's cells count cards, return the attributes of each cell's card."""
        cells, labels = len(group.places), group.field.cell_labels(self.layout.rules) if group.field.is_array else ()
        named = (
            find_named(self.sheets, tuple(labels) * (cells // len(labels)))
            if labels and not cells % len(labels)
            else None
        )
        alike = [cards for cards in self.sheets if len(cards.numbers) == cells > LONG_ARRAY / 2]
        if not named and not labels and alike:
            named = alike[0], np.arange(cells)
        return named and self._card_features(*named, linear=True)[:, : len(named[0].columns)]

    def _seat_features(self, group: Group, domain: Domain) -> Float64s | None:
        """If a group's values may be seats, return by seat and value marks of whose it is, counted from that seat."""
        if self.seats == 1 or group.field.kind is not int or (group.seat_offset is not None and len(group.places) > 1):
            return None
        places = [place for one in self.groups if one.field is group.field and not one.earlier for place in one.places]
        seen = self.survey.numbers[:, places]
        first_seat = int(seen.max()) - (self.seats - 1)
        if first_seat not in (0, 1) or seen.min() not in (first_seat - 1, first_seat):
            return None
        named = np.arange(domain.low, domain.low + domain.size) - first_seat
        offsets = (named - np.arange(self.seats)[:, None]) % self.seats
        return np.eye(self.seats)[offsets] * ((named >= 0) & (named < self.seats))[:, None]

    def _add_lone_number(self, place: int) -> None:
        """Add the rows of a remembered choice, or of an `Extra` number."""
        seen = self.survey.numbers[:, place]
        extra = place - (self.count - Extra.END)
        if seen.min() == seen.max() and extra != Extra.DECISION:
            self.low[place] = self.high[place] = self.usual[place] = seen[0]
            return
        counts = extra in (Extra.OPTION_COUNT, Extra.ROLL_COUNT, Extra.ROLL_SUM) or extra >= Extra.FACE_COUNTS
        size = len(self.layout.option_names) if extra == Extra.DECISION else int(seen.max()) + 1
        if counts or size > MAX_NAMED:
            domain = numeric_domain(seen, MAX_NAMED)
        else:
            is_roll = Extra.ROLLS_FROM_START <= extra < Extra.CHOICES_FROM_END
            order = describe(np.arange(size), seen) if is_roll else np.zeros((size, 0))
            domain = Domain(0, 0, np.hstack([np.eye(size), order]) * (0.5 if is_roll else 1.0))
        usual = self._commonest(place, domain)
        first = self.basis.add_rows(domain.size)
        self.basis.connect(first, domain.features - domain.features[usual])
        self._set(place, domain, first, domain.low + usual)

    def _commonest(self, place: int, domain: Domain) -> int:
        """Return a number's commonest value, counted from the lowest of its domain."""
        values = np.clip((self.survey.numbers[:, place] >> domain.shift) - domain.low, 0, domain.size - 1)
        return int(np.bincount(values).argmax())

    def _set(self, place: int, domain: Domain, first_row: int, usual: int) -> None:
        self.shift[place], self.usual[place] = domain.shift, usual
        self.low[place], self.high[place] = domain.low, domain.low + domain.size - 1
        self.first_row[place] = first_row - domain.low

    def _add_option_rows(self, card_scale: float, as_input: bool) -> int:
        """Add a row for each option of each decision. Options share features by their cards, numbers and words."""
        first = self.basis.add_own_rows(int(self.first_option[-1]), 0.5 if as_input else 1.0)
        for start, names in zip(self.first_option, self.layout.option_names, strict=False):
            if named := find_named(self.sheets, names):
                shared = self._card_features(*named, linear=as_input)[:, : -len(named[0].numbers)]
                self.basis.connect(first + start, card_scale * shared)
            elif len(names) > 2 and not as_input:
                self.basis.connect(first + start, CARD_HEAD_SCALE * _name_features(names))
        return first

    def _add_links(self) -> tuple[np.ndarray, np.ndarray]:
        """Link options to the cells that they seem to be about, like the third option and a market's third slot."""
        by_decision = [self._links_of(names)[:MAX_LINKS] for names in self.layout.option_names]
        numbers, rows = np.zeros((2, self.first_option[-1], max(map(len, by_decision), default=0)), np.int32)
        for decision, (start, links) in enumerate(zip(self.first_option, by_decision, strict=False)):
            if links and (held := self.domains[links[0][0].field.name].cards):
                self.card_names[decision] = [held[0].names[row] if row >= 0 else "" for row in held[1]]
            for link, (group, cells) in enumerate(links):
                domain = self.domains[group.field.name]
                features = self._card_features(*domain.cards, linear=False) if domain.cards else domain.features
                owners = None if domain.cards else self._seat_features(group, domain)
                first = self.basis.add_rows(domain.size)
                self.basis.connect(first, CARD_HEAD_SCALE * (features if owners is None else np.eye(domain.size)))
                linked = start + np.flatnonzero(cells >= 0)
                numbers[linked, link] = group.places.start + cells[cells >= 0]
                rows[linked, link] = first
        return numbers, rows

    def _links_of(self, names: Sequence[str]) -> list[tuple[Group, Int64s]]:
        """Return the groups that a decision may be about, likeliest first, each with the cell of each option or -1."""
        links = []
        options = np.arange(len(names))
        for group in self.groups:
            size = len(group.places)
            if size < 2 or group.earlier or group.seat_offset not in (None, 0, 1):
                continue
            holds_cards = self.domains[group.field.name].cards is not None
            labels = {label: cell for cell, label in enumerate(group.field.cell_labels(self.layout.rules))}
            rank = (not holds_cards, group.seat_offset == 1)
            if len(labels) == size and len(labels.keys() & set(names)) >= max(min(size, len(names)) / 2, 2):
                links.append(((*rank, 0), group, np.array([labels.get(name, -1) for name in names])))
            elif (
                len(names) % size <= MAX_EXTRA_OPTIONS
                and (len(names) // size == 1 or holds_cards)
                and size <= len(names)
            ):
                extra = len(names) % size
                skipped = extra if _odd_ones_come_first(names) else 0
                inside = (options >= skipped) & (options < len(names) - extra + skipped)
                links.append(((*rank, 1 + extra), group, np.where(inside, (options - skipped) % size, -1)))
        return [(group, cells) for _, group, cells in sorted(links, key=lambda link: link[0])]

    def _centred(self, matrix: sparse.csr_matrix) -> tuple[sparse.csr_matrix, float]:
        """Return the basis with an input bias that centres the features under random play, and their variance."""
        numbers = np.clip(self.survey.numbers[:512] >> self.shift, self.low, self.high)
        seat = numbers[:, [self.count - Extra.END + Extra.SEAT]]
        views, places = np.nonzero(numbers != self.usual)
        rows = (self.first_row + numbers + seat * self.seat_stride)[views, places]
        features = sparse.csr_matrix((np.ones(len(rows)), (views, rows)), (len(numbers), matrix.shape[0])) @ matrix
        mean = np.asarray(features.mean(axis=0)).ravel()
        variance = features.power(2).sum() / len(numbers) - mean @ mean
        columns = np.flatnonzero(mean)
        bias = sparse.csr_matrix((-mean[columns], (np.full(len(columns), INPUT_BIAS), columns)), matrix.shape)
        return (matrix + bias).astype(np.float32).tocsr(), max(float(variance), 0.25)


def _name_features(names: Sequence[str]) -> Float64s:
    """Return features that options share by the words of their names: "3 x 5" is like "3 x 6", and near "4 x 5"."""
    words = [name.replace("_", " ").split() for name in names]
    columns: list[np.ndarray] = [np.zeros((len(names), 0))]
    for position in range(min(max(map(len, words)), 4)):
        own: list[Hashable] = [one[position] if position < len(one) else None for one in words]
        shared = [word for word, count in Counter(own).items() if word and 1 < count < len(names)]
        columns.append(np.array([[word == other for other in shared] for word in own], float).reshape(len(own), -1))
        is_number = np.array([isinstance(word, str) and word.isascii() and word.isdigit() for word in own])
        if is_number.sum() > 2:
            numbers = np.array([float(str(word)) if known else 0.0 for word, known in zip(own, is_number, strict=True)])
            columns.append(describe(numbers, numbers[is_number]) * is_number[:, None])
    return np.hstack(columns)


def _odd_ones_come_first(names: Sequence[str]) -> bool:
    """Say whether options such as passing come before those that stand for cells, which are taken to have numbers."""
    numbered = [any(map(str.isdigit, name)) for name in names]
    return not numbered[0] and numbered[-1]
