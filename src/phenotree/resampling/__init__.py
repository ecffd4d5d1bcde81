"""Bootstraps and permutations."""
