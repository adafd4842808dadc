"""Finding questions whose `find` arguments are alike."""
