"""From landmarks to shape."""
