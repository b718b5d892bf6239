"""Names metrics and events in the game's own words, for a reader who has not seen their keys."""

from fairgame.authoring.metrics import EventCounter, Metric
from fairgame.documents.phrases import join_list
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


def event_in_words(*slots: EventCounter) -> str:
    """Return the description of some slots' event, or else its name, in quotes and with their labels."""
    words = slots[0].event.doc.removesuffix(".") or slots[0].event.name.replace("_", " ")
    labels = join_list([slot.label for slot in slots if slot.label is not None], most=4)
    return f'"{words}" ({labels})' if labels else f'"{words}"'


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
    return f"{SPREADS.get(metric.spread) or f'the {100 * (metric.quantile or 0):g}% point of'} {words}"
