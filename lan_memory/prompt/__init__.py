"""Assembles what the model reads, and places it so that the prefix cache holds."""

from lan_memory.prompt.parts import Part, Parts
from lan_memory.prompt.prompts import Preview, Prompts, TurnPrompt

__all__ = ["Part", "Parts", "Preview", "Prompts", "TurnPrompt"]
