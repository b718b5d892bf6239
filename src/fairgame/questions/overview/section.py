"""The report's section on what was analysed, what was left out, and how to repeat it."""

from typing import Any

from fairgame.authoring import values
from fairgame.authoring.rules import rule_values
from fairgame.authoring.sheets import Sheet, sheet_origin
from fairgame.documents import numbers
from fairgame.documents.document import Block, Cell, Command, Details, Paragraph, Section, Table
from fairgame.documents.phrases import Remark, few_games_caveat, join_list, trained_players_note
from fairgame.engine.engine import NEVER_PASSES_WARNING
from fairgame.players.match import Match
from fairgame.players.player import Player, argument_text
from fairgame.questions.review import ReportSection, Review
from fairgame.questions.seats.wording import metrics_record
from fairgame.simulation.runs import DEFAULT_GAMES

MAX_RULES = 8  # more are folded away, apart from those that were changed or assumed
MAX_ITEMS = 40  # values shown of one rule
# The verdict opens with a warning when at least this share of the rules, and this many, are assumed.
MIN_ASSUMED_SHARE = 0.8
MIN_ASSUMED_RULES = 3


def caveats(match: Match) -> list[Block]:
    """Return the warnings that come before all else."""
    blocks: list[Block] = []
    if match.engine.stays_with_one_seat:
        blocks.append(Paragraph(f"{NEVER_PASSES_WARNING} Until then, do not trust what follows.", "bad"))
    return [*blocks, *_assumption_warning(match)]


def _assumption_warning(match: Match) -> list[Block]:
    rules = [rule for name, rule in match.game.rules.__rules__.items() if name != "players" or rule.assumed]
    assumed = sum(bool(rule.assumed) for rule in rules)
    if assumed < MIN_ASSUMED_RULES or assumed < MIN_ASSUMED_SHARE * len(rules):
        return []
    share = "Every number that can be set in these rules is assumed"
    if assumed < len(rules):
        share = f"Nearly every number that can be set in these rules is assumed ({assumed} rules of {len(rules)})"
    advice = "What follows is true of this model, and may not be of the real game."
    return [Paragraph(f"{share}. {advice}", "warning")]


def remarks(review: Review) -> list[Remark]:
    """Return a caution if every choice in the game was made at random."""
    match = review.evidence.match
    if not match.has_choices or any(not player.kind.uniform for player in match.players):
        return []
    text = "Every choice was made at random, and people play better than that. "
    advice = (
        "Try one of the game's strategies with --play."
        if match.game.strategies
        else "Add a @game.strategy to see more."
    )
    return [Remark(text + advice, "note", rank=5)]


def section(review: Review) -> Section:
    evidence, match = review.evidence, review.evidence.match
    solved = (
        f", and solved the game exactly ({numbers.count(evidence.solution.states, 'state')})"
        if evidence.solution
        else ""
    )
    variants = ""
    if match.variants:
        variants = f" The variant{'s are' if len(match.variants) > 1 else ' is'} {join_list(match.variants)}."
    text = f"fairgame played {numbers.count(evidence.sample.n, 'game')} with seed {evidence.run.seed}{solved}."
    blocks: list[Block] = [Paragraph(f"{text}{variants} {_describe_players(match)}"), *_rule_tables(match)]
    blocks += [Paragraph(f"Left out: {gap}", "quiet") for gap in review.left_out]
    blocks += trained_players_note(match)
    blocks += few_games_caveat(evidence.sample.n)
    legend = "A number with a range is simulated, and the range is its 95% interval."
    if evidence.solution:
        legend += " Any other is exact, but for rounding."
    blocks.append(Paragraph(f"{legend} To repeat this report:", "quiet"))
    return Section("What was analysed", [*blocks, Command(review.subject.command("report"))])


