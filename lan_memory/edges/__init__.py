"""The ways in: commands, REST, MCP, DSH and the tools. They only translate."""
