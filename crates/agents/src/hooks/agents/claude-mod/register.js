// Written by `deskimp connect claude`, which overwrites any edits. To remove it, run
// `deskimp disconnect claude`. It adds /pet, and carries out Reply and Stop from the pet's cards.
const program = "deskimp";
const DESCRIPTION = "Show, hide or change the desktop pet";
// `deskimp start` gives up after a minute.
const START_MS = 70_000;
// In mid-turn, a reply that has not been refused by now is waiting for the turn's next step.
const QUEUED_MS = 300;
// How long a stopped turn may take to end.
const ENDING_MS = 5000;
const MOST_RESTARTS = 3;

let hasCommand = false;
// The main conversation's running turn: its id, and a promise of its end.
let turn;
// The ids of the tasks that the last Stop ended.
let stoppedTasks = [];

export function register(on) {
  on("session.start", async ($, e, next) => {
    // Nobody is present in `claude -p`. The rest is not awaited, so that it can't delay the start.
    if (e.isInteractive) start($).catch(() => {});
    return next(e);
  });

  on("command.run", { command: "pet" }, async ($, e, next) => {
    if (!hasCommand || (await hasOtherCommand($))) return next(e);
    const argv = [program, "claude-mod", "pet", "--", e.args.trim()];
    try {
      const { exitCode, stdout, stderr } = await $.process.run(argv, { timeoutMs: START_MS });
      $.ui.log((exitCode === 0 ? stdout : stderr).trim().replace(/^deskimp: /, ""));
    } catch (error) {
      $.ui.log(`cannot run ${program}: ${error.message}`);
    }
    // The model would read any text that is returned here. It reads nothing that is logged.
    return {};
  });

  // The news that a sub-agent was stopped would start a turn, in which the model might redo the work.
  on("prompt.submit", { origin: { kind: "task-notification" } }, ($, e, next) => {
    const task = stoppedTasks.find((id) => e.text.includes(`<task-id>${id}</task-id>`));
    stoppedTasks = stoppedTasks.filter((id) => id !== task);
    return task && e.text.includes("<status>killed</status>") ? { drop: "stopped from the pet" } : next(e);
  });

  on("turn.start", ($, e, next) => {
    if (e.agentId === undefined) {
      turn = { id: e.turnId };
      turn.ended = new Promise((resolve) => (turn.end = resolve));
    }
    return next(e);
  });

  on("turn.complete", ($, e, next) => {
    if (e.turnId === turn?.id) {
      turn.end();
      turn = undefined;
    }
    return next(e);
  });
}

async function start($) {
  if (!(await $.fs.exists(program))) return;
  await addCommand($).catch(() => {});
  await listen($);
}

async function addCommand($) {
  if (await hasOtherCommand($)) return;
  await $.command.register({ name: "pet", description: DESCRIPTION, argumentHint: "[show|hide|NAME]", immediate: true });
  hasCommand = true;
}

async function hasOtherCommand($) {
  return (await $.command.list()).some((it) => it.name === "pet" && it.description !== DESCRIPTION);
}

// The child sleeps until the pet has an order, and ends when its input closes.
async function listen($) {
  // It is started again if it is killed, so that no other process can be the only one that waits.
  for (let restarts = 0; restarts <= MOST_RESTARTS; restarts++) {
    const { token } = await $.process.open({ argv: [program, "claude-mod", "listen"] });
    let piece;
    let unread = "";
    while (!(piece = await $.process.read({ token })).exit) {
      const lines = (unread + (piece.stream === "stdout" ? piece.text : "")).split("\n");
      unread = lines.pop();
      for (const line of lines) answer($, token, JSON.parse(line)).catch(() => {});
    }
  }
  $.ui.log("Reply and Stop are off in this session, because `deskimp claude-mod listen` keeps ending.");
}

async function answer($, token, order) {
  const outcome = { id: order.id };
  try {
    if (order.session !== (await $.session.id())) throw new Error("it has moved on to another conversation");
    await (order.reply === undefined ? stop($) : reply($, order.reply));
  } catch (error) {
    outcome.error = error.message;
  }
  await $.process.send({ token, text: JSON.stringify(outcome) + "\n" });
}

async function reply($, text) {
  const entered = $.prompt.submit({ text, asUser: true, wait: false }).then(({ drop }) => {
    if (drop !== undefined) throw new Error(drop);
  });
  if (!turn) return entered;
  await Promise.race([entered, $.clock.sleep(QUEUED_MS)]);
  // Esc empties the queue. The pet has let go of the text by then, so it is shown here.
  entered.catch((error) => $.ui.log(`Your reply was not sent (${error.message}): ${text}`));
}

// Aborting a turn only moves its command to the background, and that would later start a new turn.
// So would a sub-agent. Both are stopped as well.
async function stop($) {
  const stopped = turn;
  const tasks = (await $.agent.list()).filter((it) => it.status === "running" && it.kind === "local_agent").map((it) => it.id);
  if (!stopped && tasks.length === 0) throw new Error("no turn is running");
  if (stopped) {
    await $.turn.abort({ turnId: stopped.id });
    await Promise.race([stopped.ended, $.clock.sleep(ENDING_MS)]);
    const messages = await $.session.messages();
    const calls = messages.slice(messages.findLastIndex((it) => it.role === "user" && it.text) + 1).flatMap((it) => it.toolUses);
    tasks.push(...calls.filter((it) => it.result?.backgroundedByTurnAbort).map((it) => it.result.backgroundTaskId));
  }
  stoppedTasks = tasks;
  for (const task_id of tasks) {
    const { deny } = await $.tool.call({ tool: "TaskStop", task_id });
    if (deny !== undefined) throw new Error(`a task is still running: ${deny}`);
  }
}