def left_out(review: Review) -> list[str]:
    """Say what the main match's allowance did not cover, and which option brings it in."""
    evidence = review.evidence
    gaps = []
    more = review.more_effort
    if not evidence.solution:
        solve = evidence.match.command("solve")
        text = "exact values, since the game could not be solved within this report's budget."
        gaps += [f"{text} Many games never can be. If yours is small, try {more}, or: {solve}"]
    elif missing := [metric.key for metric in evidence.default_metrics if evidence.exact(metric) is None]:
        gaps += [f"exact values of {join_list(missing, most=4)}. They are simulated; {more} may reach more of them."]
    if not review.settings.n and not evidence.solution and evidence.sample.n < DEFAULT_GAMES:
        gaps += ["more games, to keep within the budget. -n 1M plays a million, and narrows every range."]
    return gaps


def _describe_players(match: Match) -> str:
    def described(player: Player) -> str:
        strategy = match.game.strategies.get(player.name)
        settings = ", ".join(f"{name}={argument_text(value)}" for name, value in player.arguments)
        doc = strategy.doc.replace("`", "") if strategy else ""
        if not doc and player.kind.uniform:
            doc = "Any legal option, evenly"
        return f'"{player.name}{f"({settings})" if settings else ""}"' + (f" ({doc.removesuffix('.')})" if doc else "")

    if not match.has_choices:
        return "There are no choices to make."
    if match.symmetric:
        return f"{'Every seat' if match.seats > 1 else 'The player'} plays {described(match.players[0])}."
    noun = "Player" if match.rotate else "Seat"
    plays = " ".join(f"{noun} {place} plays {described(player)}." for place, player in enumerate(match.players, 1))
    return f"{plays} They take each seat in turn." if match.rotate else plays


def _rule_tables(match: Match) -> list[Block]:
    """Return the table of rule values, with notes on those that were changed or assumed."""
    declared = match.game.rules.__rules__
    rows, notable = [], []
    for name, value in rule_values(match.rules).items():
        rule = declared[name]
        changed = f"The file has {_format_value(rule.default)}" if value != rule.default else ""
        changed = _describe_sheet(name, value, rule.default) if isinstance(value, Sheet) else changed
        assumed = f"Assumed: {rule.assumed}" if rule.assumed else ""
        rows.append([Cell(name, rule.doc), Cell(_format_value(value), ". ".join(filter(None, [changed, assumed])))])
        if changed or assumed:
            notable.append(rows[-1])
    columns = ["Rule", "Value"]
    if len(rows) <= MAX_RULES:
        return [Table(columns, rows, align="ll")] if rows else []
    shown: list[Block] = [Table(columns, notable, "Rules that were changed or assumed", "ll")] if notable else []
    return [*shown, Details(f"All {len(rows)} rules", [Table(columns, rows, align="ll")])]


def _describe_sheet(name: str, sheet: Sheet, default: Sheet) -> str:
    """Say how long a sheet is, and how it differs from the one that the rule file names."""
    file, cells = sheet_origin(sheet)
    settings = join_list([f"{name}{cell}={values.to_text(value)}" for cell, value in cells.items()], most=MAX_ITEMS)
    text = numbers.count(len(sheet), "row")
    if file != sheet_origin(default)[0]:
        text += f", in place of {sheet_origin(default)[0]}"
    return f"{text}. Set: {settings}" if cells else text


def _format_value(value: object) -> str:
    """Format a rule's value as a user would type it."""
    if isinstance(value, Sheet):
        return sheet_origin(value)[0]
    if isinstance(value, tuple):
        shown = ", ".join(map(values.to_text, value[:MAX_ITEMS]))
        return f"{shown} and {len(value) - MAX_ITEMS:,} more" if len(value) > MAX_ITEMS else shown
    return values.to_text(value)


def record(review: Review) -> dict[str, Any]:
    return {"seed": review.evidence.run.seed, **metrics_record(review.evidence, events=True)}


SECTION = ReportSection(section=section, remarks=remarks, record=record, left_out=left_out)
