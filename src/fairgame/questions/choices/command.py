"""`choices`: what is the best choice in the most common situations?"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.concurrency import cached_property
from fairgame.documents.document import Document, Paragraph
from fairgame.errors import BeyondSolver
from fairgame.evaluation.strong_play import BestPlayResult, solve_best_or_reply, solve_reply
from fairgame.players.match import Match
from fairgame.questions.choices import COMMAND
from fairgame.questions.choices.advice import DEFAULT_SHOWN, Advice, advise
from fairgame.questions.choices.wording import advice_record, choice_blocks, choice_chart, refusal_reason
from fairgame.questions.option_values import read_count
from fairgame.questions.options import AnyGame, Count, SharedOptions, with_shared_options
from fairgame.questions.result import Result, answer_document, match_record, records_frame
from fairgame.questions.subject import read_subject

if TYPE_CHECKING:
    import pandas as pd


MAX_SHOWN = 10_000


@dataclass(frozen=True, repr=False, eq=False)
class ChoicesResult(Result):
    """The best choices in the most common situations."""

    _match: Match
    _advice: Advice

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each option of each situation: its `worth`, its `cost`, and the `chance` that it is taken."""
        rows = [
            {"situation": number, "seat": one.seat, "decision": one.decision, "times": one.times}
            | {"fields": ", ".join(f"{name}={value}" for name, value in one.fields.items())}
            | {"option": option.name, "worth": option.worth, "cost": option.cost, "chance": option.chance}
            for number, one in enumerate(self._advice.choices)
            for option in one.options
        ]
        return records_frame(
            rows, ["situation", "seat", "decision", "fields", "times", "option", "worth", "cost", "chance"]
        )

    def data(self) -> dict[str, Any]:
        return match_record(self._match) | (advice_record(self._advice) or {})

    def document(self) -> Document:
        blocks = choice_blocks(self._advice)
        blocks = [*blocks, choice_chart(self._advice)] if blocks else [Paragraph("Best play never meets a choice.")]
        return answer_document(self._match, "the best choices", blocks)


@with_shared_options(COMMAND)
def choices(game: AnyGame, *, top: Count = DEFAULT_SHOWN, **options: Unpack[SharedOptions]) -> ChoicesResult:
    """Return the best choice in the `top` most common situations, or raise `BeyondSolver`.

    That is under best play by all where it has a meaning, and else for seat 1 against the default play. To choose for
    yourself, give `play` with `best` in the seats to advise, or one fixed play for seat 1 to face.
    """
    shown = read_count(top, "The number of situations (--top)", most=MAX_SHOWN)
    subject = read_subject(game, options)
    subject.require_choices()
    evaluator, match = subject.evaluator, subject.match
    allowance = subject.command_allowances("choices")["best"]
    if match.needs_solution:
        expert = BestPlayResult(evaluator.solve(match, allowance))
    elif options.get("play"):
        expert = solve_reply(evaluator, match, allowance)
    else:
        expert = solve_best_or_reply(evaluator, match, allowance)
    advice = advise(expert, shown)
    if not expert.solution:
        raise BeyondSolver(
            f"No best choices can be given: {refusal_reason(advice)}. Try smaller rules or a larger --effort."
            f" For an estimate of what each option is worth: {match.command('restrict')}"
        )
    return ChoicesResult(match, advice)
