"""What runs of formats 1 to 3 need. Only the loading of a run imports this."""
