import pytest

import fairgame as fg
from fairgame.simulation.runner import Runner
from fairgame.simulation.trace import trace_game
from kit import RULE_FILES, match, small

GUESS = "GUESS = game.decision('guess', 2)\n"


def near(path, key, expected, **options):
    """Say whether an interval twice as wide as the 95% one holds a value."""
    value, low, high = fg.simulate(path, metric=key, **options).metrics.loc[key]
    return abs(value - expected) <= high - low


@pytest.mark.parametrize("play", ["random", "peek", "search(n=100)", "best"])
@pytest.mark.parametrize(
    ("state", "coin"),
    [("coin: int = fg.hidden(0)", "s.coin"), ("coin: fg.Ints = fg.per_seat(private=True)", "s.coin[1]")],
)
def test_nobody_beats_one_half_at_guessing_a_secret(state, coin, play):
    parts = f"""{GUESS}
@game.setup
def toss(s, rules, table):
    {coin} = table.pick(2)
@game.redeal
def redeal(s, rules, table, seat):
    {coin} = table.pick(2)
@game.strategy
def peek(s, rules, ask):
    return {coin}
"""
    path = small(f"table.win(int(table.choose(GUESS) != {coin}))", state=state, parts=parts)
    assert near(path, "win.seat1", 0.5, play=play, n=4000)


@pytest.mark.parametrize(
    ("step", "state", "expected"),
    [
        ("guess = table.choose(GUESS)\ntable.win(int(guess != table.pick(2)))", "pass", 0.5),
        ("coin = table.pick(2)\ntable.win(int(table.choose(GUESS) != coin))", "pass", 1),
        (
            "coin = table.pick(2)\ntable.win(int(table.choose(GUESS) != coin))",
            "x: fg.Ints = fg.array(1, hidden=True, scratch=True)",
            0.5,
        ),
        (
            "a = table.choose(GUESS, seat=1)\ntable.win(int(table.choose(GUESS) != a))",
            "x: fg.Ints = fg.array(1, hidden=True, scratch=True)",
            0.5,
        ),
    ],
    ids=["a future roll", "a past roll", "a roll that no view shows", "a choice that no view shows"],
)
@pytest.mark.parametrize("play", ["search(n=100)", "best"])
def test_what_a_seat_knows_of_its_step(step, state, expected, play):
    assert near(small(step, state=state, parts=GUESS), "win.seat1", expected, play=[play, "random"], n=3000)


@pytest.mark.parametrize("play", ["search(n=300)", "best"])
def test_monty_hall(play):
    assert near(RULE_FILES / "monty_hall.py", "win", 2 / 3, play=play, n=3000)


def test_a_view_that_chance_seldom_repeats_gives_no_secret_away():
    step = """
        for die in range(7):
            s.open[die] = table.roll(6)
        s.secret[0], s.secret[1] = table.pick(2), table.pick(2)
        s.open[7] = s.secret[0] ^ s.secret[1]
        seen, unseen = table.choose(GUESS) == s.open[0] % 2, table.choose(GUESS) == s.secret[0]
        table.note(SEEN, seen)
        table.note(UNSEEN, unseen)
        table.end((seen + unseen,))"""
    state = "open: fg.Ints = fg.array(8, scratch=True)\nsecret: fg.Ints = fg.array(2, hidden=True, scratch=True)"
    parts = GUESS + "SEEN, UNSEEN = game.event('seen'), game.event('unseen')"
    path = small(step, state=state, players=1, parts=parts, options="plays_for='score'")
    found = fg.simulate(path, play="search(n=60)", n=400).metrics.value
    assert found["event.seen.rate"] > 0.97
    assert 0.4 < found["event.unseen.rate"] < 0.6


def test_it_plays_for_score_together_and_among_three():
    step = "a = table.choose(PICK)\ntable.end((100 * a + 1000 * table.roll(2) * (a == 0) - 2000 * (a == 0),))"
    solo = small(step, players=1, parts="PICK = game.decision('pick', 4)", options="plays_for='score'")
    assert fg.simulate(solo, play="search", n=50).metrics.value["score.seat1"] == 300
    step = "picks = [table.choose(PICK, seat=seat) for seat in range(3)]\n"
    step += "if picks == [2, 0, 1]:\n    table.win(0)\nelse:\n    table.end()"
    together = small(step, players=3, parts="PICK = game.decision('pick', 3)", options="cooperative=True")
    assert fg.simulate(together, play="search", n=50).metrics.value["win"] == 1
    run = fg.simulate(
        "pig", rules={"players": 3, "goal": 20}, play=["search(n=100)", "random", "random"], rotate=True, n=300
    )
    assert run.metrics.low["win.player1"] > 0.5


