"""Backups of the data directory, and putting one back."""
