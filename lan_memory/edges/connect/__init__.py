"""Adds Lan to other apps' MCP servers and hooks, and takes it out again."""

from lan_memory.edges.connect.apps import App, known_apps
from lan_memory.edges.connect.connection import Connection
from lan_memory.edges.connect.entry import NAME, server_entry

__all__ = ["NAME", "App", "Connection", "known_apps", "server_entry"]
