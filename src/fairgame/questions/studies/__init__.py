"""What does the designer want and believe, and does it hold?"""
