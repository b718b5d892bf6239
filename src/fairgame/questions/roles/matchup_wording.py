"""Words which label of a role beats which, and the mix of them that good players would pick."""

import itertools
from collections.abc import Sequence

from fairgame.authoring.metrics import MAX_MATCHUP_LABELS
from fairgame.authoring.parts import snake_case
from fairgame.documents import numbers, phrases
from fairgame.documents.document import Block, Cell, Chart, Details, Grid, Heading, Paragraph, Table
from fairgame.documents.phrases import listed
from fairgame.evaluation.evidence import Evidence, Reading
from fairgame.questions.roles.role_balance import Cast, Matchups
from fairgame.stats.intervals import Estimate
from fairgame.stats.matrix_games import MixedStrategy

WIDEST_TABLE = 8  # more labels get a list of the most one-sided matchups
MOST_LISTED = 10
MANY_DRAWS = 0.02
SETTLED = 0.2  # the widest range of a share in a mix that is worth stating


def reading_cell(reading: Reading, share: bool = True) -> Cell:
    if reading.exact:
        return Cell(numbers.exact(reading.estimate, share, digits=3))
    return phrases.simulated_cell(reading.estimate, share)


def matchup_sentences(cast: Cast) -> list[str]:
    """Return what is established of cycles, and of labels that nobody would pick."""
    found, sentences = cast.matchups, []
    if found and found.cycles:
        kind = "rock-paper-scissors" if len(found.cycles[0]) == 3 else "a cycle, like rock-paper-scissors"
        sentences.append(f"The {cast.role.name} matchups have {kind}: {_cycle(cast, found.cycles[0])}.")
    if found and found.mix and found.beats and found.mix.unpicked:
        names = _quoted(cast, [found.met[place] for place in found.mix.unpicked], "or")
        sentences.append(f"Players who choose their {cast.role.name} to win would never pick {names}.")
    return sentences


def matchup_blocks(evidence: Evidence, cast: Cast, folded: bool) -> list[Block]:
    found, match = cast.matchups, evidence.match
    if not found:
        if len(cast.labels) <= MAX_MATCHUP_LABELS or match.seats == 1:
            return []
        key = f"win.{snake_case(cast.role.name)}[{cast.ranked[0].key}].vs[*]"
        text = f"With over {MAX_MATCHUP_LABELS} labels there is no grid of matchups. To see those of one:"
        return [Paragraph(text, "quiet", phrases.command(evidence, "simulate", "--metric", key))]
    if all(found.grid[row][column].estimate.value is None for row in found.met for column in found.met):
        return []
    order = [cast.labels.index(one) for one in cast.ranked]
    duel = match.seats == 2 and not match.game.cooperative
    table = _table(cast, found, order, duel)
    blocks: list[Block] = [Heading("Partners" if match.game.cooperative else "Matchups")]
    blocks += [_chart(evidence, cast, found, order, duel), Details("The figures", [table]) if folded else table]
    blocks += _draws(cast, found) if duel else []
    blocks += [
        Paragraph(f"{'Rock-paper-scissors' if len(one) == 3 else 'A cycle'}: {_cycle(cast, one)}.")
        for one in found.cycles
    ]
    if found.mix:
        return [*blocks, Heading("What good players would pick"), *_mix(cast, found, found.mix, folded)]
    return blocks + _without_mix(evidence, cast, found)


def _draws(cast: Cast, found: Matchups) -> list[Block]:
    """Warn that 49% need not be behind, where a matchup is known to leave many games without a winner."""

    def unwon(pair: tuple[int, int], end: str) -> float:
        shares = [getattr(found.grid[one][other].estimate, end) for one, other in (pair, pair[::-1])]
        return 0.0 if None in shares else round(1 - sum(shares), 10)

    pairs = [pair for pair in itertools.combinations(found.met, 2) if unwon(pair, "high") > MANY_DRAWS]
    if not pairs:
        return []
    pair = max(pairs, key=lambda pair: unwon(pair, "value"))
    text = f"Nobody wins {_percent(unwon(pair, 'value'))} of the games between {_quoted(cast, pair)}."
    return [Paragraph(f"{text} So hold a share against that of the other side, and not against 50%.")]


def _quoted(cast: Cast, places: Sequence[int], joint: str = "and") -> str:
    return listed([f'"{cast.labels[place].name}"' for place in places], joint)


def _cycle(cast: Cast, cycle: Sequence[int]) -> str:
    names = [f'"{cast.labels[place].name}"' for place in cycle]
    pairs = zip(names, [*names[1:], names[0]], strict=True)
    return listed([f"{one} beats {other}" for one, other in pairs], most=len(names))


def _one_sided(found: Matchups) -> list[tuple[int, int]]:
    def lead(pair: tuple[int, int]) -> float:
        return round(found.grid[pair[0]][pair[1]].value - found.grid[pair[1]][pair[0]].value, 10)

    return sorted(found.beats, key=lead, reverse=True)


