"""Slips of a first hour that would else end in a confident wrong answer, or in one that hides what was asked."""

import warnings

import pytest

import fairgame as fg
from kit import small

RACE = """
s.place[table.seat] += table.roll(6)
if s.place[table.seat] >= 8:
    table.win(table.seat)
"""
PLACE = "place: fg.Ints = fg.per_seat()"


def study(folder, game, text):
    (path := folder / "study.toml").write_text(f'game = "{game.as_posix()}"\n[[target]]\n{text}', encoding="utf-8")
    return path


@pytest.mark.parametrize("ask", [fg.solve, fg.replay, lambda game: fg.simulate(game, n=10)])
def test_a_step_that_never_ends_the_turn_gets_a_warning(ask):
    with pytest.warns(UserWarning, match="never calls table.end_turn"):
        ask(small(RACE, state=PLACE))


def test_its_report_opens_with_that():
    with pytest.warns(UserWarning):
        said = str(fg.report(small(RACE, state=PLACE), effort=0.02))
    assert 0 < said.index("never calls table.end_turn") < said.index("can never win")


@pytest.mark.parametrize(
    "game",
    [
        small(RACE, state=PLACE, players=1),
        small("table.win(table.seat)"),
        small("s.place[table.pick(2)] += 1\nif s.place.sum() == 3:\n    table.end(s.place)", state=PLACE),
        small(f"{RACE}PASS[0](table)", state=PLACE, parts="def on(t):\n    t.end_turn()\nPASS = (on,)"),
    ],
    ids=["solo", "one step", "all at once", "in a helper"],
)
def test_a_game_that_needs_no_warning_gets_none(game):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        fg.simulate(game, n=10)


@pytest.mark.parametrize("limit", ["max = 5", "min = 45", "near = 50"])
def test_a_share_has_no_limit_over_one(tmp_path, limit):
    path = study(tmp_path, small("table.win(0)"), f'metric = "seat_gap"\n{limit}')
    with pytest.raises(fg.InputError, match=r'is a share.* Write \w+ = "\d+%"'):
        fg.check(path)


def test_the_verdict_names_a_missed_target_and_an_unfair_number_of_players(tmp_path):
    game = small("table.win(table.pick(3) % rules.players)", rules="players: int = fg.rule(3, min=2, max=3)")
    path = study(tmp_path, game, 'says = "Even"\nmetric = "seat_gap"\nmax = 0.05\nover = { players = [2, 3] }')
    said = " ".join(str(fg.report(path, effort=0.1)).split())
    assert "With 2 players they are unfair." in said
    assert 'Missed: "Even". The gap between the best and the worst seat is 33.3% with 2 players.' in said


def test_a_comparison_shows_the_seats_among_many_larger_changes():
    parts = 'SEEN = game.event("seen", labels=[f"card {n}" for n in range(40)])'
    step = """
    for card in range(40):
        table.note(SEEN, table.chance(rules.luck, 10), label=card)
    table.win(table.pick(2) if table.chance(1, 2) else int(table.chance(rules.luck + 45, 100)))
    """
    game = small(step, rules="luck: int = fg.rule(2)", parts=parts)
    found = fg.compare(game, to="luck=8", n=300, effort=0.01)
    assert found.changes.verdict["win.seat1"] == "undecided"
    assert any(line.startswith("win.seat1 ") for line in str(found).splitlines())
    assert any("seat 1 wins" in one and "too close to call" in one for one in found.sentences)


def test_a_matchup_with_many_draws_says_so():
    step = """
    one, other = table.pick(2), table.pick(2)
    table.assign(SIDE, 0, one)
    table.assign(SIDE, 1, other)
    if one != other and table.chance(1, 4):
        table.end()
    else:
        table.win(table.pick(2))
    """
    said = str(fg.roles(small(step, parts='SIDE = game.role("side", ("Elf", "Orc"))'), n=1000))
    assert 'Nobody wins 25% of the games between "Elf" and "Orc".' in " ".join(said.split())
