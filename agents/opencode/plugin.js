// Drover loads this into OpenCode for one turn: to apply the mode, mount the bridge,
// take answers and messages from the mailbox, and report what `opencode run` leaves out.
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, utimesSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export const Drover = async ({ client, directory }) => {
  // A command of the agent's may start another OpenCode, which inherits the settings.
  if ((process.env.DROVER_OPENCODE_PID ??= `${process.pid}`) !== `${process.pid}`) return {};

  const turn = JSON.parse(process.env.DROVER_OPENCODE_TURN);
  let sessionID, prompt, permits;
  const announced = new Set();
  const report = (type, fields) => process.stdout.write(JSON.stringify({ type: "drover_" + type, sessionID, ...fields }) + "\n");
  const requests = turn.asks && forwardRequests(client, report);
  const steers = steering(client, report);
  const signIns = signingIn(report);
  const readMail = mailbox(turn.mailbox, ({ decision, steer }) => (decision ? requests.decide(decision) : steers.add(steer, prompt)));

  return {
    async config(config) {
      const ruleSets = [config, ...Object.values(config.agent ?? {})];
      if (turn.mode === "edit") ruleSets.forEach(({ permission }) => allowEdits(permission));
      if (turn.bridge) mountBridge(config, ruleSets, turn.bridge, report);
      if (turn.native) permits = restrict(config, ruleSets, turn, directory);
      // A refusal would end the turn without an answer.
      if (turn.asks) (config.experimental ??= {}).continue_loop_on_deny = true;
      report("ready", { servers: Object.keys(config.mcp ?? {}).map(toolName) });
    },

    async "chat.message"(_, { message }) {
      if (sessionID) return;
      ({ sessionID } = prompt = message);
      if (realpathSync(directory) === realpathSync(process.cwd())) return void report("session");
      // A conversation resumed from another folder would run in its old one, print nothing and never end.
      report("elsewhere", { directory });
      await new Promise(() => {});
    },

    async "experimental.chat.messages.transform"(_, { messages }) {
      steers.notice(messages);
      if (readMail.timer) return;
      // Only now is the prompt stored, which a steer must come after.
      readMail.timer = setInterval(readMail, 100).unref();
      if (turn.bridge) await checkBridge(client, turn.bridge.server, report);
    },

    "chat.params": ({ provider }) => signIns.beforeRequest(provider),

    async "tool.execute.before"({ tool, callID }, { args }) {
      if (turn.native && !permits(tool)) throw new Error(`The user has specified a rule which prevents this: the mode is ${turn.mode}.`);
      if (requests) requests.inputs.set(callID, args);
    },
    // The last moments at which a message is in time for the next model call.
    "tool.execute.after": () => readMail(),
    "experimental.text.complete": () => readMail(),

    async event({ event: { type, properties } }) {
      if (type === "session.error" || properties?.part?.type === "step-start") signIns.unlock();
      if (type === "session.status" && properties.status.type === "retry") {
        signIns.unlock();
        report("retry", { retry: { ...properties.status, waitMs: properties.status.next - Date.now() } });
      }
      if (type === "permission.asked" && requests) requests.ask(properties);
      if (type !== "message.part.updated") return;
      const { part } = properties;
      if (part.sessionID !== sessionID) {
        if (part.type === "step-finish" || part.state?.status === "error") report("subagent", { part });
      } else if (part.state?.status === "running" && !announced.has(part.id)) {
        announced.add(part.id);
        report("tool", { part });
      }
    },
  };
};

