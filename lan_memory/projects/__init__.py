"""Which ids name one project: its folders and worktrees, and the places that it has been."""

from lan_memory.projects.projects import Projects

__all__ = ["Projects"]
