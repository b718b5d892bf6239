"""`skill`: how much better play gains over random play."""

from fairgame.questions.options import EFFORT, FAIR_WITHIN, GAME, GAMES, RULES, SEED, THREADS, Command, repeated

COMMAND = Command(
    answers="Is it luck or skill? Tries each level of play against random, and judges the seats at each.",
    operand=GAME,
    options=(
        *RULES,
        repeated("--play", "PLAY", "a further level of play, such as learned"),
        GAMES.meaning("how many games for each simulated level (default: as the budget allows)"),
        SEED,
        THREADS,
        FAIR_WITHIN.meaning("the tolerance for a seat, and for a gain (default: 5%)"),
        EFFORT,
    ),
    examples=("skill my_game.py", "skill my_game.py --set players=3 --effort 5"),
)
