"""`price` on small invented games, whose right answers are known."""

import csv
import re

import pytest

import fairgame as fg
import kit
from fairgame.cli.main import main
from fairgame.documents.document import Details

pytestmark = pytest.mark.slow
EFFORT = 0.05
HEAD = "Name,Cost,Points,Half\n"
# Eight cards that each give what they cost, less a little luck. A game may add a pair that scores only together.
EVEN = [(f"Card {letter}", cost, cost, 0) for letter, cost in zip("ABCDEFGH", (3, 3, 4, 4, 5, 5, 6, 6), strict=True)]
STEP = """
me, cards = table.seat, rules.cards
if s.turn < rules.players:
    s.coins[me] = 16
table.offer(len(cards))
card = table.choose(BUY, among=[table.chance(1, 2) and cards.cost[one] <= s.coins[me] for one in range(len(cards))])
if card < len(cards):
    s.coins[me] -= cards.cost[card]
    s.points[me] += cards.points[card] + 1
    s.halves[me] |= cards.half[card]
s.points[me] += table.roll(6)
s.turn += 1
if s.turn == 3 * rules.players:
    table.end([s.points[seat] + s.coins[seat] + 14 * (s.halves[seat] == 3) for seat in range(rules.players)])
table.end_turn()
"""
PARTS = 'BUY = game.decision("buy", labels=lambda rules: (*rules.cards.names, "Pass"))'


@pytest.fixture(scope="module")
def shop():
    path = kit.small(
        STEP,
        state="\n".join(f"{name}: fg.Ints = fg.per_seat()" for name in ("coins", "points", "halves"))
        + "\nturn: int = 0",
        players=3,
        rules='cards: fg.Sheet = fg.sheet("cards.csv")',
        parts=PARTS,
    )
    write(path.with_name("cards.csv"), EVEN)
    return path