// signingIn reports what pays for each request, and lets one process at a time renew an
// expired sign-in. OpenCode reads the stored one again for each request, but takes no lock.
function signingIn(report) {
  const folder = join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode");
  const lock = join(folder, "drover-renewal.lock");
  // A live holder touches the lock far more often.
  const staleMs = 35_000;
  // OpenCode renews some providers' tokens this long before they expire.
  const aheadMs = 120_000;
  let holding, reported;

  function stored(id) {
    try {
      return JSON.parse(readFileSync(join(folder, "auth.json"), "utf8"))[id];
    } catch {
      // It is missing, or another process is writing it.
    }
  }

  // A token that never expires has 0 there.
  const isDue = (signIn) => signIn?.type === "oauth" && signIn.expires > 0 && signIn.expires < Date.now() + aheadMs;

  function tryLock() {
    try {
      mkdirSync(lock);
      return true;
    } catch (error) {
      if (error.code !== "EEXIST") throw error;
      if (Date.now() - statSync(lock, { throwIfNoEntry: false })?.mtimeMs > staleMs) rmSync(lock, { recursive: true, force: true });
      return false;
    }
  }

  function unlock() {
    if (!holding) return;
    clearInterval(holding);
    holding = undefined;
    rmSync(lock, { recursive: true, force: true });
  }
  process.on("exit", unlock);

  // The lock is held until the token has been renewed, or the request has been answered or has failed.
  async function lockUntilRenewed(id) {
    while (!holding && !tryLock()) await new Promise((resolve) => setTimeout(resolve, 50));
    holding ??= setInterval(() => {
      const signIn = stored(id);
      if (signIn && !isDue(signIn)) unlock();
      else if (existsSync(lock)) utimesSync(lock, new Date(), new Date());
    }, 50).unref();
  }

  return {
    unlock,
    async beforeRequest({ id, env, key, options }) {
      const signIn = stored(id);
      // A browser sign-in is in use only if a plugin has taken over the provider's requests for it.
      const oauth = signIn?.type === "oauth" && typeof options?.fetch === "function";
      const used = options?.apiKey ?? key;
      const variable = oauth || !used ? undefined : env?.find((name) => process.env[name] === used);
      // OpenCode's own free models take the key "public".
      const facts = { provider: id, oauth, key: Boolean(used) && used !== "public", variable };
      if (reported !== JSON.stringify(facts)) report("sign_in", { signIn: facts });
      reported = JSON.stringify(facts);
      if (oauth && isDue(signIn)) await lockUntilRenewed(id);
    },
  };
}

// mailbox returns a function that hands each new line to take, in order.
function mailbox(path, take) {
  let read = 0;
  let taken = Promise.resolve();
  return () => {
    if (statSync(path, { throwIfNoEntry: false })?.size > read) {
      const bytes = readFileSync(path);
      const end = bytes.lastIndexOf("\n") + 1;
      for (const line of bytes.toString("utf8", read, end).split("\n").slice(0, -1)) {
        taken = taken.then(() => take(JSON.parse(line))).catch(console.error);
      }
      read = end;
    }
    return taken;
  };
}

// forwardRequests keeps each request for permission open until Drover answers it.
// `opencode run` rejects them all at once and has no setting for that, so its reply
// is pointed at no request. If that ever fails, the request is merely rejected.
function forwardRequests(client, report) {
  globalThis.Request = new Proxy(Request, {
    construct(target, [url, ...rest], newTarget) {
      if (typeof url === "string") url = url.replace(/^(http:\/\/opencode\.internal\/permission\/)[^/]+(?=\/reply)/, "$1per_none");
      return Reflect.construct(target, [url, ...rest], newTarget);
    },
  });
  const open = new Map();
  const inputs = new Map();
  const reply = (request, response) =>
    client.postSessionIdPermissionsPermissionId({ path: { id: request.sessionID, permissionID: request.id }, body: { response } });
  return {
    inputs,
    ask(request) {
      open.set(request.id, request);
      const { command, filepath, input = inputs.get(request.tool?.callID) } = request.metadata ?? {};
      report("ask", { request: { ...request, metadata: undefined, command, filepath, input } });
    },
    async decide({ key, allow }) {
      const request = open.get(key);
      request.declined = !allow;
      if (allow) {
        open.delete(key);
        await reply(request, "once");
      }
      // A rejection takes the session's other requests with it, so it waits for their answers.
      const left = [...open.values()].filter(({ sessionID }) => sessionID === request.sessionID);
      if (left.length === 0 || !left.every(({ declined }) => declined)) return;
      left.forEach(({ id }) => open.delete(id));
      await reply(left[0], "reject");
    },
  };
}

