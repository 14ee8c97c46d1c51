"""Text helpers: search terms, byte budgets, templates and secrets."""
