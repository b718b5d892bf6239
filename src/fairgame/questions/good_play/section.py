"""The report's section on good play."""

from typing import Any

from fairgame.documents import numbers, phrases
from fairgame.documents.document import Block, Cell, Paragraph, Section
from fairgame.documents.phrases import Remark, join_list
from fairgame.evaluation.allowance import Allowances
from fairgame.evaluation.evidence import Evidence
from fairgame.evaluation.good_play import GoodPlay
from fairgame.questions.good_play.verdicts import Beating, GoodPlayReview, Verdicts, find_beating
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.roles.wording import role_remarks, roles_record
from fairgame.questions.seats.section import ask as ask_seats
from fairgame.questions.seats.section import describe_seats
from fairgame.questions.seats.wording import chart, match_comparison_table, seats_record
from fairgame.questions.strategy.section import ask as ask_strategy


def ask(review: Review, _allowances: Allowances) -> GoodPlayReview:
    strategy, evidence = review.answer(ask_strategy), review.good_evidence
    return GoodPlayReview(
        Verdicts.of(evidence, review.settings.fair_within) if evidence else None,
        find_beating(review.evidence, strategy.tournament.deviations if strategy else (), review.good_play),
    )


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


SECTION = ReportSection(ask, section, remarks, record, gathered=gathered)
