"""Talking to Lan with no host: a whole conversation, or one trial message."""

MAX_MESSAGE_CHARS = 100_000
