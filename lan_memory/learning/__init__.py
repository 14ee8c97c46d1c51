"""What Lan learns from the user's words, by model or by rule."""
