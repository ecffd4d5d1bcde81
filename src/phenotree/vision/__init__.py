"""From picture files to vectors."""
