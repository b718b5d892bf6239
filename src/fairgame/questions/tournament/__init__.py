"""`tournament`: each strategy against each."""

from fairgame.questions.options import EFFORT, GAME, MAX_GAMES, PLAY, RULES, SEED, THREADS, Command

COMMAND = Command(
    answers="Which strategy beats which? What does one player gain by changing?",
    operand=GAME,
    options=(*RULES, PLAY.meaning("a play to enter (default: all); may repeat"), MAX_GAMES, SEED, THREADS, EFFORT),
    examples=("tournament my_game.py", "tournament my_game.py --play random --play best"),
)
