"""One chat's state, the way of a turn, the journal and the focus."""
