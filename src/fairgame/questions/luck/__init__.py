"""Does better play win more, and is a game open to its end?"""
