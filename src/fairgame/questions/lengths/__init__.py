"""How long is a game, and does it always end?"""
