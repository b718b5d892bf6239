"""The players that fill a game's seats: the match, the kinds of player, and the code that makes their choices."""
