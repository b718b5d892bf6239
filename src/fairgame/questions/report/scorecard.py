"""Gathers a report's scorecard from its sections, and tells an example game for a row."""

from dataclasses import replace

from fairgame.documents import numbers
from fairgame.documents.document import Block, Details, Paragraph, Status
from fairgame.documents.phrases import ScoreRow
from fairgame.questions.replay.wording import ending_sentence, step_tables
from fairgame.questions.review import Review
from fairgame.simulation.conditions import find_game
from fairgame.simulation.cost_model import WORK_PER_SECOND, affordable_games
from fairgame.simulation.trace import trace_game

STATUS_ORDER: tuple[Status, ...] = ("problem", "watch", "fine", None)
# Among rows of one status. A topic that is not here comes last.
TOPIC_ORDER = ("checks", "length", "cards", "seats", "roles", "results", "targets", "plans", "scores", "luck")
EXAMPLE_GAMES, EXAMPLE_SECONDS = 2000, 0.2  # among which the shortest example is sought
EXAMPLE_STEPS = 40


def scorecard_rows(review: Review) -> list[ScoreRow]:
    """Return one row for each title, the worst first. What several sections say on a topic is joined."""
    by_title: dict[str, ScoreRow] = {}
    for row in sorted((row for part in review.sections.values() for row in part.scorecard(review)), key=_rank):
        if earlier := by_title.get(row.line.title):
            row = replace(earlier, text=f"{earlier.text} {row.text}", chart=earlier.chart or row.chart)
        by_title[row.line.title] = row
    return list(by_title.values())


def _rank(row: ScoreRow) -> tuple[int, float]:
    place: float = TOPIC_ORDER.index(row.topic) if row.topic in TOPIC_ORDER else len(TOPIC_ORDER)
    is_routine_length = row.topic == "length" and row.status != "problem"
    return STATUS_ORDER.index(row.status), TOPIC_ORDER.index("plans") + 0.5 if is_routine_length else place


def example_blocks(row: ScoreRow) -> list[Block]:
    """Return a short game that shows a row's finding, folded, or nothing if it has none."""
    if not row.example or not row.where:
        return []
    run = row.example._replace(replicates=1)
    few = affordable_games(run.match, EXAMPLE_SECONDS * WORK_PER_SECOND, min(run.n, EXAMPLE_GAMES), 1)
    number = find_game(run._replace(n=few), row.where, shortest=True)
    if number is None and (number := find_game(run, row.where)) is None:
        return []
    trace = trace_game(run.match, run.seed, number, most_steps=EXAMPLE_STEPS + 1)
    steps = [step for step in trace.steps if step.turn or step.happenings or step.changes]
    again = run.match.command("replay", "--seed", run.seed, "--game", number)
    ending = ending_sentence(run.match, trace)
    if not trace.finished and not trace.error:
        ending = f"These are its first {numbers.count(len(steps), 'step')}. To see all of it:"
    caption = [Paragraph(row.caption)] if row.caption else []
    return [Details("An example game", [*caption, *step_tables(steps), Paragraph(ending, command=again)])]
