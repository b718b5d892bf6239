"""What can a few plays show, and how many would settle the question?"""
