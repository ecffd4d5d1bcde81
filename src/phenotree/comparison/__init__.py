"""How alike trees, and distance matrices, are."""
