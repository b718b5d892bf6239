"""The report's section on good play."""

from dataclasses import replace
from typing import Any

from fairgame.documents import numbers, phrases
from fairgame.documents.document import Block, Cell, Paragraph, Section
from fairgame.documents.phrases import Remark, ScoreRow, join_list
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.good_play import GoodPlay
from fairgame.questions.good_play.scorecard import verdict_rows
from fairgame.questions.good_play.verdicts import Beating, GoodPlayReview, Verdicts, find_beating
from fairgame.questions.player_counts.section import ask as ask_player_counts
from fairgame.questions.remedy.section import ask as ask_remedy
from fairgame.questions.remedy.section import remedy_sentence
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.roles.wording import role_remarks, roles_record
from fairgame.questions.seats.section import ask as ask_seats
from fairgame.questions.seats.section import describe_seats
from fairgame.questions.seats.wording import chart, headline, match_comparison_table, seats_record
from fairgame.questions.strategy.section import ask as ask_strategy


def ask(review: Review, _allowances: Allowances) -> GoodPlayReview:
    evidence = review.good_evidence
    verdicts = Verdicts.of(evidence, review.settings.fair_within) if evidence else None
    strategy = review.answer(ask_strategy)
    deviations = strategy.tournament.deviations if strategy else ()
    return GoodPlayReview(verdicts, find_beating(review.evidence, deviations, review.good_play))


def _other_verdicts(review: Review) -> Verdicts | None:
    """Return the verdicts under good play, if that is not the play that was analysed."""
    verdicts = review.answer(ask).verdicts
    return verdicts if verdicts and verdicts.evidence is not review.evidence else None


def remarks(review: Review) -> list[Remark]:
    """Return what good play shows of the seats, the roles and the ending, and any play that beats the analysed one."""
    found = review.answer(ask)
    result = [
        Remark(describe_beating(review, found.beating), "warning", finding=finding)
        for finding in found.findings
        if found.beating
    ]
    if not (verdicts := _other_verdicts(review)):
        return result
    evidence, seats = verdicts.evidence, verdicts.seats
    tone = "bad" if seats.findings else phrases.TONES.get(seats.verdict, "note")
    result.append(Remark(f"Under good play: {describe_seats(evidence, seats)}", tone, rank=-1 if seats.findings else 1))
    result += [
        Remark(f"Under good play: {one.text}", one.tone, one.command, rank=-1)
        for one in role_remarks(evidence, verdicts.roles)
        if one.finding
    ]
    if verdicts.lengths.findings:
        share = phrases.value(evidence.reading("unfinished"))
        result.append(Remark(f"Under good play {share} of games do not end.", "bad", rank=-1))
    return result


def describe_beating(review: Review, beating: Beating) -> str:
    """Return the sentences of `play_is_beatable`."""
    match = review.match
    share = not match.for_score
    result = numbers.exact(beating.result, share, digits=3) if beating.exact else numbers.brief(beating.result, share)
    usual = numbers.number((beating.result.value or 0.0) - (beating.gain.value or 0.0), share, 2)
    if match.for_score:
        did = f"scores {result} on average"
    else:
        did = f"wins {result} of games" if match.has_no_rivals else f"takes {result} of the wins"
    where = f" in seat {beating.seat}" if beating.seat and match.seats > 1 else ""
    return (
        f'"{match.players[0]}" is a weak way to play: "{beating.play}"{where} {did} in its place,'
        f" where it gets {usual}. What holds for it may not hold for good players."
    )


def describe_strength(good: GoodPlay) -> str:
    """Say which play is the best available, and how strong it was shown to be."""
    match, play = good.match, str(good.match.players[0])
    if good.is_best:
        return "Good play is the best possible, solved exactly."
    if good.refusal:
        return f'No stronger player than "{play}" could be trained. {good.refusal}'
    contest = good.contest(play) or good.contests[0]
    share = not match.for_score
    result, usual = numbers.brief(contest.result, share), numbers.brief(contest.usual, share)
    if match.for_score or match.has_no_rivals:
        facts = f'{"scores" if match.for_score else "wins"} {result} where "{contest.play}" gets {usual}'
    else:
        facts = f'takes {result} of the wins against "{contest.play}", where an even share is {usual}'
    if match.needs_training:
        return f"Good play is that of players who taught themselves the game. One of them {facts}."
    return f'Good play is "{play}", since a player that taught itself the game did no better: it {facts}.'


def scorecard(review: Review) -> list[ScoreRow]:
    """Return the rows on the main verdicts, and one on any play that beats the analysed one."""
    found = review.answer(ask)
    verdicts = found.verdicts or Verdicts.of(review.evidence, review.settings.fair_within)
    rows = [
        _with_other_plays(review, verdicts, row) if row.topic in ("seats", "length", "results") else row
        for row in verdict_rows(verdicts)
    ]
    if not found.beating or review.match.players[0].kind.uniform:  # that random play is weak tells nothing
        return rows
    match, beating = review.match, found.beating
    result = numbers.short(beating.result, beating.exact, not match.for_score)
    usual = numbers.number((beating.result.value or 0.0) - (beating.gain.value or 0.0), not match.for_score, 2)
    did = (
        f"scores {result}"
        if match.for_score
        else f"wins {result}"
        if match.has_no_rivals
        else f"takes {result} of the wins"
    )
    rival = f'"{beating.play}"' if beating.play in match.game.strategies else "a better player"
    text = f'Your "{match.players[0].name}" is a weak way to play: in its place {rival} {did}, and not {usual}.'
    return [*rows, ScoreRow("plans", "watch", text)]


