"""`play` seats a person, shows them no more than their seat sees, and gives hints that change nothing."""

import io
import json
import re
from unittest.mock import patch

import pytest

import fairgame as fg
from fairgame.cli.main import main
from fairgame.errors import RuleFileError
from kit import RULE_FILES, small

SECRET = small(
    """
    if table.seat == 0:
        s.hand[0], s.hand[1], s.bag = 1000 + table.roll(9), 7000 + table.roll(9), 8000 + table.roll(9)
        table.note(LUCKY, 5555, seat=1)
        s.plan[1] = 1 + table.choose(PLAN, 1)
        s.pot += 1 + table.choose(SIDE)
    else:
        table.win(table.choose(SIDE, 0))
    table.end_turn()
    """,
    state="""
    hand: fg.Ints = fg.per_seat(private=True)
    plan: fg.Ints = fg.per_seat(private=True, holds=("none", "ambush", "retreat"))
    bag: int = fg.hidden(0)
    pot: int = 40
    """,
    parts="SIDE = game.decision('side', labels=['quit', 'quiet'])\nLUCKY = game.event('lucky')\n"
    "PLAN = game.decision('plan', labels=['ambush', 'retreat'])",
)
LEAKS = r"700\d|800\d|5555|lucky|ambush|retreat|rolls"


@pytest.fixture
def played(monkeypatch, capsys):
    def play(game, /, *typed, **options):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        result = fg.play(game, **options)
        return result, capsys.readouterr().out + str(result)

    return play


def test_a_person_who_chooses_as_a_bot_did_plays_that_very_game(played):
    options = {"rules": {"goal": 30}, "seed": 4, "game": 11}
    told = fg.replay("pig", **options).to_dict()
    calls = [call for step in told["steps"] for call in step["calls"]]
    mine = [call["result"] for call in calls if call["call"] == "choose" and call["seat"] == 2]
    found = played("pig", *mine, seat=2, **options)[0].to_dict()
    assert len(mine) > 3 and found["choices"] == mine and found["play"] == ["hold_at", "person"]
    assert (found["finished"], found["turns"], found["winners"]) == (True, told["turns"], told["winners"])


def test_a_seat_is_shown_no_secret_unless_it_asks_for_all(played):
    result, said = played(SECRET, "quiet", "quit")
    assert result.to_dict()["winners"] == [1] and not result.left  # an option's name goes before a command's
    assert re.search(r"seat 1: 100\d", said) and "pot 40 -> 42" in said and not re.search(LEAKS, said)
    assert len(set(re.findall(LEAKS, played(SECRET, "2", "1", reveal=True)[1]))) >= 6


def test_two_people_at_one_keyboard_each_get_their_own_view(played):
    first, second = played(SECRET, "ambush", "/quit", seat="all")[1].split("> ambush")
    assert re.search(r"700\d", first) and not re.search(r"100\d", first)
    assert re.search(r"100\d", second) and not re.search(LEAKS, second)


def test_a_wrong_answer_is_asked_again_and_the_end_of_input_leaves(played):
    result, said = played(SECRET, "qui", "3", "", "hint", "hint random", "\x1b[2J", " QUIE ")
    assert "could be quit or quiet" in said and '"3" is not an option' in said and "from best or search" in said
    assert result.choices == ["quiet"] and result.left and result.status == 0 and "\x1b" not in said


def test_the_hint_of_best_is_exact_on_what_the_seat_knows(played):
    said = played(RULE_FILES / "monty_hall.py", "0", "hint", "quit")[1]
    (closed,) = {"1", "2"} - set(re.findall(r"opened +(\d)\nOptions: 0, \d\n", said))
    assert f"best takes {closed}." in said and "car" not in said


def test_a_hint_prices_each_option(played):
    step = "if table.chance(1 + 2 * table.choose(DOOR), 4):\n    table.win(0)\nelse:\n    table.end()"
    game = small(step, players=1, parts="DOOR = game.decision('door', labels=['poor', 'good'])")
    exact, rough = played(game, "hint", "hint search(n=4000)", "1")[1].split("> hint search")
    assert "best takes good" in exact and re.search(r"good +75%\npoor +25%", exact)
    assert "takes good" in rough and abs(int(re.search(r"good +(\d+)%", rough)[1]) - 75) <= 3


def test_hints_change_nothing_and_best_never_loses(played):
    moves = [str(1 + move % 2) for move in range(3)] + ["1"] * 2
    plain = played("tic_tac_toe", *moves, play="search(n=30)")[0].to_dict()
    hinted = played("tic_tac_toe", *(line for move in moves for line in ("hint search", move)), play="search(n=30)")
    assert hinted[0].to_dict() == plain and plain["finished"]
    for first in "1259":
        assert played("tic_tac_toe", first, *"1111", play="best")[0].to_dict()["winners"] in ([], [2])


def test_a_mistake_in_the_rules_keeps_what_was_played(played):
    result, said = played(small("table.roll(table.choose(N))", parts="N = game.decision('n', options=2)"), "1", "0")
    assert isinstance(result.error, RuleFileError) and "line" in str(result.error) and "rolls 1 (d1)" in said


@pytest.mark.parametrize(
    ("options", "said"),
    [({"seat": 3}, "at most 2"), ({"seat": 0}, "at least 1"), ({"play": ["random"] * 3}, "3 plays")],
)
def test_bad_seating_is_refused(options, said):
    with pytest.raises(fg.InputError, match=said):
        fg.play("pig", **options)


def test_json_is_alone_on_standard_output(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("hold\n"))
    assert main(["play", "pig", "--json"]) == 0
    output = capsys.readouterr()
    assert json.loads(output.out)["choices"] == ["hold"] and "Options:" in output.err


def test_labels_name_cells_and_draws_in_a_story():
    state = """
    deck: fg.Ints = fg.array(2, start=(0, 3), labels=("jack", "queen"))
    top: fg.Ints = fg.per_seat(start=-1, holds={-1: "none", 1: "queen"})
    """
    told = str(fg.replay(small("s.top[1] = table.draw(s.deck)\ntable.end()", state=state)))
    assert "draws queen" in told and "deck -1 queen; top[seat 2] none -> queen" in told
    with pytest.raises(RuleFileError, match="has 3 cells, so it needs as many labels"):
        fg.replay(small("table.end()", state="deck: fg.Ints = fg.array(3, labels=('a', 'b'))"))


def test_a_number_in_a_name_is_never_a_place_in_the_menu():
    parts = 'TARGET = game.decision("target", labels=("seat 1", "seat 2", "seat 3"))'
    game = small("table.offer(1); table.offer(2); table.win(table.choose_offered(TARGET))", players=3, parts=parts)
    with patch("sys.stdin", io.StringIO("1\n2\n")):
        assert fg.play(game).to_dict()["winners"] == [2]


def test_a_game_without_a_file_gets_a_python_call_to_play_again():
    game = fg.load(SECRET)
    game.path, game.typed_as = None, "game"
    with patch("sys.stdin", io.StringIO("quit\n")):
        assert "fg.play(game, reveal=True, game=1)" in str(fg.play(game, reveal=True))
