// Written by `deskimp connect opencode`, which overwrites any edits. To remove it, run
// `deskimp disconnect opencode`. It tells the desktop pet what each session is doing.
import { spawnSync } from "node:child_process";

const program = "deskimp";
const MOST_SESSIONS = 1000;
// How long a session has to start a new turn after its last background sub-agent ends.
const FOLLOW_UP_MS = 2000;
const BUSY = { type: "session.status", properties: { status: { type: "busy" } } };

export const Deskimp = async ({ directory }) => {
  const sessions = new Map();

  const session = (id) => {
    const found = sessions.get(id) ?? { id, asks: new Map(), busyChildren: new Set() };
    sessions.delete(id);
    if (sessions.size >= MOST_SESSIONS) sessions.delete(sessions.keys().next().value);
    sessions.set(id, found);
    return found;
  };

  const rootOf = (child) => (child.parent ? rootOf(session(child.parent)) : child);

  // Waiting the few milliseconds keeps events in order, and gets the last out before OpenCode exits.
  const tell = (root, { type, properties }) => {
    const { id, title, prompt } = root;
    const input = JSON.stringify({ type, properties: { ...properties, sessionID: id }, title, prompt, cwd: directory });
    spawnSync(program, ["hook", "opencode"], { input, stdio: ["pipe", "ignore", "ignore"], timeout: 3000, windowsHide: true });
  };

  const tellProgress = (root) => {
    const [oldestAsk] = root.asks.values();
    root.mayHaveCard = true;
    tell(root, oldestAsk ?? BUSY);
  };

  const endTurn = (root, event) => {
    Object.assign(root, { turn: undefined, heldEnding: undefined, mayHaveCard: !event.type.startsWith("deskimp.") });
    root.asks.clear();
    tell(root, event);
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

  const hearMessage = (root, { id, role, summary, finish }) => {
    if (role === "user") root.promptID = id;
    const { turn } = root;
    if (role !== "assistant" || !turn) return;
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
    if (messageID === root.promptID) root.prompt ??= text;
    if (messageID === root.turn?.reply?.id) root.turn.reply.texts.set(id, text);
  };

  const hear = (event) => {
    const { type, properties = {} } = event;
    if (!/^(session|permission|question)\.|^message(\.part)?\.updated$/.test(type)) return;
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
        return isRoot && hearPart(root, properties.part);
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
    for (const root of [...sessions.values()]) {
      const ending = root.turn?.error ?? root.heldEnding;
      if (ending) endTurn(root, ending);
      if (root.mayHaveCard) endTurn(root, { type: "deskimp.closed" });
    }
  };

  const quietly = (work) => {
    try {
      work();
    } catch {
      // A pet is no reason to disturb the agent.
    }
  };

  return {
    event: async ({ event }) => quietly(() => hear(event)),
    dispose: async () => quietly(close),
  };
};
