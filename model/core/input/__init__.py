"""Users' files of questions, in every layout that we read."""
