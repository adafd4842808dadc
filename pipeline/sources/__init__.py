"""Reading and checking DROP, BREAK and SQuAD, and downloading what is missing."""
