"""`restrict`: what does a player lose without each option?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.concurrency import cached_property
from fairgame.documents.document import Block, Document
from fairgame.documents.payoff_text import PAYOFF_COLUMNS, format_moves
from fairgame.evaluation.batch import Batch
from fairgame.evaluation.strong_play import BestPlayResult, solve_best_or_reply
from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.restrict import COMMAND
from fairgame.questions.restrict.dominance import Dominance, judge_options
from fairgame.questions.restrict.restricted_play import Restrictions, restrict_best, restrict_play
from fairgame.questions.restrict.wording import dominance_remarks, restriction_blocks, restriction_record
from fairgame.questions.result import Found, Result, answer_document, match_record, records_frame
from fairgame.questions.subject import Subject, read_subject
from fairgame.simulation.runs import with_interpreter_fallback

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class RestrictResult(Result):
    """What a player loses without each option."""

    _restrictions: Restrictions
    _dominance: Dominance

    @cached_property
    def table(self) -> "pd.DataFrame":
        """The loss of a `seat` that is barred from an `option`. With no seat, the player takes each in turn."""
        return records_frame(self.data()["bars"], ["decision", "option", "seat", *PAYOFF_COLUMNS, "verdict"])

    @property
    def findings(self) -> list[Found]:
        """The options that are dominant or never best."""
        remarks = dominance_remarks(self._restrictions.match, self._dominance)
        return [Found(remark.finding.code, remark.text, remark.command) for remark in remarks if remark.finding]

    def data(self) -> dict[str, Any]:
        findings = [{"code": finding.code, "text": finding.text} for finding in self.findings]
        record = restriction_record(self._restrictions, self._dominance)
        return match_record(self._restrictions.match) | record | {"findings": findings}

    def document(self) -> Document:
        match = self._restrictions.match
        blocks: list[Block] = [remark.paragraph for remark in dominance_remarks(match, self._dominance)]
        blocks += restriction_blocks(self._restrictions, self._dominance, folded=False)
        missed = self._restrictions.left_out
        gaps = [f"some bars on {format_moves(match, missed)}. A larger --effort brings in more."] if missed else []
        return answer_document(match, "playing without an option", blocks, gaps)


@with_shared_options(COMMAND)
def restrict(game: AnyGame, **options: Unpack[SharedOptions]) -> RestrictResult:
    """Return what one player loses when barred from each option, under `play` or else the best play available."""
    subject = read_subject(game, options)
    subject.require_choices()
    return with_interpreter_fallback(lambda: _restrict(subject, play_given=bool(options.get("play"))))


def _restrict(subject: Subject, play_given: bool) -> RestrictResult:
    evaluator, match, allowances = subject.evaluator, subject.match, subject.command_allowances("restrict")
    if play_given and not match.needs_solution:
        return RestrictResult(restrict_play(evaluator, match, allowances["bars"]), Dominance("search"))
    if play_given:
        expert = BestPlayResult(evaluator.solve(match, allowances["best"]))
    else:
        expert = solve_best_or_reply(evaluator, match, allowances["reply"])
    found = restrict_best(evaluator, match, expert, allowances["bars"])
    if play_given and not expert.everywhere:
        return RestrictResult(found, Dominance("replies"))
    return RestrictResult(found, judge_options(Batch(evaluator, allowances["dominance"]), match, expert, found))
