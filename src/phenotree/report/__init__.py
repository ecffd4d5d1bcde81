"""Results as HTML, figures, JSON and sentences."""
