"""What is the best way to play, and is some option dead or dominant?"""