def write(path, rows):
    path.write_text(HEAD + "".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def planted(shop):
    sheet = write(shop.with_name("planted.csv"), [*EVEN, ("Ogre", 3, 6, 0), ("Snail", 8, 4, 0)])
    return fg.price(shop, rules={"cards": sheet}, effort=EFFORT, out=shop.with_name("mended.csv"))


def test_it_finds_the_cheap_card_and_the_dear_one(planted):
    table = planted.table
    assert table["verdict"][["ogre", "snail"]].tolist() == ["strong", "weak"]
    assert not set(table["verdict"].drop(["ogre", "snail"])) & {"strong", "weak"}
    assert 5 <= table["fair_cost"]["ogre"] <= 7 and 3 <= table["fair_cost"]["snail"] <= 5
    assert [one.code for one in planted.findings] == ["card_too_strong", "card_too_weak"] and planted.pairs == []
    assert {"Ogre", "Snail"} <= {text.get_text() for text in planted.plot().axes[0].texts}


def test_the_mended_sheet_has_only_the_new_costs_and_fewer_cards_off(shop, planted):
    old, new = (
        list(csv.reader(shop.with_name(name).read_text("utf-8").splitlines())) for name in ("planted.csv", "mended.csv")
    )
    assert old[:-2] == new[:-2]
    # Every other card gives as many points as it costs.
    assert [int(row[1]) for row in new[-2:]] == planted.table["fair_cost"][["ogre", "snail"]].tolist() == [6, 4]
    again = fg.price(shop, rules={"cards": planted.out}, effort=EFFORT).table
    assert again["verdict"].isin(["strong", "weak"]).sum() < 2
    with pytest.raises(fg.InputError, match="never overwritten"):
        fg.price(shop, out=shop.with_name("cards.csv"))


def test_a_pair_that_is_strong_only_together_is_named(shop):
    sheet = write(shop.with_name("pair.csv"), [*EVEN, ("Lock", 4, 2, 1), ("Key", 4, 2, 2)])
    found = fg.price(shop, rules={"cards": sheet}, effort=EFFORT, keep=["lock", "key"])
    assert [pair["cards"] for pair in found.pairs] == [["lock", "key"]]
    assert found.table["fair_cost"][["lock", "key"]].isna().all()


def test_a_report_confirms_the_worst_two(shop, planted):
    report = fg.report(shop, rules={"cards": shop.with_name("planted.csv")}, effort=EFFORT)
    record = report.to_dict()
    folded = next(section for section in report.whole.sections if section.title == "Cards").blocks
    caption, steps, *_ = next(
        one for one in folded if isinstance(one, Details) and one.summary == "An example game"
    ).blocks
    times = int(re.search(r'Seat \d takes "Ogre" (?:once|(\d) times)', caption.text)[1] or 1)
    assert repr(steps).count("chooses Ogre") >= times > 0
    assert {"card_too_strong", "card_too_weak"} <= {one["code"] for one in record["findings"]}
    assert [key for key, card in record["price"]["cards"].items() if card["tested"]] == ["ogre", "snail"]


@pytest.fixture(scope="module")
def solo():
    """One of three cards is withheld, and the seat takes another. It wins as many times in 10 as that has points."""
    step = """
    gone = table.pick(3)
    card = table.choose(BUY, among=[one != gone for one in range(3)])
    table.win(0) if table.chance(rules.cards.points[card], 10) else table.end()
    """
    parts = 'BUY = game.decision("buy", labels=lambda rules: rules.cards.names)\n'
    parts += "@game.strategy\ndef greedy(s, rules, ask):\n    return 0 if ask.legal(0) else 1 if ask.legal(1) else 2"
    path = kit.small(step, players=1, rules='cards: fg.Sheet = fg.sheet("cards.csv")', parts=parts)
    path.with_name("cards.csv").write_text("Name,Points\nGold,9\nSilver,5\nLead,3\n", encoding="utf-8")
    return path


@pytest.mark.parametrize("play", [None, "greedy", "learned"])
def test_the_intervals_hold_the_worths_worked_by_hand(solo, play):
    found = fg.price(solo, play=play, effort=0.5)
    assert found.to_dict()["exact"] == (play is None) and found.table["cost"].isna().all()
    for name, worth in (("gold", (0.4 + 0.6) / 3), ("silver", 0.2 / 3), ("lead", 0.0)):
        card = found.table.loc[name]
        assert card["worth_low"] - 1e-9 <= worth <= card["worth_high"] + 1e-9 < worth + 0.04
    assert found.table["taken"].tolist() == pytest.approx([1, 0.5, 0], abs=0.02)


def test_plans_are_told_apart_and_a_single_one_is_said_to_be_so(solo):
    plans = fg.price(solo, play="greedy", effort=EFFORT).plans
    assert [list(plan["takes"]) for plan in plans] == [["Gold"], ["Silver"]]
    assert [(plan["share"], plan["result"]["value"]) for plan in plans] == [
        pytest.approx(one, abs=0.02) for one in ((2 / 3, 0.9), (1 / 3, 0.5))
    ]
    always = solo.with_name("always.py")
    always.write_text(solo.read_text("utf-8").replace("table.pick(3)", "1 + table.pick(2)"), encoding="utf-8")
    assert "One plan is all that good players follow" in repr(fg.price(always, play="greedy", effort=EFFORT))


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["pig"], "has no cards to price"),
        (["skirmish", "--card", "ogr"], 'Did you mean "ogre"'),
        (["skirmish", "--cost", "faction"], "must hold numbers"),
        (["skirmish", "--by", "suit"], 'no column "suit"'),
        (["skirmish", "--out", "new.xlsx"], 'must end in ".csv"'),
        (["skirmish", "--play", "search"], "cannot bar cards"),
        (["seed_swap", "--out", "new.csv"], "no costs to mend"),
    ],
)
def test_bad_input_is_refused_before_any_training(words, says, capsys):
    assert main(["price", *words]) == 2
    assert says in " ".join(capsys.readouterr().err.split())


def test_two_cards_that_are_each_needed_make_no_pair(shop):
    sheet = write(shop.with_name("needed.csv"), [*EVEN, ("Ogre", 3, 30, 0), ("Giant", 3, 30, 0)])
    assert fg.price(shop, rules={"cards": sheet}, effort=EFFORT, keep=["ogre", "giant"]).pairs == []


VALUE = """
@game.strategy
def value(s, rules, ask):
    cards, best, most = rules.cards, len(rules.cards), 0.0
    for one in range(len(cards)):
        gain = cards.points[one] + 0.5 - cards.cost[one] + ask.pick(100) / 250
        if ask.legal(one) and gain > most:
            best, most = one, gain
    return best
"""


def shop_with_a_bot(shop, name, old="", new=""):
    path = shop.with_name(name)
    path.write_text(shop.read_text("utf-8").replace(old, new) + VALUE, encoding="utf-8")
    return path


def test_a_card_that_is_sold_only_while_another_is_too_cheap_is_not_called_fine(shop):
    sheet = write(shop.with_name("tied.csv"), [*EVEN, ("Ogre", 3, 6, 0), ("Imp", 2, 2, 0)])
    tied = shop_with_a_bot(
        shop, "tied.py", "table.chance(1, 2) and", "table.chance(1, 2) and (one != 9 or cards.cost[8] < 4) and"
    )
    free = shop_with_a_bot(shop, "free.py")
    for game, verdict in ((free, "fine"), (tied, "undecided")):
        found = fg.price(game, rules={"cards": sheet}, play="value", effort=EFFORT)
        assert found.table["verdict"][["ogre", "imp", "card_b"]].tolist() == ["strong", verdict, "fine"]
    assert '"Imp" looked fine, but not once' in " ".join(repr(found).split())