@pytest.mark.parametrize("play", [["search(n=20)", "best"], ["search(n=20)", "hold_at(points=5)"]])
def test_threads_the_interpreter_and_a_story_all_play_the_same_games(play):
    one, two = (fg.simulate("pig", rules={"goal": 10}, play=play, n=60, threads=threads).games for threads in (1, 2))
    assert one.equals(two)
    fast, plain = (match("pig", goal=10, play=play, interpret=interpret) for interpret in (False, True))
    assert (Runner(fast, 0).rows(0, 3) == Runner(plain, 0).rows(0, 3)).all()
    for number in range(5):
        told = trace_game(fast, 0, number)
        assert (told.turns, told.winners[0] + 1) == tuple(one.loc[number, ["turns", "winner"]])
        assert all(sum(heard.call == "choose" for heard in step.happenings) == 1 for step in told.steps[1:])


def test_a_game_with_secrets_is_the_same_alone_as_in_a_run():
    game = match(RULE_FILES / "monty_hall.py", play="search(n=5)")
    assert [Runner(game, 3).rows(number, 1)[0].tolist() for number in range(20)] == Runner(game, 3).rows(0, 20).tolist()


def test_a_mistake_that_only_search_imagines_names_its_line():
    step = "if table.choose(GUESS):\n    s.row[5 * table.chance(1, 20_000)] = 1\ntable.end()"
    with pytest.raises(fg.RuleFileError, match=r"(?s)game.py, line.*s.row\[5.*imagining.*fairgame replay"):
        fg.simulate(small(step, state="row: fg.Ints = fg.array(2)", parts=GUESS), play="search(n=1_000_000)", n=1)


def test_secrets_need_a_redeal_that_leaves_the_view_alone():
    step, state = "table.win(table.choose(GUESS))", "coin: int = fg.hidden(0)\npot: int = 0"
    with pytest.raises(fg.RuleFileError, match=r'"coin".*@game.redeal'):
        fg.simulate(small(step, state=state, parts=GUESS), play="search")
    parts = GUESS + "@game.redeal\ndef redeal(s, rules, table, seat):\n    s.pot = 1"
    with pytest.raises(fg.RuleFileError, match=r'game.py, line \d+: redeal changed "pot"'):
        fg.simulate(small(step, state=state, parts=parts), play="search")


def test_a_redeal_that_cannot_deal_the_truth_gets_a_warning():
    parts = GUESS + "@game.redeal\ndef redeal(s, rules, table, seat):\n    s.coin = 0"
    path = small(
        "s.pot = s.coin\ntable.win(table.choose(GUESS))", state="coin: int = fg.hidden(1)\npot: int = 0", parts=parts
    )
    with pytest.warns(UserWarning, match="no world"):
        fg.simulate(path, play="search", n=2)


def test_playouts_like_a_strategy_see_what_random_ones_cannot():
    step = """
        s.steps += 1
        choice = table.choose(PICK)
        if s.steps == 1 and choice == 0:
            table.win(table.pick(2))
        elif s.steps > 1 and choice != s.steps % 4:
            table.win(1)
        elif s.steps == 12:
            table.win(0)"""
    parts = "PICK = game.decision('pick', 4)\n@game.strategy\ndef timid(s, rules, ask):\n"
    path = small(step, state="steps: int = 0", parts=parts + "    return s.steps % 4 if s.steps > 1 else 0")
    assert near(path, "win.seat1", 0.5, play="timid", n=400)
    assert near(path, "win.seat1", 0.5, play="search(n=200)", n=400)
    assert fg.simulate(path, play="search(n=200, like=timid)", n=400).metrics.low["win.seat1"] > 0.9
    fast, plain = (match(path, play=["search(n=30, like=timid)", "search(n=5)"], interpret=slow) for slow in (0, 1))
    assert (Runner(fast, 0).rows(0, 3) == Runner(plain, 0).rows(0, 3)).all()


def test_search_follows_a_strategy_with_its_parameters():
    parts = 'SEAT = game.decision("seat", 2)\n@game.strategy\ndef names(s, rules, ask, seat: int = 0):\n    return seat'
    game = small("table.win(table.choose(SEAT))", parts=parts)
    for seat in (0, 1):
        play = f"search(n=1, like=names(seat={seat}))"
        assert str(match(game, play=play).players[0]) == play
        assert fg.simulate(game, play=play, n=20).metrics.value[f"win.seat{seat + 1}"] == 1
    with pytest.raises(fg.InputError, match="takes a strategy, random or learned"):
        match(game, play="search(like=best)")
