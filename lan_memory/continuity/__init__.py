"""The automatic side of memory: journal, focus and inbox."""
