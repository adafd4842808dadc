"""The method as published: its question families, its use of QDMR, and its templates."""
