"""A review: the answers to a report's questions about one match. Each is worked out when it is first read."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeVar

from fairgame.authoring.metrics import Metric
from fairgame.concurrency import cached_property, exclusively, side_by_side
from fairgame.documents import numbers
from fairgame.documents.document import Section
from fairgame.documents.phrases import Remark, ScoreRow
from fairgame.evaluation.allowance import CROSS_CHECK_GAMES, Allowances
from fairgame.evaluation.evidence import Evidence, lift_request
from fairgame.evaluation.findings import Finding
from fairgame.evaluation.good_play import GoodPlay, find_good_play
from fairgame.evaluation.strong_play import BestPlayResult, solve_best
from fairgame.players.match import Match
from fairgame.questions import registry
from fairgame.questions.settling import settle
from fairgame.questions.subject import Subject
from fairgame.simulation.runs import with_interpreter_fallback
from fairgame.simulation.self_check import verify

T = TypeVar("T")
Ask = Callable[["Review", Allowances], T]


def _nothing(_review: "Review") -> list[Any]:
    return []


@dataclass(frozen=True)
class ReportSection:
    """What a question adds to a report. Only `ask` computes; the others read its result with `review.answer(ask)`.

    If its result has `findings`, they join the report's, and each needs one of the `remarks`.
    """

    ask: Ask[Any] | None = None
    section: Callable[["Review"], Section] | None = None
    remarks: Callable[["Review"], list[Remark]] = _nothing  # its findings in full, with their commands
    record: Callable[["Review"], dict[str, Any]] | None = None  # its keys in report.json
    left_out: Callable[["Review"], list[str]] = _nothing  # what its allowance did not cover
    wanted: Callable[["Review"], list[Metric]] = _nothing  # metrics that it will read of the main match
    gathered: Callable[["Review"], list[Evidence]] = _nothing  # its evidence of other matches, to be cross-checked
    scorecard: Callable[["Review"], list[ScoreRow]] = _nothing
    topic: str = ""  # the row of the scorecard under which its section is folded, if there is one


class Review:
    """Asks the questions of a report, or only those that can find some `codes`.

    An answer depends on the subject, on its allowances and on the answers that it reads, and not on their order.
    """

    def __init__(
        self, subject: Subject, codes: Collection[str] | None = None, evidence: Evidence | None = None
    ) -> None:
        self.subject, self.match, self.settings = subject, subject.match, subject.settings
        self.evaluator = subject.evaluator
        if evidence:
            self.evidence = evidence
        self._settles = codes is None
        self._answers: dict[Ask[Any], Any] = {}
        self.sections: dict[str, ReportSection] = {}
        self._names: dict[Ask[Any] | None, str] = {}
        for question in registry.sections():
            section = question.module("section").SECTION
            self._names[section.ask] = question.name
            if codes is None or question.findings.keys() & set(codes):
                self.sections[question.name] = section

    @cached_property
    def evidence(self) -> Evidence:
        """The evidence about the main match, which every question shares."""
        wanted = [metric for section in self.sections.values() for metric in section.wanted(self)]
        allowance = self.subject.command_allowances("report")["main"]
        first = self.evaluator.evaluate(self.match, [*wanted, *lift_request(self.match)], allowance)
        return self.settled(first) if self._settles else first

    def settled(self, evidence: Evidence) -> Evidence:
        """Return evidence with as many more games as its seats and roles need, up to a ceiling."""
        return settle(self.evaluator, evidence, self.subject.command_allowances("report")["settling"])

    @cached_property
    def best_play(self) -> BestPlayResult:
        """Best play by all seats, which is kept so that it is solved only once."""
        return solve_best(self.evaluator, self.match)

    @cached_property
    def good_play(self) -> GoodPlay | None:
        """The best play available, unless a play was asked for or there are no choices."""
        if self.subject.names_play or not self.match.has_choices:
            return None
        allowance = self.subject.section_allowances("good_play")["contests"]
        return find_good_play(self.evaluator, self.match, self.best_play, allowance)

    @cached_property
    def good_evidence(self) -> Evidence | None:
        """The evidence about `good_play`."""
        if not (good := self.good_play):
            return None
        if good.match.identity == self.match.identity:
            return self.evidence
        allowance = self.subject.section_allowances("good_play")["main"]
        allowance = replace(allowance, games_if_solved=CROSS_CHECK_GAMES)
        return self.settled(self.evaluator.evaluate(good.match, (), allowance))

    @property
    def leading_evidence(self) -> Evidence:
        """The evidence that the scorecard is about: that of a play that was asked for, or else of good play."""
        return self.good_evidence or self.evidence

    @property
    def learned(self) -> Match | None:
        """The match of `learned` in every seat, if that is the best play available."""
        return self.good_play.match if self.good_play and self.good_play.match.needs_training else None

    def answer(self, ask: Ask[T]) -> T:
        """Return the result of a section's `ask`."""
        with exclusively(self, ask):
            if ask not in self._answers:
                allowances = self.subject.section_allowances(self._names[ask])
                self._answers[ask] = with_interpreter_fallback(lambda: ask(self, allowances))
        return self._answers[ask]

    def complete(self) -> Self:
        """Answer every question now, side by side. The interpreter would gain nothing by threads."""
        tasks = [partial(self.answer, section.ask) for section in self.sections.values() if section.ask]
        if verify(self.match):
            side_by_side(tasks)
        else:
            for task in tasks:
                task()
        return self

    @property
    def findings(self) -> list[Finding]:
        """All that was found about the rules analysed, worst first."""
        answers = [self.answer(section.ask) for section in self.sections.values() if section.ask]
        found = [finding for answer in answers for finding in getattr(answer, "findings", ())]
        codes = registry.finding_codes()
        return sorted(found, key=lambda finding: codes.index(finding.code))

    @property
    def gathered(self) -> list[Evidence]:
        """One piece of evidence for each match that was evaluated, starting with the main one."""
        by_match = {self.match.identity: self.evidence}
        for section in self.sections.values():
            for evidence in section.gathered(self):
                by_match.setdefault(evidence.match.identity, evidence)
        return list(by_match.values())

    @property
    def left_out(self) -> list[str]:
        """Sentences on what the allowances did not cover, and the option that brings it in."""
        return [gap for section in self.sections.values() for gap in section.left_out(self)]

    @property
    def more_effort(self) -> str:
        """The option to suggest for what was left out."""
        return f"--effort {numbers.number(max(self.settings.effort, 0.25) * 4)}"
