"""Other numbers of players and variants speak for themselves, and none can sink a report."""

import kit
from fairgame.documents.phrases import differences
from fairgame.questions.report.command import Report

GAME = kit.written("""
    class Rules(fg.Rules):
        players: int = fg.rule(2, "Seats", min=2, max=5)
        rigged: bool = False
        broken: bool = False

        def check(self):
            if self.players == 4:
                raise fg.RuleError("Four is unlucky")

    game = fg.Game("Lots", Rules, fg.State)
    game.variant("rigged", "Seat 1 wins", rigged=True)
    game.variant("broken", "A seat that is not there wins", broken=True)
    FIX = game.event("fix")

    @game.step
    def step(s, rules, table):
        table.note(FIX, rules.rigged)
        table.win(9 if rules.broken else 0 if rules.rigged else table.pick(6) % rules.players)
""")


def test_each_alternative_has_its_own_verdict():
    found = kit.review(kit.match(GAME, interpret=True), n=100)
    assert [finding.code for finding in found.findings] == ["event_never_happens"]
    assert [(one.name, one.seats.verdict) for one in kit.answer(found, "player_counts").outlines] == [
        ("3", "fair"),
        ("5", "unfair"),
    ]
    assert [(one.name, one.flips) for one in kit.answer(found, "variants").outlines] == [
        ("rigged", ("turns_unfair", "cannot_win"))
    ]
    text = kit.in_full(Report(found))
    assert "With 4 players it could not be played. Four is unlucky" in text
    assert "The variant broken could not be played. game.py, line" in text
    assert "It does happen in the variant rigged" in text


def test_a_small_budget_says_what_it_left_out():
    found = kit.review(kit.match(GAME, interpret=True), effort=1e-7)
    assert kit.answer(found, "variants").left_out == ("rigged",)
    text = kit.in_full(Report(found))
    for gap in ("exact values", "more games", "3 and 5 players", "the variant rigged"):
        assert f"Left out: {gap}" in text
    assert "--effort 1" in text and "-n 1M" in text


def test_a_rule_that_is_set_back_after_a_variant_is_named():
    analysed = kit.match(GAME, interpret=True)
    assert differences(kit.match(GAME, "rigged", interpret=True, rigged=False), analysed) == "rigged, rigged=false"
