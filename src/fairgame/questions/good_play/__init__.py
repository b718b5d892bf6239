"""Do the verdicts hold for good play, and is the analysed play any good?"""
