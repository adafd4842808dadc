"""Neural module networks for DROP, trained with paired examples."""

from model.compat import aliases as _aliases  # noqa: F401  # earlier releases' import paths
