"""`lan-memory hook`. It runs at every turn, so it loads Lan only when none is running."""

import os
import sys

from lan_memory.edges.hook.client import MOST_EVENT_BYTES, ask


def hook(*, app: str = "", url: str = "") -> None:
    """Answer one Claude Code or Codex hook event on standard input. It always exits with 0.

    Parameters
    ----------
    app
        claude-code or codex. Default: what the event looks like.
    url
        Use the Lan at this address, with the token in the app's MCP entry or DSH_LAN_API_TOKEN.
        Default: DSH_LAN_URL.
    """
    run(["--app", app, "--url", url])


def run(arguments: list[str]) -> None:
    try:
        answer = _answer(arguments)
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001 - a hook never fails a turn
        answer = b""
        _report(error)
    try:
        while answer:
            answer = answer[os.write(1, answer) :]
    except OSError:  # The app has stopped waiting.
        pass


def _answer(arguments: list[str]) -> bytes:
    words = [w for each in arguments for w in (each.split("=", 1) if each[:2] == "--" else [each])]
    options = dict(zip(words[::2], words[1::2], strict=False))
    app, url, folder = (options.pop(name, "") for name in ("--app", "--url", "--data-dir"))
    if folder:
        os.environ["DSH_LAN_DATA_DIR"] = folder
    if options or len(words) % 2:
        raise ValueError("It takes --app, --url and --data-dir. Run `lan-memory connect` again.")
    if sys.stdin.isatty():
        print("Claude Code and Codex run this. See `lan-memory connect --help`.", file=sys.stderr)
        return b""
    event = sys.stdin.buffer.read(MOST_EVENT_BYTES + 1)
    # Claude Code's `cwd` follows the shell, wherever the model has sent it.
    workspace = os.environ.get("CLAUDE_PROJECT_DIR", "") if app == "claude-code" else ""
    url = url or ("" if folder else os.environ.get("DSH_LAN_URL", "").strip())
    data_dir = os.path.expanduser(os.environ.get("DSH_LAN_DATA_DIR", "").strip() or "~/.dsh/hanako")
    if not url and (answer := ask(data_dir, app, workspace, event)) is not None:
        return answer
    from lan_memory.edges.cli.hook_alone import answer_alone

    return answer_alone(app, workspace, event, url)


def _report(error: BaseException) -> None:
    try:
        from lan_memory.edges.cli.hook_alone import report

        report(error)
    except Exception:  # noqa: BLE001 - Lan's own files are broken, which `doctor` finds
        pass
