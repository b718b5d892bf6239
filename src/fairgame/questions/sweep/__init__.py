"""`sweep`: the metrics at every combination of some values."""

from fairgame.questions.options import (
    CLUSTER,
    EFFORT,
    FAIR_WITHIN,
    GAMES,
    MATCH,
    METRIC,
    SEED,
    THREADS,
    Command,
    Operand,
    repeated,
)

SEARCH_OPTIONS = (
    repeated("--over", "RULE=VALUES", "values to try, like goal=2..6, luck=0..1:0.25 or play1.points=10..30"),
    *MATCH,
    GAMES.meaning("how many games for values that cannot be solved (default: as the budget allows)"),
    SEED,
    THREADS,
    CLUSTER,
    FAIR_WITHIN,
    EFFORT,
)
COMMAND = Command(
    answers="How does balance depend on a rule, or on a strategy's parameter?",
    operand=Operand("GAME|STUDY", "a bundled name, a rule file or a study"),
    options=(*SEARCH_OPTIONS, METRIC),
    examples=(
        "sweep my_game.py --over goal=50..100:10 --over players=2..4",
        "sweep my_game.py --over play1.points=10..30",
    ),
)
