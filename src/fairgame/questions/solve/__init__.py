"""`solve`: exact metrics."""

from fairgame.questions.options import DISTRIBUTION, GAME, MATCH, METRIC, THREADS, Command, Option

COMMAND = Command(
    answers="What are the exact odds? Gives the same metrics as simulate.",
    operand=GAME,
    options=(
        *MATCH,
        METRIC,
        DISTRIBUTION,
        THREADS,
        Option("--states", "N", "the most states to explore, for a large game"),
    ),
    examples=(
        "solve my_game.py",
        "solve my_game.py --play random --metric win.seat1",
        "solve dice.py --distribution score.seat1",
    ),
)
