"""From a distance matrix to a tree."""