def test_a_slip_in_one_cost_of_a_large_sheet_is_never_called_fine(shop):
    rows = [(f"Card {number}", 4 + number % 4, 4 + number % 4, 0) for number in range(28)]
    sheet = write(shop.with_name("slip.csv"), [*rows, ("Slip", 2, 6, 0)])
    # Here a card pays back just its cost, so the slip gives it no edge.
    game = shop_with_a_bot(
        shop, "rich.py", "s.points[me] += cards.points[card] + 1", "s.points[me] += cards.cost[card]"
    )
    found = fg.price(game, rules={"cards": sheet}, play="value", effort=EFFORT)
    assert found.table["verdict"]["slip"] == "undecided"
    assert 'Check the cost of "Slip"' in " ".join(repr(found).split())


def test_a_card_that_stands_in_for_another_is_tried_alone(shop):
    sheet = write(shop.with_name("stand_in.csv"), [*EVEN, ("Ogre", 3, 6, 0), ("Troll", 4, 7, 0)])
    game = shop_with_a_bot(shop, "stand_in.py")
    # Once the ogre is dearer, the bot takes the troll at any cost, and does not pay for it.
    needed = "(one == 9 and cards.cost[8] > 3)"
    text = game.read_text("utf-8").replace("gain = ", f"gain = 99 * {needed} + ")
    game.write_text(
        text.replace("cards.cost[one] <=", f"cards.cost[one] * (not {needed}) <=").replace(
            "-= cards.cost[card]", f"-= cards.cost[card] * (not {needed.replace('one', 'card')})"
        ),
        encoding="utf-8",
    )
    table = fg.price(game, rules={"cards": sheet}, play="value", effort=EFFORT).table
    assert table["verdict"][["ogre", "troll"]].tolist() == ["strong", "strong"]
    assert 6 <= table["fair_cost"]["troll"] <= 8


def test_exact_copies_of_a_card_get_the_same_verdict(shop):
    sheet = write(shop.with_name("copies.csv"), [*EVEN, ("Snail", 8, 4, 0), ("Slug", 8, 4, 0)])
    table = fg.price(shop_with_a_bot(shop, "copies.py"), rules={"cards": sheet}, play="value", effort=EFFORT).table
    assert table["verdict"][["snail", "slug"]].tolist() == ["weak", "weak"]
    assert table["fair_cost"]["snail"] == table["fair_cost"]["slug"] < 8


CREW_STEP = """
me, cards = table.seat, rules.cards
s.gold[me] += table.roll(3) + s.pay[me]
s.dock[table.pick(len(cards))] += 1
table.offer(len(cards))
card = table.choose(BUY, among=[s.dock[one] > 0 and cards.cost[one] <= s.gold[me] for one in range(len(cards))])
if card < len(cards):
    s.dock[card] -= 1
    s.gold[me] -= cards.cost[card]
    s.pay[me] += cards.pay[card]
    s.fame[me] += cards.fame[card]
s.turn += 1
if s.turn == 20:
    table.end(s.fame, s.gold)
table.end_turn()
"""
# The parrot and the lubber are priced absurdly. The first is there to be hired for only two seats in three, and the
# second is still hired with spare gold.
CREW = (
    "Name,Cost,Pay,Fame\nDeckhand,2,1,0\nCook,3,1,1\nRigger,4,2,0\nBosun,5,2,1\nFiddler,3,0,2\nGunner,5,0,4\n"
    "Mate,7,1,5\nParrot,2,0,6\nSurgeon,6,1,4\nLubber,9,0,1\n"
)


@pytest.fixture(scope="module")
def crew():
    state = [f"{name}: fg.Ints = fg.per_seat()" for name in ("gold", "pay", "fame")]
    state += ["dock: fg.Ints = fg.array(lambda r: len(r.cards), labels=lambda r: r.cards.names)", "turn: int = 0"]
    path = kit.small(CREW_STEP, state="\n".join(state), rules='cards: fg.Sheet = fg.sheet("cards.csv")', parts=PARTS)
    path.with_name("cards.csv").write_text(CREW, encoding="utf-8")
    return path


def test_absurd_costs_are_found_in_a_small_sheet_with_a_random_market(crew):
    found = fg.price(crew, effort=0.2)
    table, text = found.table, " ".join(repr(found).split())
    assert table["verdict"][["parrot", "lubber"]].tolist() == ["strong", "weak"] and table["fair_cost"]["lubber"] <= 3
    assert not set(table["verdict"].drop(["parrot", "lubber"])) & {"strong", "weak"}
    assert table["fair_cost"]["parrot"] > 4 or '"Parrot" has no fair cost' in text
    assert 'nearly every seat that can takes "Mate"' in text


