"""Tournaments, best choices and restricted play, against figures that are worked out by hand."""

import json

import pytest

import fairgame as fg
import kit
from fairgame.cli.main import main
from fairgame.documents.renderers.pages import page
from fairgame.evaluation.allowance import pooled
from fairgame.evaluation.evaluator import OverBudget
from fairgame.evaluation.settings import Settings
from fairgame.questions.report.command import Report
from fairgame.questions.report.wording import remarks
from fairgame.questions.restrict.restricted_play import restrict_play
from fairgame.questions.review import Review
from fairgame.questions.subject import Subject

# Seat 1 picks a bet, which wins so many times in ten by the weather. Else seat 2 wins, or the lone player loses.
BETS = kit.small(
    """
    s.wet = table.chance(1, 4)
    if rules.clutter:
        s.noise = table.pick(1000000)
    bet = table.choose(BET, seat=0)
    if table.chance(rules.wet[bet] if s.wet else rules.dry[bet], 10):
        table.win(0)
    elif rules.players > 1:
        table.win(1 + table.pick(rules.players - 1))
    else:
        table.end()
    """,
    state="wet: bool = False\nlevel: int = 7\nnoise: int = 0",
    rules="dry: tuple[int, ...] = fg.rule((6, 2))\nwet: tuple[int, ...] = fg.rule((1, 5))\nclutter: bool = False",
    parts="""
    BET = game.decision("bet", options=lambda rules: len(rules.dry))

    @game.strategy
    def first(s, rules, ask):
        return 0
    """,
)
# Rock, paper, scissors; and a fourth throw that loses to all three.
THROWS = kit.small(
    """
    for seat in range(rules.players):
        s.hand[seat] = table.choose(THROW, seat=seat)
    for seat in range(rules.players):
        for other in range(rules.players):
            a, b = s.hand[seat], s.hand[other]
            if a < 3 and (b == 3 or (a - b) % 3 == 1):
                s.points[seat] += 1
    table.end(s.points)
    """,
    state="hand: fg.Ints = fg.per_seat(private=True)\npoints: fg.Ints = fg.per_seat()",
    rules="throws: int = 3",
    parts="""
    THROW = game.decision("throw", labels=lambda rules: ("rock", "paper", "scissors", "sulk")[: rules.throws])

    @game.strategy
    def rock(s, rules, ask):
        return 0
    """,
)
DOORS = kit.small(
    """
    s.car = table.pick(3)
    s.mine = table.choose(DOOR)
    s.opened = (s.mine + 1 + table.pick(2)) % 3 if s.mine == s.car else 3 - s.mine - s.car
    for door in range(3):
        table.offer(door, door != s.opened)
    if table.choose_offered(DOOR) == s.car:
        table.win(0)
    else:
        table.end()
    """,
    state="car: int = fg.hidden(0)\nmine: int = -1\nopened: int = -1",
    players=1,
    parts="DOOR = game.decision('door', options=3)",
)
# With the high card a bet is best. With the low one it ties with a fold, and yet both are needed.
BLUFF = kit.small(
    """
    s.card[0] = table.pick(2)
    won = -1
    if table.choose(OPEN, seat=0) == 1:
        won = 1 if table.choose(REPLY, seat=1) == 0 else 2 if s.card[0] == 1 else -2
    table.end((won, -won))
    """,
    state="card: fg.Ints = fg.per_seat(private=True)",
    options="plays_for='score'",
    parts="""
    OPEN = game.decision("open", labels=("fold", "bet"))
    REPLY = game.decision("reply", labels=("quit", "call"))
    """,
)
BASES = {path: kit.match(path) for path in (BETS, THROWS, DOORS, BLUFF, "pig", "kuhn_poker", "tic_tac_toe")}


def studied(game, effort=1.0, **rules):
    subject = Subject(BASES[game].replace(changes=rules), Settings(n=100_000, effort=effort))
    few_games = subject.evaluator.evaluate(subject.match, (), pooled(0.2).at_effort(effort))
    return kit.answer(Review(subject, evidence=few_games), "strategy")


