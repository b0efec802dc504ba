"""Set ways of preprocessing against each other, on the same rows."""
