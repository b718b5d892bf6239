"""Do a study's claims hold, and are its targets met?"""
