"""Trees and traits with a known history."""
