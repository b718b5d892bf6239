"""Are the seats fair with other numbers of players?"""
