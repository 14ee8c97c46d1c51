"""Plays a short script to the user's own model, in a scratch store, and judges what code can."""
