"""Claude Code's and Codex's hooks. `client` hands an event to a running Lan's `listener`."""
