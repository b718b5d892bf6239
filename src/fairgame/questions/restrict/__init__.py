"""`restrict`: what a player loses when barred from an option."""

from fairgame.questions.options import EFFORT, GAME, MAX_GAMES, PLAY, RULES, SEED, THREADS, Command

COMMAND = Command(
    answers="What does a player lose without each option? Is one dead, or dominant?",
    operand=GAME,
    options=(*RULES, PLAY, MAX_GAMES, SEED, THREADS, EFFORT),
    examples=("restrict my_game.py", "restrict my_game.py --play random"),
)
