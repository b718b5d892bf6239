"""`learn`: how good the learned player is, and what it does."""

from fairgame.questions.options import EFFORT, GAME, GAMES, RULES, SEED, THREADS, Command

COMMAND = Command(
    answers="How good is the learned player, and what does it do? Trains it by self-play.",
    operand=GAME,
    options=(
        *RULES,
        GAMES.meaning("how many games against each strategy (default: as the budget allows)"),
        SEED,
        THREADS,
        EFFORT.meaning("multiply the training, and the games that judge it (default: 1)"),
    ),
    examples=("learn my_game.py", "learn my_game.py --set players=3 --effort 4"),
)