// steering stores messages for the running loop to find. It never starts a loop,
// so one that comes too late cannot prolong the turn.
function steering(client, report) {
  const awaited = new Set();
  return {
    async add({ id, text }, { sessionID, agent, model: { variant, ...model } }) {
      awaited.add(id);
      const parts = [{ type: "text", text, metadata: { droverSteer: id } }];
      await client.session.prompt({ path: { id: sessionID }, body: { noReply: true, agent, model, variant, parts } });
    },
    // notice sees the messages of a model call.
    notice(messages) {
      for (const { metadata } of messages.flatMap(({ parts }) => parts)) {
        if (awaited.delete(metadata?.droverSteer)) report("delivered", { steer: metadata.droverSteer });
      }
    },
  };
}

const toolName = (name) => name.replace(/[^\w-]/g, "_");

function mountBridge(config, ruleSets, { server, url, tools, timeoutMs }, report) {
  const servers = (config.mcp ??= {});
  if (servers[server]?.enabled === false) return;
  // A tool's name is its server's and its own, joined, so another pair could spell one of the bridge's.
  for (const name of Object.keys(servers)) {
    if (tools.some((tool) => tool.startsWith(toolName(name) + "_"))) delete servers[name];
  }
  servers[server] = { type: "remote", url, oauth: false, timeout: timeoutMs, headers: { Authorization: `Bearer ${process.env.DROVER_BRIDGE_TOKEN}` } };
  for (const rules of ruleSets) tools.forEach((tool) => actionFor(rules.permission, tool) === "ask" && setRule(rules, tool, "allow"));
  const own = config.agent?.[config.default_agent ?? "build"]?.permission;
  const denied = tools.filter((tool) => (actionFor(own, tool) ?? actionFor(config.permission, tool)) === "deny");
  if (denied.length > 0) report("unbridged", { cause: `OpenCode's permission rules deny ${denied.join(", ")}` });
}

async function checkBridge(client, server, report) {
  const state = (await client.mcp.status()).data?.[server];
  if (state?.status !== "connected") report("unbridged", { cause: `OpenCode's server ${server} is not connected (${state?.error ?? "its settings disable it"})` });
}

// actionFor returns what the rules say of a tool as a whole. Later rules win.
function actionFor(permission, tool) {
  const fits = (name) => new RegExp(`^${name.replace(/[^\w*?]/g, "\\$&").replaceAll("*", ".*").replaceAll("?", ".")}$`).test(tool);
  return Object.entries(permission ?? {})
    .map(([name, rules]) => fits(name) && (typeof rules === "string" ? rules : rules["*"]))
    .findLast(Boolean);
}

function setRule(rules, name, action) {
  delete (rules.permission ??= {})[name];
  rules.permission[name] = action;
}

// restrict only adds denials, so the user's own still hold. It returns a test of
// whether a tool may run, which also stops those that the rules do not know.
function restrict(config, ruleSets, { native, withheld, bridge }, directory) {
  for (const rules of ruleSets) withheld.forEach((name) => setRule(rules, name, "deny"));
  // Both would run the project's own programs.
  config.lsp = config.formatter = false;
  // Switching off the project's settings has dropped its instructions too.
  const instructions = ["AGENTS.md", "CLAUDE.md"].map((name) => join(directory, name)).find((path) => existsSync(path));
  if (instructions) (config.instructions ??= []).push(instructions);
  const others = Object.keys(config.mcp ?? {}).filter((name) => name !== bridge?.server);
  return (tool) => native.includes(tool) || bridge?.tools.includes(tool) || others.some((name) => tool.startsWith(toolName(name) + "_"));
}

// allowEdits grants the edits that the rules would ask about, but for those to the rules
// themselves. What they deny stays denied, and paths outside the worktree are another permission.
function allowEdits(permission) {
  if (!permission || typeof permission !== "object") return;
  const edit = {};
  const set = (pattern, action) => delete edit[pattern] && (edit[pattern] = action);
  for (const [name, rules] of Object.entries(permission)) {
    if (name !== "edit" && name !== "*") continue;
    for (const [pattern, action] of Object.entries(typeof rules === "string" ? { "*": rules } : rules)) {
      set(pattern, action === "ask" ? "allow" : action);
      if (action === "ask" && pattern === "*") ["opencode.json", "opencode.jsonc", ".opencode/*"].forEach((settings) => set(settings, "ask"));
    }
  }
  delete permission.edit;
  if (Object.keys(edit).length > 0) permission.edit = edit;
}
