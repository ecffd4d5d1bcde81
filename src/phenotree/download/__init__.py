"""Downloading a list of pictures that the user has drawn up."""
