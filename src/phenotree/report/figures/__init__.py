"""Figures, written as SVG, in which labels stay text in any script."""
