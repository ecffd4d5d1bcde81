"""What each kind of result says and shows."""