def _chart(evidence: Evidence, cast: Cast, found: Matchups, order: list[int], duel: bool) -> Chart:
    match, many = evidence.match, len(order) > WIDEST_TABLE
    cells = [
        [Estimate() if duel and row == column else found.grid[row][column].estimate for column in order]
        for row in order
    ]
    shares = [[one.value for one in row] for row in cells]
    texts = [["" if one is None else f"{one * 100:.0f}{'%' * (not many)}" for one in row] for row in shares]
    names = [cast.labels[place].name for place in order]
    known = [one for row in cells for one in row if one.value is not None]
    margin = "" if found.exact or not known else f" ({numbers.margin(known, share=True)})"
    relation = "against" if duel else "at a table with"
    axis = f"{'Percent' if many else 'Share'} of the win for the row {relation} the column{margin}"
    title = f"Each {cast.role.name} {relation} each"
    if found.beats:
        one, other = _one_sided(found)[0]
        first, second = (numbers.brief(found.grid[a][b].estimate, True) for a, b in ((one, other), (other, one)))
        title = f"Most one-sided: {_quoted(cast, [one])} wins {first} and {_quoted(cast, [other])} {second}"
    numbered = [str(place + 1) for place in range(len(names))]
    rows = [f"{name} {number}" for name, number in zip(names, (f"({one})" for one in numbered), strict=True)]
    middle = evidence.reading("win").value / match.seats
    drawing = Grid(rows if many else names, numbered if many else names, shares, texts, middle, axis)
    return Chart(title, f"{axis}. The figures follow in a table.", drawing)


def _table(cast: Cast, found: Matchups, order: list[int], duel: bool) -> Table:
    def cell(row: int, column: int) -> Cell:
        mirror = duel and row == column
        return Cell("mirror" * cast.mirrors, tone="quiet") if mirror else reading_cell(found.grid[row][column])

    names = [one.name for one in cast.labels]
    if len(order) <= WIDEST_TABLE:
        rows: list[list[Cell | str]] = [[names[row], *(cell(row, column) for column in order)] for row in order]
        return Table([f"The row wins, {'against' if duel else 'with'}", *(names[column] for column in order)], rows)
    pairs = [(row, column) for row in order for column in order if row != column]
    pairs = _one_sided(found) or sorted(pairs, key=lambda pair: -round(found.grid[pair[0]][pair[1]].value, 10))
    rows = [
        [names[one], names[other], reading_cell(found.grid[one][other]), reading_cell(found.grid[other][one])]
        for one, other in pairs[:MOST_LISTED]
    ]
    caption = f"The {'most one-sided' if found.beats else 'highest'} matchups. The JSON has them all."
    return Table(["First", "Second", "First wins", "Second wins"], rows, caption, "ll")


def _mix(cast: Cast, found: Matchups, mix: MixedStrategy, folded: bool) -> list[Block]:
    order = sorted(range(len(found.met)), key=lambda place: (-(mix.shares[place].value or 0), mix.costs[place]))
    names = [cast.labels[place].name for place in found.met]
    settled = all((one.high or 0) - (one.low or 0) <= SETTLED for one in mix.shares)
    if settled:
        picked = [f'"{names[at]}" {_percent(mix.shares[at].value)}' for at in order if mix.shares[at].value]
        text = f"Players who pick to win would settle on {listed(picked)} of the time."
    elif found.exact:
        text = "Many mixes are equally good, and the table has the range of each share."
    else:
        text = "These games do not pin the mix down: a small change in the matchups moves it far."
    if mix.unpicked:
        text += f" Nobody would pick {_quoted(cast, [found.met[place] for place in mix.unpicked], 'or')}."
    if not found.beats:
        text += " No matchup is known to be beyond the tolerance."
    rows: list[list[Cell | str]] = [
        [names[at], _share(mix, at), numbers.points(mix.costs[at]) if at in mix.unpicked else ""] for at in order
    ]
    table = Table([phrases.capital(cast.role.name), "Picked", "What picking it costs"], rows)
    note = "This is the mix that no pick beats, when both pick blind, may pick alike, and then play as in these games."
    note += " A range holds 95% of the mixes when the matchups are redrawn within their noise." * (not found.exact)
    shown = Details("The mix", [table]) if folded and (len(rows) > WIDEST_TABLE or not settled) else table
    return [Paragraph(text), shown, Paragraph(note, "quiet")]


def _percent(share: float | None) -> str:
    return "under 1%" if 0 < (share or 0) < 0.005 else f"{(share or 0) * 100:.0f}%"


def _share(mix: MixedStrategy, place: int) -> Cell:
    value, low, high = map(_percent, mix.shares[place])
    return Cell("never", tone="bad") if place in mix.unpicked else Cell(value, f"{low} to {high}" * (low != high))


def _without_mix(evidence: Evidence, cast: Cast, found: Matchups) -> list[Block]:
    if evidence.match.game.cooperative or cast.by_score or cast.dealing == "tied":
        return []
    if evidence.match.seats == 2:
        return [Paragraph("Some pairs met too seldom to work out the mix that good players would pick.", "quiet")]
    text = "With more than two seats the best pick depends on the whole table, so no mix is given."
    for end, verb in enumerate(("leads", "trails")):
        places = [one for one in found.met if sum(pair[end] == one for pair in found.beats) == len(found.met) - 1]
        text += f" {_quoted(cast, places)} {verb} every other {cast.role.name} that it sits with." * bool(places)
    return [Paragraph(text)]
