"""Finds the faults of real tables: mends what is unambiguous, and asks about the rest."""
