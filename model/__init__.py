"""Neural module networks for DROP, trained with paired examples."""