def flaws(found):
    return [move.option for move in found.dominance.never], [move.option for move in found.dominance.always]


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("pig", {"goal": 40}),
        ("tic_tac_toe", {}),
        ("kuhn_poker", {}),
        (THROWS, {}),
        (THROWS, {"players": 3}),
        (DOORS, {}),
        (BLUFF, {}),
        (BETS, {}),
        (BETS, {"players": 3}),
        (BETS, {"dry": (5, 5), "wet": (2, 2)}),
        (BETS, {"dry": (6, 6, 1), "wet": (1, 1, 6)}),
    ],
)
def test_sound_games_have_no_finding(game, rules):
    found = studied(game, **rules)
    assert found.advice.choices
    assert not found.findings and not found.dominance.unconfirmed


@pytest.mark.parametrize(
    ("game", "rules", "never", "always", "basis"),
    [
        (BETS, {"dry": (6, 2, 4), "wet": (1, 5, 3)}, [2], [], "best"),
        (BETS, {"dry": (6, 2, 6), "wet": (1, 5, 5)}, [0, 1], [2], "best"),
        (BETS, {"wet": (5, 5)}, [1], [0], "best"),
        (BETS, {"wet": (6, 5), "players": 1}, [1], [0], "best"),
        (BETS, {"wet": (6, 5), "players": 3}, [1], [0], "replies"),
        (THROWS, {"throws": 4}, [3], [], "equilibrium"),
        (THROWS, {"throws": 2}, [0], [1], "equilibrium"),
        (BETS, {"wet": (6, 1), "dry": (9, 1), "clutter": True}, [1], [0], "search"),
    ],
)
def test_flaws_are_found(game, rules, never, always, basis):
    found = studied(game, **rules)
    assert (*flaws(found), found.dominance.basis) == (never, always, basis)
    assert all(finding.proved == (basis == "best") for finding in found.findings)


def test_games_alone_raise_no_finding_on_equal_options():
    assert not studied(BETS, 0.3, dry=(5, 5), wet=(5, 5), clutter=True).findings


def test_the_best_opening_is_not_dominant_if_it_can_be_wrong_later():
    # Best play always claims the prize at once. After a pass it has turned sour, and a second pass is better.
    game = kit.small(
        """
        claims = table.choose(MOVE) == 1
        if claims or s.late:
            table.end((3 if not s.late else 0 if claims else 1,))
        s.late = True
        table.end_turn()
        """,
        state="late: bool = False",
        players=1,
        options="plays_for='score'",
        parts="MOVE = game.decision('move', labels=('pass', 'claim'))",
    )
    assert [one.code for one in fg.restrict(game).findings] == ["option_never_best"]


def test_waiting_is_not_dominant_because_it_loses_nothing():
    game = kit.small(
        """
        move = table.choose(MOVE)
        if move < 2 and move == s.side:
            table.win(0)
        elif move < 2:
            table.end()
        table.end_turn()
        """,
        state="side: int = 0",
        players=1,
        options="max_turns=50",
        parts="""
        MOVE = game.decision("move", labels=("left", "right", "wait"))

        @game.setup
        def setup(s, rules, table):
            s.side = table.pick(2)
        """,
    )
    found = fg.restrict(game).to_dict()
    assert found["dominant"] == []
    assert {one["option"] for one in found["never_best"]} <= {"wait"}


def test_a_decision_in_which_nothing_matters_is_named():
    assert studied(BETS, dry=(5, 5), wet=(2, 2)).dominance.indifferent == (0,)
    assert studied(THROWS).dominance.indifferent == ()


def test_a_report_words_both_findings():
    found = kit.review(BASES[BETS].replace(changes={"wet": (6, 5)}), n=1000, effort=0.1)
    said = {remark.finding.code: remark.text for remark in remarks(found) if remark.finding}
    assert '"bet: 0" is best whenever legal' in said["dominant_strategy"]
    assert '"bet: 1" is never' in said["option_never_best"]
    assert "Playing without an option" in page(Report(found).whole)


