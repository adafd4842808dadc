"""Reading questions, and saying new ones, by the rows in `tables/`."""
