"""Does a study pass?"""
