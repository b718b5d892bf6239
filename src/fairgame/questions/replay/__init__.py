"""`replay`: one game, step by step."""

from fairgame.questions.options import GAME, GAMES, MATCH, SEED_ZERO, THREADS, Command, Option, switch

COMMAND = Command(
    answers="What happened in one game?",
    operand=GAME,
    options=(
        Option("--game", "K", "the game's number, from 0 (default: 0)"),
        Option("--where", "CONDITION", 'find the first game that meets this, like "turns > 80 and winner == 1"'),
        switch("--shortest", "find the game with the fewest turns"),
        *MATCH,
        GAMES,
        SEED_ZERO,
        THREADS,
    ),
    examples=("replay my_game.py --game 48113", 'replay my_game.py --where "winner == 2" --shortest'),
)
