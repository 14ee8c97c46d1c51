"""REST and the settings page, on Starlette."""
