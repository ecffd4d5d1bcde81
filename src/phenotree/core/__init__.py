"""The values that every layer shares, checked once when they are made."""