def test_a_card_that_is_taken_on_sight_is_strong_though_no_column_says_why(crew):
    # With fame in the code, the sheet has no cost curve.
    game = crew.with_name("hidden.py")
    fame = "(0, 1, 0, 1, 2, 4, 5, 6, 4, 1)[card]"
    text = crew.read_text("utf-8").replace("cards.fame[card]", fame).replace("cards.csv", "hidden.csv")
    game.write_text(text, encoding="utf-8")
    crew.with_name("hidden.csv").write_text(re.sub(r",\w+\n", "\n", CREW), encoding="utf-8")
    assert fg.price(game, effort=0.2, keep=["parrot"]).table["verdict"]["parrot"] == "strong"


def test_a_dear_card_that_spare_gold_still_buys_is_not_called_fine(crew):
    sheet = crew.with_name("fiddler.csv")
    mended = CREW.replace("Parrot,2", "Parrot,7").replace("Lubber,9", "Lubber,2")
    sheet.write_text(mended.replace("Fiddler,3", "Fiddler,6"), encoding="utf-8")
    found = fg.price(crew, rules={"cards": sheet}, effort=0.2)
    assert found.table["verdict"]["fiddler"] == "undecided" and found.to_dict()["unconfirmed"] == ["fiddler"]
    assert 'Check the cost of "Fiddler": it is 6, where its other columns suggest 3.' in " ".join(repr(found).split())


def test_a_learned_player_that_a_bot_beats_prices_nothing():
    # The right card follows from a sum that the network cannot learn.
    step = """
    s.code = table.roll(1_000_000)
    table.win(table.seat if table.choose(BUY) == s.code * 7919 % 1009 % 3 else 1 - table.seat)
    """
    parts = 'BUY = game.decision("buy", labels=lambda rules: rules.cards.names)\n'
    parts += "@game.strategy\ndef knows(s, rules, ask):\n    return s.code * 7919 % 1009 % 3"
    path = kit.small(step, state="code: int = 0", rules='cards: fg.Sheet = fg.sheet("cards.csv")', parts=parts)
    write(path.with_name("cards.csv"), EVEN[:3])
    with pytest.raises(fg.InputError, match=r'"knows" beats the learned one.*--effort 4.*--play knows'):
        fg.price(path, effort=EFFORT)


def raid(ending, **options):
    """Each seat has one turn and a d6 of gold, so random play takes the cheap cards most."""
    step = f"""
    table.offer(len(rules.cards))
    card = table.choose(BUY, among=rules.cards.cost <= table.roll(6))
    s.points += rules.cards.points[card] if card < len(rules.cards) else 0
    if table.seat == 1:
        {ending}
    table.end_turn()
    """
    path = kit.small(
        step, state="points: int = 0", rules='cards: fg.Sheet = fg.sheet("cards.csv")', parts=PARTS, **options
    )
    write(path.with_name("cards.csv"), EVEN)
    return path


@pytest.mark.parametrize(
    ("ending", "options"),
    [
        ("table.win(0) if table.chance(s.points, 2000) else table.end()", "cooperative=True"),
        ("table.win(int(table.chance(s.points, 2000)))", ""),
    ],
    ids=["nearly always lost", "one seat nearly always wins"],
)
def test_a_foregone_result_prices_nothing(ending, options):
    with pytest.raises(fg.InputError, match=r"ends the same way, whichever card is barred.*fairgame simulate"):
        fg.price(raid(ending, options=options), effort=EFFORT)


def test_a_sure_win_that_hangs_on_one_card_is_still_priced(solo):
    sheet = solo.with_name("sure.csv")
    sheet.write_text("Name,Points\nGold,10\nSilver,10\nLead,0\n", encoding="utf-8")
    # Good play always wins. Without gold, it must take lead in the third of the games that withhold silver.
    assert fg.price(solo, rules={"cards": sheet}, effort=0.5).table["worth"]["gold"] == pytest.approx(1 / 3)


def test_where_every_card_sells_a_little_more_use_does_not_make_one_strong():
    # The first card turns up 21 times to 20, and is worth 9.45 to a median of 5. Tukey's fence is at 10.25.
    step = """
    table.offer(table.pick(161) % 8)
    table.offer(8)
    card = table.choose_offered(BUY)
    table.win(0) if card < 8 and table.chance(rules.cards.points[card], 20) else table.end()
    """
    parts = (
        f"{PARTS}\n@game.strategy\ndef eager(s, rules, ask):\n    return min(one for one in range(9) if ask.legal(one))"
    )
    path = kit.small(step, players=1, rules='cards: fg.Sheet = fg.sheet("cards.csv")', parts=parts)
    points = (9, 3, 3, 5, 5, 5, 8, 8)
    write(path.with_name("cards.csv"), [(f"Card {row}", 1, one, 0) for row, one in enumerate(points)])
    assert "strong" not in fg.price(path, play="eager").table["verdict"].tolist()
