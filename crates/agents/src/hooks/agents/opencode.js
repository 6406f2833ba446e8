// Written by `deskimp connect opencode`, which overwrites any edits. To remove it, run
// `deskimp disconnect opencode`. It tells the desktop pet what each session is doing, and carries out
// what you answer on its cards.
import { spawn, spawnSync } from "node:child_process";

const program = "deskimp";
const MOST_SESSIONS = 1000;
const MOST_STEERED = 100;
// How long a session has to start a new turn after its last background sub-agent ends.
const FOLLOW_UP_MS = 2000;
// Details are told at most this often, so that quick tools start no process.
const DETAILS_MS = 500;
const BUSY = { type: "session.status", properties: { status: { type: "busy" } } };
const ALREADY_ANSWERED = "That request was already answered";

const quietly = (work) => {
  try {
    work();
  } catch {
    // A pet is no reason to disturb the agent.
  }
};

const callKey = (call) => `${call?.messageID}/${call?.callID}`;

// Starts a hook that waits for the pet. It ends at once if there is none, and when its input closes.
const waitForPet = (payload, onAnswer) => {
  const child = spawn(program, ["hook", "opencode", "wait"], { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  const hook = {
    isWaiting: true,
    cancel: () => {
      hook.isWaiting = false;
      child.kill();
    },
  };
  let output = "";
  for (const source of [child, child.stdin, child.stdout]) source.on("error", () => (hook.isWaiting = false));
  child.on("close", () => (hook.isWaiting = false));
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output += text;
    if (!hook.isWaiting || !output.endsWith("\n")) return;
    hook.isWaiting = false;
    quietly(() => onAnswer(JSON.parse(output)));
  });
  child.stdin.write(JSON.stringify(payload) + "\n");
  for (const handle of [child, child.stdin, child.stdout]) handle.unref?.();
  return hook;
};

// Lets the pet answer requests, reply and stop. It uses OpenCode's own API, beside the terminal.
const petControls = ({ client, directory, sessions }) => {
  // The client has no method for questions, so every call goes through its transport.
  const transport = client?._client;
  // Nobody answers `opencode run`.
  let isOff = !transport?.post || process.argv.includes("run");
  let steering;

  const post = async (url, body, ifNotFound) => {
    const { response } = await transport.post({ url, body, headers: { "Content-Type": "application/json" } });
    if (response.ok) return;
    return response.status === 404 ? ifNotFound : `OpenCode refused it, with status ${response.status}`;
  };

  const answer = ({ type, properties }, body) =>
    post(`/${type.split(".")[0]}/${properties.id}/reply`, body, ALREADY_ANSWERED);

  const refuse = (ask) =>
    ask.type === "question.asked" ? post(`/question/${ask.properties.id}/reject`) : answer(ask, { reply: "reject" });

  const reply = async (root, text) => {
    // Without these, OpenCode would go back to its default agent, as from Plan to Build.
    const { agent, model: { variant, ...model } } = root.userMessage;
    const isHeard = new Promise((resolve) => (root.onPrompt = resolve));
    const body = { agent, model, variant, parts: [{ type: "text", text }] };
    return (await post(`/session/${root.id}/prompt_async`, body, "That session has been deleted")) ?? isHeard;
  };

  const stop = async (root) => {
    if (!root.turn && root.busyChildren.size === 0) return "It had already stopped";
    // An abort alone would leave a dead dialog in the terminal.
    for (const ask of [...root.asks.values()]) await refuse(ask);
    return post(`/session/${root.id}/abort`, undefined, "That session has been deleted");
  };

  // `work` gives the reason why it failed, or nothing.
  const carryOut = async (instruction, work) => {
    const error = await work().catch(() => "OpenCode could not do it; see its terminal");
    if (!isOff) quietly(() => waitForPet({ outcome: { instruction, error } }, () => {}));
  };

  // One hook waits for all the sessions.
  const offerSteering = () => {
    const steered = [...sessions.values()].filter((it) => it.mayHaveCard && it.userMessage);
    const ids = steered.slice(-MOST_STEERED).map((it) => it.id).sort();
    if (isOff || (steering?.hook.isWaiting && steering.ids.join() === ids.join())) return;
    steering?.hook.cancel();
    if (ids.length === 0) return;
    const hook = waitForPet({ steering: { sessions: ids } }, ({ instruction, session, text }) => {
      const root = sessions.get(session);
      carryOut(instruction, () => (text === undefined ? stop(root) : reply(root, text)));
      offerSteering();
    });
    steering = { ids, hook };
  };

  // Each request has a hook of its own, so an answer can reach no other.
  const offerRequest = (root, ask, tool) => {
    // A permission may be asked before its tool's arguments are known.
    if (isOff || root.offer?.ask === ask || (ask.type === "permission.asked" && !tool)) return;
    const input = tool?.name === "bash" ? tool.input : undefined;
    const request = { session: root.id, type: ask.type, properties: ask.properties, tool: tool?.name, input, cwd: directory };
    const hook = waitForPet({ request }, ({ instruction, body }) => carryOut(instruction, () => answer(ask, body)));
    root.offer = { ask, hook };
  };

  // Returns whether the pet may still be showing that request.
  const withdrawRequest = (root) => {
    const wasWaiting = root.offer?.hook.isWaiting;
    root.offer?.hook.cancel();
    root.offer = undefined;
    return wasWaiting;
  };

  const close = () => {
    isOff = true;
    steering?.hook.cancel();
    sessions.forEach(withdrawRequest);
  };

  return { offerSteering, offerRequest, withdrawRequest, close };
};

