"""Distances between groups of specimens."""
