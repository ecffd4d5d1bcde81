"""What a labelled collection holds, within and between its groups."""
