"""Whether, how and where offspring resemble their parents, as statistics of a labelled study."""
