"""Does it matter where one sits?"""
