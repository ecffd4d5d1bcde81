"""Decision-tree keys."""
