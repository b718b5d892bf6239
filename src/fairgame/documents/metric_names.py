"""Names metrics and events in the game's own words, for a reader who has not seen their keys."""

from fairgame.authoring.metrics import EventCounter, Metric
from fairgame.players.match import Match

OUTCOMES = {
    "win": "the share of games won",
    "draw": "the share of games that nobody wins",
    "unfinished": "the share of games that do not end",
    "seat_gap": "the gap between the best and the worst seat",
    "turns": "the length in turns",
}
OF_EVENTS = {
    "ever": "the share of games with",
    "per_game": "the count in a game of",
    "rate": "the rate of",
    "lift": "the lift of",
}
SPREADS = {"sd": "the standard deviation of", "min": "the least of", "max": "the most of", "median": "the median of"}


def event_in_words(slot: EventCounter) -> str:
    """Return an event's description, or else its name, in quotes and with any label."""
    words = slot.event.doc.removesuffix(".") or slot.event.name.replace("_", " ")
    return f'"{words}"' if slot.label is None else f'"{words}" ({slot.label})'


def metric_in_words(match: Match, metric: Metric) -> str:
    if metric.kind in OF_EVENTS:
        words = f"{OF_EVENTS[metric.kind]} {event_in_words(match.catalogue.slots[metric.index])}"
    elif metric.kind == "win_role":
        labels = metric.key.replace("].vs[", " against ").partition("[")[2].replace("]", "").replace("_", " ")
        words = f"the share of wins of {labels.replace('.', ' in ')}"
    elif metric.kind in OUTCOMES:
        words = OUTCOMES[metric.kind]
    else:
        whose = f"{'player' if metric.kind.endswith('player') else 'seat'} {metric.index + 1}"
        words = f"the {'score' if metric.kind.startswith('score') else 'share of wins'} of {whose}"
    if not metric.spread:
        return words
    return f"{SPREADS.get(metric.spread) or f'percentile {100 * (metric.quantile or 0):g} of'} {words}"
