"""What the network is shown of boards and of markets."""

import numpy as np
import pytest

import kit
from fairgame.learning.cards import cards_of, find_held
from fairgame.learning.problem import problem_of
from fairgame.learning.view import lay_out_view

pytestmark = pytest.mark.slow


def field_at(match, place):
    return next(group.field.name for group in lay_out_view(match.layout)[1] if place in group.places)


def test_a_cell_has_one_row_for_each_offset_from_the_pawn():
    problem = problem_of(kit.match("bright_night"))
    encoding = problem.design.encoding
    assert field_at(problem.match, encoding.board_pawn) == "at"
    stars = encoding.board_cells[:81]
    assert {field_at(problem.match, place) for place in stars[:, 0]} == {"star"}
    rows = stars[:, 3, None] - encoding.board_shifts  # by cell, and by the pawn's square
    down, across = (axis[:, None] - axis for axis in np.divmod(np.arange(81), 9))
    assert len(set(zip(rows.flat, down.flat, across.flat, strict=True))) == len(set(rows.flat)) == 17 * 17


def test_the_market_and_the_purses_are_found_by_what_is_legal():
    problem = problem_of(kit.match("tidewater"))
    encoding = problem.design.encoding
    assert {field_at(problem.match, place) for place in encoding.gap_slots} == {"market"}
    assert {field_at(problem.match, place) for place in encoding.gap_holdings.flat} == {"goods", "discount"}


def test_a_count_that_happens_to_reach_the_number_of_cards_holds_none():
    layout = kit.match("cinder_court").layout
    sheets, counts, rows = cards_of(layout), np.array([0, 1, 2, 3] * 20 + [16]), np.arange(17)
    assert find_held(layout, sheets, layout.fields["coins"], counts) is None
    assert find_held(layout, sheets, layout.fields["owned"], rows) is None
    assert find_held(layout, sheets, layout.fields["coins"], rows) is not None
