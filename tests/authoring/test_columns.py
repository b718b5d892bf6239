"""A sheet's column is an array wherever a tuple has no meaning, in Python and in machine code. Invented data."""

import warnings

import numpy as np
import pytest

import fairgame as fg
from fairgame.authoring.columns import Column
from fairgame.errors import SlowGameWarning
from fairgame.simulation.runner import Runner
from kit import match, small

SHEET = "Name,Cost,Points,Flies,Next\nA,1,2,yes,2\nB,5,0,no,0\nC,5,3,yes,0\n"
STATE = "owned: fg.Ints = fg.array(3, start=(1, 2, 4))"
USUAL = {
    "(s.owned * (cards.cost == 5)).sum()": 6,
    "(s.owned * cards.points).sum()": 14,
}
FURTHER = {
    "(2 < cards.cost).sum()": 2,
    "(cards.cost * cards.points).sum()": 17,
    "(10 - cards.cost)[0]": 9,
    "(~cards.flies).argmax()": 1,
    "s.owned[cards.flies].sum()": 5,
    "cards.cost[cards.flies].sum()": 6,
    "(cards.cost[1:] != 5).sum()": 0,
    "(cards.cost * 0.5).sum()": 5.5,
    "(cards.cost // 2 + 1).sum()": 7,
    "(cards.cost + 1).sum()": 14,
    "(-cards.cost).min()": -5,
    "abs(cards.points).sum()": 5,
    "(cards.flies & (cards.cost > 1)).sum()": 1,
    "s.owned[cards.next].sum()": 6,
    "(cards.cost[s.owned > 1] * 2).sum()": 20,
    "cards.points.argmax()": 2,
    "cards.points.mean() * 3": 5,
    "cards.cost @ s.owned": 31,
    "np.sum(cards.cost) + np.max(cards.points)": 14,
    "np.where(cards.flies, cards.cost, 0).sum()": 6,
    "(np.array(cards.cost) + cards.points).sum()": 16,
    "cards.flies.sum() + cards.flies[0] + cards.flies[2] + sum(cards.flies)": 6,
    "cards.cost.count(5) + cards.cost.index(5) + (5 in cards.cost) + (cards.cost == (1, 5, 5))": 5,
    "(cards.cost.copy() * 2).sum() + cards.cost.shape[0]": 25,
}
AS_TUPLES = {"len(cards.cost * 2)": 6, "len(cards.cost + cards.points)": 6, "int(cards.cost == cards.points)": 0}


def check(expected, compiles):
    notes = "".join(f"table.note(VALUE, {text}, label={label})\n" for label, text in enumerate(expected))
    path = small(
        f"cards = rules.cards\n{notes}table.end()",
        state=STATE,
        players=1,
        rules="cards: fg.Sheet = fg.sheet('cards.csv')",
        parts=f"VALUE = game.event('value', labels=range({len(expected)}))",
    )
    path.with_name("cards.csv").write_text(SHEET)
    with warnings.catch_warnings():
        warnings.simplefilter("error" if compiles else "ignore", SlowGameWarning)
        found = fg.simulate(path, n=2, metric="event.value[*].per_game").metrics.value
        assert dict(zip(expected, found, strict=True)) == pytest.approx(expected)
        played = match(path)
        assert (Runner(played, 0).rows(0, 1) == Runner(played, 0, interpret=True).rows(0, 1)).all()


def test_columns_as_arrays_in_machine_code():
    check(USUAL, compiles=True)


@pytest.mark.slow
def test_more_uses_of_columns_in_machine_code():
    check(FURTHER, compiles=True)


@pytest.mark.slow
@pytest.mark.parametrize("text", AS_TUPLES)
def test_a_tuples_meaning_stays_in_a_game(text):
    check({text: AS_TUPLES[text]}, compiles=False)


def test_a_tuples_meaning_stays():
    column, items = Column((1, 5)), [0]
    items += column
    assert (column * 2, 2 * column, column + column) == ((1, 5, 1, 5),) * 3
    assert ((0,) + column, items) == ((0, 1, 5), [0, 1, 5])  # noqa: RUF005
    assert (column == (1, 5), column != column, column < (2, 0), column == "5") == (True, False, True, False)
    assert {column: 1}[1, 5] == 1


def test_a_column_is_read_only():
    column = Column((5, 1))
    with pytest.raises(ValueError, match="read-only"):
        column.sort()
    assert np.array_equal(column - 1, [4, 0])
