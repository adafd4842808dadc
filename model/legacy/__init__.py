"""What runs of formats 1 to 4 need. Only the loading of a run imports this."""
