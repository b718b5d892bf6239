"""The `roles` command and its result: win rates by role and by matchup."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

from fairgame.concurrency import cached_property
from fairgame.documents.document import Block, Document
from fairgame.errors import InputError
from fairgame.evaluation.evidence import Evidence
from fairgame.questions.options import AnyGame, SharedOptions, with_shared_options
from fairgame.questions.result import ESTIMATE_COLUMNS, Found, Result, evidence_document, evidence_record, records_frame
from fairgame.questions.roles import COMMAND
from fairgame.questions.roles.role_balance import Roles, judge_roles
from fairgame.questions.roles.wording import role_blocks, role_remarks, roles_record
from fairgame.questions.subject import read_subject

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class RoleBalance(Result):
    """Wins by role and by matchup, cycles, and the mix that good players would pick."""

    _evidence: Evidence
    _roles: Roles

    @cached_property
    def table(self) -> "pd.DataFrame":
        """A row for each `role` and `label`: its result, the share of seats it is `dealt` to, and its `verdict`."""
        rows = [
            {"role": role, "label": label, **row}
            for role, role_record in self._record.items()
            for label, row in role_record["labels"].items()
        ]
        return records_frame(rows, [*ESTIMATE_COLUMNS, "exact", "dealt", "verdict"], ["role", "label"])

    @cached_property
    def matchups(self) -> "pd.DataFrame":
        """The share of the win of each `role` and `label`, `against` each."""
        rows = [
            {"role": role, "label": label, "against": other, **cell}
            for role, role_record in self._record.items()
            for label, row in (role_record["matchups"] or {}).items()
            for other, cell in row.items()
        ]
        return records_frame(rows, [*ESTIMATE_COLUMNS, "exact"], ["role", "label", "against"])

    @cached_property
    def mix(self) -> "pd.DataFrame":
        """How often good players would pick each `role` and `label`. It is empty where no mix is given."""
        rows = [
            {"role": role, "label": label, **share._asdict()}
            for role, role_record in self._record.items()
            for label, share in (role_record["mix"] or {}).items()
        ]
        return records_frame(rows, ESTIMATE_COLUMNS, ["role", "label"])

    @property
    def findings(self) -> list[Found]:
        """The roles that are unfair."""
        remarks = role_remarks(self._evidence, self._roles)
        return [Found(one.finding.code, one.text, one.command or None) for one in remarks if one.finding]

    def data(self) -> dict[str, Any]:
        findings = [one._asdict() for one in self.findings]
        return evidence_record(self._evidence) | {"roles": self._record, "findings": findings}

    def document(self) -> Document:
        verdict: list[Block] = [remark.paragraph for remark in role_remarks(self._evidence, self._roles)]
        return evidence_document(
            self._evidence, "roles", verdict, role_blocks(self._evidence, self._roles, folded=False)
        )

    @cached_property
    def _record(self) -> dict[str, Any]:
        return roles_record(self._roles)


@with_shared_options(COMMAND)
def roles(game: AnyGame, **options: Unpack[SharedOptions]) -> RoleBalance:
    """Return how each role does, in all and against each other. The figures are exact where the game can be solved."""
    subject = read_subject(game, options)
    if not subject.match.game.roles:
        raise InputError(
            f'{subject.match.game.name} has no roles. Declare one with FACTION = game.role("faction", labels), and'
            " give it to a seat with table.assign(FACTION, seat, label)."
        )
    evidence = subject.evaluator.evaluate(subject.match, (), subject.command_allowances("roles")["main"])
    return RoleBalance(evidence, judge_roles(evidence, subject.settings.fair_within))
