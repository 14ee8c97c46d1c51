"""The `lan-memory` command. Each subcommand is imported only when it runs."""

import sys

# Group, then each command's "module:function" under `lan_memory.edges.cli`.
COMMANDS = {
    "Run": {
        "serve": "serve:serve",
        "install": "dsh:install",
        "uninstall": "dsh:uninstall",
        "chat": "chat:chat",
        "persona": "persona:app",
        "mood": "mood:mood",
    },
    "Memory": {
        "profile": "learning:profile",
        "agenda": "agenda:agenda",
        "pin": "memory:pin",
        "unpin": "memory:unpin",
        "remember": "memory:remember",
        "recall": "recall:recall",
        "list": "memory:list_entries",
        "edit": "memory:edit",
        "forget": "memory:forget",
        "project": "projects:app",
    },
    "Chats": {
        "learn": "learning:learn",
        "inbox": "chats:inbox",
        "history": "chats:history",
        "focus": "chats:focus",
        "chats": "chats:chats",
    },
    "Tidy and undo": {
        "dream": "dream:app",
        "undo": "changes:undo",
        "changes": "changes:changes",
        "trash": "changes:trash",
        "losses": "changes:losses",
        "purge": "erasing:purge",
        "backup": "backups:backup",
        "backups": "backups:backups",
        "restore": "backups:restore",
    },
    "Move in and out": {
        "import": "transfer:import_path",
        "export": "transfer:export",
    },
    "Other apps": {
        "connect": "connect:connect",
        "mcp": "mcp:mcp",
        "hook": "hook:hook",
    },
    "Inspect": {
        "doctor": "doctor:doctor",
        "eval": "evaluation:evaluate",
        "status": "inspect:status",
        "prompt": "inspect:prompt",
        "tool": "inspect:tool",
        "config": "inspect:config",
    },
}

# A command also answers to its name on the page.
ALIASES = {"dream": "consolidate", "purge": "erase"}


def main() -> None:
    # A hook has no time to load the parser, whose exit code for wrong usage would block the turn.
    if sys.argv[1:2] == ["hook"] and not {"--help", "-h"} & {*sys.argv}:
        from lan_memory.edges.cli import hook

        hook.run(sys.argv[2:])
    else:
        from lan_memory.edges.cli import program

        program.run()
