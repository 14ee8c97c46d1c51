/** What DSH's page has buttons for and its SDK lacks, pressed by marks in a reply. */

export const inject = ["agents", "sessions"];

export function apply(ctx) {
  const streamed = new WeakMap();

  ctx.on("agent/assistant-stream", ({ agent, frame }) => {
    if (JSON.stringify(frame).includes("⏳")) agent.cancel({ kind: "user" });
  });

  // "Branch PARENT at turn N as CHILD", said in any chat. It does what the page's server does.
  ctx.on("session/event", (session, { type, data }) => {
    if (type === "assistant/message") streamed.set(session, JSON.stringify(data.message.content));
  });
  ctx.on("agent/turn-stopping", async ({ agent }) => {
    const asked = /Branch (\w+) at turn (\d+) as (\w+)/.exec(streamed.get(agent.session));
    if (!asked) return;
    const [, parentSession, turn, sessionId] = asked;
    const parent = ctx.sessions.list().find((session) => session.id === parentSession);
    const events = parent.snapshotEvents();
    const { seq, time } = events.filter((event) => event.type === "turn/end")[turn - 1];
    const end = { type: "session/end-seed", seq: seq + 1, time, data: { inherited: true } };
    const branch = await ctx.agents.create({
      sessionId,
      seed: [...events.slice(0, seq + 1), end],
      inheritedEventCount: seq + 1,
      meta: { cwd: parent.header.cwd, parentSession, isSeeded: true },
      agentOptions: agent.options,
    });
    await branch.dispose(); // So that the SDK can open it.
  });
}
