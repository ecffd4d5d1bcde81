"""One function a command: each runs the steps and returns a typed result."""
