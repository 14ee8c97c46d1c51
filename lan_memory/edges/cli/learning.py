"""Commands on what Lan knows of the user, and on learning it."""

import sys

from lan_memory.edges.cli.common import (
    AsJson,
    Yes,
    caller,
    confirm,
    open_core,
    print_json,
    say,
    show,
    translated,
    warn,
)
from lan_memory.edges.profile import profile_view
from lan_memory.edges.wording import KIND_TITLES, counted
from lan_memory.errors import InvalidInputError
from lan_memory.llm import NO_MODEL
from lan_memory.wiring import Core


def profile(*, as_json: AsJson = False) -> None:
    """Show what every chat in this project is told about you, with the words that it came from."""
    with open_core() as core:
        view = profile_view(core, caller())
    if as_json:
        return print_json(view)
    for group in view["groups"]:
        say(KIND_TITLES[group["kind"]])
        for item in group["items"]:
            until = item["until"] and translated(f"until {item['until']}")
            when = " ".join(filter(None, [item["on"], until]))
            remark = "" if item["inPrompt"] else translated("recalled when it is relevant")
            remarks = ", ".join(filter(None, [when, remark]))
            show(f"  {item['id']}  {item['content']}{f' ({remarks})' if remarks else ''}")
            say(
                *[f"      You said: {item['quote']}"] * (item["quote"] not in ("", item["content"]))
            )
    say(*["Lan knows nothing of you yet. Have a chat, or use `remember`."] * (not view["groups"]))
    budget, learning = view["budget"], view["learning"]
    return say(
        f"Profile: {budget['used']:,} of {budget['limit']:,} bytes. Learning: "
        f"{learning['tokensToday']:,} of {learning['dailyTokens']:,} tokens today, "
        f"{learning['tokensInAll']:,} in all."
    )


def learn(
    *, imported: bool = False, stop: bool = False, yes: Yes = False, as_json: AsJson = False
) -> None:
    """Learn now from the messages that are waiting.

    Parameters
    ----------
    imported
        Also learn from imported chats, after showing what that would cost.
    stop
        With --imported, stop learning from them.
    """
    if stop and not imported:
        raise InvalidInputError("--stop goes with --imported.")
    with open_core() as core:
        if stop:
            core.learner.imported.ask_for(wanted=False)
            return say("No more imported chats are read.")
        if imported:
            _ask_for_imported(core, yes)
        done, has_model = core.learner.learn(), bool(core.models.current())
    if as_json:
        print_json({"ok": not done["faults"]} | done)
    else:
        say(
            f"Read {counted(done['messages'], 'message', 'messages')} for {done['tokens']:,} "
            f"tokens: {done['saved']} saved, {done['corrected']} corrected, "
            f"{done['proposed']} in the inbox."
        )
        say(*[f"Gave {counted(done['described'])} a kind and cues."] * bool(done["described"]))
        if not has_model and (done["waiting"] or imported):
            say("The rest is read when DSH runs, by its model.")
        elif not has_model and not done["faults"]:
            warn(NO_MODEL)
    warn(*done["faults"])
    return sys.exit(1) if done["faults"] else None


def _ask_for_imported(core: Core, yes: bool) -> None:
    cost = core.learner.imported.estimate()
    if not cost["messages"]:
        raise InvalidInputError("No imported chat is left to learn from. `import` brings some in.")
    warn(
        f"{counted(cost['messages'], 'message', 'messages')} of "
        f"{counted(cost['chats'], 'chat', 'chats')} "
        f"would go to the model: about {cost['tokens']:,} tokens, at most "
        f"{core.config.current.learning_daily_tokens:,} a day."
    )
    confirm("Learn from them?", yes)
    core.learner.imported.ask_for()
