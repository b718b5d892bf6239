"""`drama`: lead changes, comebacks and the point where a game is decided."""

from fairgame.questions.options import EFFORT, GAME, GAMES, MATCH, SEED, THREADS, Command

COMMAND = Command(
    answers="Does the lead change, and when is a game decided? Follows each seat's chance to win.",
    operand=GAME,
    options=(*MATCH, GAMES.meaning("how many games to watch (default: as the budget allows)"), SEED, THREADS, EFFORT),
    examples=("drama my_game.py", "drama my_game.py --play random -n 500"),
)
