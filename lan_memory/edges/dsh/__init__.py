"""Lan inside DeepSeek Harness (DSH): the adapter, its installer and the process that it starts."""