export const Deskimp = async ({ client, directory }) => {
  const sessions = new Map();
  const controls = petControls({ client, directory, sessions });

  const session = (id) => {
    const found = sessions.get(id) ?? { id, asks: new Map(), tools: new Map(), busyChildren: new Set() };
    sessions.delete(id);
    if (sessions.size >= MOST_SESSIONS) sessions.delete(sessions.keys().next().value);
    sessions.set(id, found);
    return found;
  };

  const rootOf = (child) => (child.parent ? rootOf(session(child.parent)) : child);

  // Waiting the few milliseconds keeps events in order, and gets the last out before OpenCode exits.
  const tell = (root, { type, properties }, tool) => {
    const { id, title, prompt, lastPrompt, todos, tokens } = root;
    const about = { title, prompt, lastPrompt, todos, tokens, tool, cwd: directory };
    const input = JSON.stringify({ type, properties: { ...properties, sessionID: id }, ...about });
    const isRepeat = input === root.told && root.turn;
    root.told = root.turn && input;
    if (isRepeat) return;
    spawnSync(program, ["hook", "opencode"], { input, stdio: ["pipe", "ignore", "ignore"], timeout: 3000, windowsHide: true });
    // A pet that has started since is found at a change of state, and not at every detail.
    if (type !== root.toldType) quietly(controls.offerSteering);
    root.toldType = type;
  };

  const tellProgress = (root) => {
    const [oldestAsk] = root.asks.values();
    // A sub-agent's tool starts after the one that runs the sub-agent, and says more.
    const tool = oldestAsk ? root.tools.get(callKey(oldestAsk.properties.tool)) : [...root.tools.values()].pop();
    root.mayHaveCard = true;
    // While the pet shows one request, it takes no report of another wait.
    if (root.offer?.ask !== oldestAsk && controls.withdrawRequest(root) && oldestAsk) tell(root, BUSY);
    tell(root, oldestAsk ?? BUSY, tool);
    // The pet takes a request only after the report of its wait.
    if (oldestAsk) controls.offerRequest(root, oldestAsk, tool);
  };

  const tellProgressSoon = (root) => {
    root.timer ??= setTimeout(() => {
      root.timer = undefined;
      if (root.turn) quietly(() => tellProgress(root));
    }, DETAILS_MS).unref();
  };

  const endTurn = (root, event) => {
    Object.assign(root, { turn: undefined, heldEnding: undefined, mayHaveCard: !event.type.startsWith("deskimp.") });
    controls.withdrawRequest(root);
    root.asks.clear();
    root.tools.clear();
    tell(root, event);
    root.todos = undefined;
  };

  // OpenCode also goes idle after Esc in a retry, `!command` and `/compact`, which finish no reply.
  const hearIdle = (root) => {
    const { error, reply } = root.turn;
    if (error) return endTurn(root, error);
    if (!reply?.isFinished) return endTurn(root, { type: "deskimp.unanswered" });
    const ending = { type: "session.idle", properties: { answer: [...reply.texts.values()].join("\n\n") } };
    if (root.busyChildren.size === 0) return endTurn(root, ending);
    Object.assign(root, { turn: undefined, heldEnding: ending });
  };

  const hearChildIdle = (root, child) => {
    root.busyChildren.delete(child.id);
    const unanswered = [...root.asks.values()].filter((ask) => ask.properties.sessionID === child.id);
    for (const ask of unanswered) root.asks.delete(ask.properties.id);
    if (unanswered.length > 0) tellProgress(root);
    const ending = root.heldEnding;
    if (!ending || root.busyChildren.size > 0) return;
    setTimeout(() => root.heldEnding === ending && endTurn(root, ending), FOLLOW_UP_MS).unref();
  };

  const hearMessage = (root, { id, role, summary, finish, tokens, agent, model, time }) => {
    if (role === "user") root.promptID = id;
    // Older messages are updated too.
    const isNewest = !(time?.created < root.userMessage?.created);
    if (role === "user" && agent && model && isNewest) root.userMessage = { agent, model, created: time?.created };
    const { turn } = root;
    if (role !== "assistant" || !turn) return;
    if (tokens?.total && !summary) root.tokens = tokens.total;
    // OpenCode recovers from some errors, as by compacting a context that is full.
    if (!turn.messageIDs.has(id)) {
      turn.messageIDs.add(id);
      turn.error = undefined;
      if (!summary) turn.reply = { id, texts: new Map() };
    }
    if (turn.reply?.id === id) turn.reply.isFinished = Boolean(finish);
  };

  const hearPart = (root, { id, type, messageID, text, synthetic }) => {
    if (type !== "text" || synthetic) return;
    if (messageID === root.promptID) {
      root.prompt ??= text;
      root.lastPrompt = text;
      root.onPrompt?.();
      tellProgressSoon(root);
    }
    if (messageID === root.turn?.reply?.id) root.turn.reply.texts.set(id, text);
  };

  const hearTool = (root, part) => {
    const { tool, state } = part;
    const key = callKey(part);
    const isNew = state.status === "running" && !root.tools.has(key);
    if (state.status === "running") root.tools.set(key, { name: tool, input: state.input });
    else root.tools.delete(key);
    const [oldestAsk] = root.asks.values();
    if (isNew && oldestAsk?.type === "permission.asked" && callKey(oldestAsk.properties.tool) === key) tellProgress(root);
    else tellProgressSoon(root);
  };

  const hear = (event) => {
    const { type, properties = {} } = event;
    if (!/^(session|permission|question|todo)\.|^message(\.part)?\.updated$/.test(type)) return;
    const id = properties.sessionID ?? properties.part?.sessionID ?? properties.info?.sessionID ?? properties.info?.id;
    if (!id) return;
    const own = session(id);
    const root = rootOf(own);
    const isRoot = own === root;
    switch (type) {
      case "session.created":
      case "session.updated": {
        const isRenamed = own.title !== properties.info.title;
        Object.assign(own, { parent: properties.info.parentID, title: properties.info.title });
        // `/undo` has taken back the reply that the card is about.
        if (properties.info.revert && own.mayHaveCard && !own.turn) return endTurn(root, { type: "deskimp.unanswered" });
        return isRenamed && own.turn && tellProgress(root);
      }
      case "message.updated":
        return isRoot && hearMessage(root, properties.info);
      case "message.part.updated":
        if (properties.part.type === "tool") return hearTool(root, properties.part);
        return isRoot && hearPart(root, properties.part);
      case "todo.updated":
        own.todos = isRoot ? properties.todos : undefined;
        return tellProgressSoon(root);
      case "session.status":
        if (properties.status.type !== "busy") return;
        if (!isRoot) return root.busyChildren.add(id);
        if (root.turn) return;
        Object.assign(root, { turn: { messageIDs: new Set() }, heldEnding: undefined });
        return tellProgress(root);
      case "permission.asked":
      case "question.asked":
        root.asks.set(properties.id, event);
        return tellProgress(root);
      case "permission.replied":
      case "question.replied":
      case "question.rejected": {
        const ask = root.asks.get(properties.requestID);
        if (!root.asks.delete(properties.requestID)) return;
        const isRefusal = type === "question.rejected" || properties.reply === "reject";
        if (isRefusal && isRoot) return endTurn(root, { type, properties: { ...ask.properties, ...properties } });
        return tellProgress(root);
      }
      case "session.idle":
        return isRoot ? root.turn && hearIdle(root) : hearChildIdle(root, own);
      case "session.error":
        if (isRoot && root.turn) root.turn.error = event;
        else if (isRoot) endTurn(root, event);
        return;
      case "session.deleted":
        return isRoot ? endTurn(root, event) : hearChildIdle(root, own);
    }
  };

  const close = () => {
    controls.close();
    for (const root of [...sessions.values()]) {
      const ending = root.turn?.error ?? root.heldEnding;
      if (ending) endTurn(root, ending);
      if (root.mayHaveCard) endTurn(root, { type: "deskimp.closed" });
    }
  };

  return {
    event: async ({ event }) => quietly(() => hear(event)),
    dispose: async () => quietly(close),
  };
};