def _with_other_plays(review: Review, verdicts: Verdicts, row: ScoreRow) -> ScoreRow:
    """Add to a row any remedy, any other verdict under the file's own play, and unfair numbers of players."""
    own, is_other = review.answer(ask_seats), verdicts.evidence is not review.evidence
    player = review.match.players[0]
    under = "Played at random," if player.kind.uniform else f'With "{player.name}"'
    more, status = [], row.status
    if row.topic == "length":
        if is_other and review.evidence.happens("unfinished"):
            more = [f"{under} {phrases.rounded(review.evidence.reading('unfinished'))} do not end."]
            status = status if verdicts.lengths.findings else "watch"
        elif is_other and verdicts.lengths.findings:
            more = [f"{under} every game ended."]
    elif row.topic == "results":
        more = [f"{under} it is {phrases.rounded(review.evidence.reading('win'))}."] if is_other else []
    else:
        more = [remedy_sentence(remedy)] if (remedy := review.answer(ask_remedy)) else []
        differs = (own.verdict, own.outside(1) and own.best.number) != (
            verdicts.seats.verdict,
            verdicts.seats.outside(1) and verdicts.seats.best.number,
        )
        if is_other and differs and own.verdict in ("fair", "unfair"):
            verdict = "the seats are fair" if own.verdict == "fair" else headline(own).lower()
            more.append(f"{under} {verdict}.")
        outlines = review.answer(ask_player_counts).outlines
        if status != "problem" and (counts := [one.name for one in outlines if one.seats.verdict == "unfair"]):
            play = f"{under.removesuffix(',')} and" if is_other and not player.kind.uniform else "With"
            if not (is_other and player.kind.uniform):
                more, status = [*more, f"{play} {join_list(counts, 'or')} players they are unfair."], "watch"
    return replace(row, text=" ".join([row.text, *more]), status=status)


def _strength_clause(good: GoodPlay) -> str:
    """Say in a clause what `describe_strength` says in full."""
    match, name = good.match, good.match.players[0].name
    if good.is_best:
        return "the best possible, solved exactly"
    if not match.needs_training:
        why = "no stronger player could be trained" if good.refusal else "a player that taught itself did no better"
        return f'"{name}", since {why}'
    contest, share = good.contests[0], not match.for_score
    result, usual = numbers.brief(contest.result, share), numbers.brief(contest.usual, share)
    rivals = "random players" if contest.at_random else f'"{contest.play}"'
    if match.for_score or match.has_no_rivals:
        facts = f"{'scores' if match.for_score else 'wins'} {result}, against {usual} for {rivals}"
    else:
        facts = f"takes {result} of the wins among {rivals}, where {usual} is even"
    return f"that of players who taught themselves the game. One of them {facts}"


def basis(review: Review) -> str:
    """Return the line under a scorecard: the play that it holds for, how strong that is, and what was assumed."""
    match, good = review.leading_evidence.match, review.good_play
    seats = f"for {numbers.count(match.seats, 'player')}" if match.seats > 1 else "for one player"
    if match.variants:
        seats += f" in the variant {join_list([name.replace('_', ' ') for name in match.variants])}"
    if any(key.strip() != "players" for key, _ in match.changes):
        seats += ", with changed rules"
    if good:
        text = f"These hold {seats} under good play, which is {_strength_clause(good)}."
    elif match.has_choices:
        names = join_list([f'"{name}"' for name in dict.fromkeys(one.name for one in match.players)])
        text = f"These hold {seats}, with the play that was asked for: {names}."
    else:
        text = f"These hold {seats}. The game has no choices."
    solved = " The game was solved exactly." if review.leading_evidence.solution and not (good and good.is_best) else ""
    assumed = sum(bool(rule.assumed) for rule in match.game.rules.__rules__.values())
    guesses = f" {numbers.count(assumed, 'rule')} {'is' if assumed == 1 else 'are'} assumed." if assumed else ""
    return f"{text}{solved}{guesses}"


def section(review: Review) -> Section:
    good, found = review.good_play, review.answer(ask)
    blocks: list[Block] = [Paragraph(describe_strength(good))] if good else []
    blocks += [remark.paragraph for remark in remarks(review)]
    if verdicts := _other_verdicts(review):
        sides = [(review.evidence, review.answer(ask_seats)), (verdicts.evidence, verdicts.seats)]
        rows = [(Cell(join_list(list(dict.fromkeys(map(str, one.match.players))))), one, seats) for one, seats in sides]
        blocks += [chart(verdicts.evidence, verdicts.seats), match_comparison_table("Every seat plays", rows)]
        blocks += phrases.trained_players_note(verdicts.evidence.match)
    return Section("Good play", blocks if good or found.beating else [])


def record(review: Review) -> dict[str, Any]:
    if not (verdicts := review.answer(ask).verdicts) or not review.good_play:
        return {"good_play": None}
    evidence = verdicts.evidence
    return {
        "good_play": {
            "play": [str(player) for player in evidence.match.players],
            "trained_players": len(evidence.sample.parts) if evidence.match.needs_training else 0,
            "n": evidence.sample.n,
            "seats": seats_record(verdicts.seats),
            "roles": roles_record(verdicts.roles),
            "metrics": {metric.key: evidence.reading(metric).estimate for metric in evidence.default_metrics},
            "against": {one.play: one.result for one in review.good_play.contests},
            "findings": [{"code": one.code, "metrics": one.keys, "proved": one.proved} for one in verdicts.flaws],
        }
    }


def gathered(review: Review) -> list[Evidence]:
    return [verdicts.evidence] if (verdicts := _other_verdicts(review)) else []


SECTION = ReportSection(ask, section, remarks, record, gathered=gathered, scorecard=scorecard, topic="plans")