def test_choices_name_only_the_fields_that_differ():
    table = fg.choices(BETS).table
    assert table.fields.tolist() == ["wet=false"] * 2 + ["wet=true"] * 2
    assert table.times.tolist() == pytest.approx([0.75, 0.75, 0.25, 0.25])
    assert table.cost.tolist() == pytest.approx([0, 0.4, 0.4, 0])


def test_choices_give_the_odds_of_a_bluff():
    table = fg.choices(BLUFF).table.set_index(["fields", "option"])
    assert table.chance["card=0", "bet"] == pytest.approx(1 / 3, abs=1e-3)
    assert table.chance["", "call"] == pytest.approx(2 / 3, abs=1e-3)


def test_bars_cost_what_a_hand_calculation_says():
    assert fg.restrict(BETS).table.value.tolist() == pytest.approx([0.75 * 0.4, 0.25 * 0.4])
    # Without one throw, the best that is left wins 2 in 9, draws 2 in 9 and loses 5 in 9.
    assert fg.restrict(THROWS).table.value.tolist() == pytest.approx([1 / 6] * 6, abs=1e-4)


def test_bars_start_from_the_options_in_use_and_skip_those_that_are_never_legal():
    step = """
    for option in range(297, 300):
        table.offer(option, option < 299 or table.chance(1, 10))
    table.win(int(table.choose_offered(PICK) == 298))
    """
    parts = 'PICK = game.decision("pick", options=300)\n'
    parts += "@game.strategy\ndef late(s, rules, ask):\n    return 298"
    table = kit.match(kit.small(step, parts=parts)).replace(play="late")
    found = restrict_play(Subject(table, Settings()).evaluator, table, pooled(5.0))
    assert [bar.move.option for bar in found.bars] == [298, 297, 299] and not found.left_out


def test_hundreds_of_options_fit_the_budget():
    found = studied(BETS, dry=(6,) + (2,) * 299, wet=(1, 5) + (0,) * 298)
    assert len(found.restrictions.bars) == 300
    assert flaws(found) == (list(range(2, 300)), [])


@pytest.mark.parametrize("clutter", [False, True])
def test_tournament_rotates_the_seats(clutter):
    found = fg.tournament(BETS, rules={"clutter": clutter}, effort=0.2)
    first, random = 0.75 * 0.6 + 0.25 * 0.1, 0.75 * 0.4 + 0.25 * 0.3
    row = found.table.loc["first", "random"]
    assert row.low - 1e-9 <= (first + 1 - random) / 2 <= row.high + 1e-9 < row.low + 0.01
    assert row.exact != clutter
    assert found.ranking == ["first", "random"]


def test_a_deviating_player_and_a_lone_one():
    gains = fg.tournament(BETS).deviations.query("play == 'best'")
    assert gains.value.tolist() == pytest.approx([0.25 * 0.4, 0])
    alone = fg.tournament(BETS, rules={"players": 1}, play=["random", "best"])
    assert alone.table.value.tolist() == pytest.approx([0.375, 0.575])
    assert alone.plot().axes


def test_best_play_keeps_to_the_budget():
    review = Review(Subject(BASES["pig"].replace(play="best"), Settings(effort=0.01)))
    assert isinstance(review.best_play.refusal, OverBudget) and not review.best_play.solution
    with pytest.raises(OverBudget, match="--effort"):
        review.complete()


@pytest.mark.parametrize("command", ["tournament", "choices", "restrict"])
def test_commands(command, capsys):
    assert main([command, str(BETS), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["measure"] == "share of the win"
    assert main([command, str(BETS), "--set", "dry=1", "--set", "wet=1"]) == 2
    assert "no choices" in capsys.readouterr().err
    assert getattr(fg, command)(BETS).plot().axes


GUESS = "GUESS = game.decision('guess', labels=['one', 'two'])"


def test_a_roll_that_is_in_no_field_still_tells_situations_apart():
    step = """
        die = table.roll(2)
        if table.choose(GUESS) == die - 1:
            table.win(0)
        else:
            table.end()
    """
    found = fg.choices(kit.small(step, players=1, parts=GUESS)).to_dict()
    advice = {choice["fields"]["so far in the step"]: choice["best"] for choice in found["choices"]}
    assert advice == {"[1]": ["one"], "[2]": ["two"]}
