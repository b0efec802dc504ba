"""The explorer: choose a threshold by reading the outputs on either side of it."""
