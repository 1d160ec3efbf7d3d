// Drover loads this into Pi for one turn, to mount the bridge and to report what Pi's events leave out.
import { request } from "node:http";
import { text } from "node:stream/consumers";

// A provider that asks for a longer wait than this has no quick cure.
const longestWaitMs = 120_000;

export default function (pi) {
  const report = (ctx, fact) => ctx.ui.setStatus("drover", JSON.stringify(fact));
  mountBridge(pi, report);
  restoreTools(pi);
  reportBlockedCalls(pi, report);
  refuseLongWaits(pi, report);
  keepToAccount(pi, report);
  reportSignIn(pi, report);
  shortenUpdates(pi);
}

// Tools that are registered this late take the place of another extension's of
// the same name. Registered while loading, they would stop Pi from starting.
function mountBridge(pi, report) {
  if (!process.env.DROVER_PI_BRIDGE) return;
  pi.on("session_start", async (_event, ctx) => {
    try {
      for (const { name, description, inputSchema } of (await callBridge("tools/list", {})).tools) {
        const execute = async (_id, args, signal) => {
          const { content, isError } = await callBridge("tools/call", { name, arguments: args }, signal);
          if (isError) throw new Error(content[0].text);
          return { content, details: {} };
        };
        pi.registerTool({ name: "drover_" + name, label: name, description, parameters: { properties: {}, ...inputSchema }, execute });
      }
    } catch (error) {
      report(ctx, { unbridged: `Pi could not reach the bridge (${error.message})` });
    }
  });
}

// Pi's fetch goes through the user's proxy, and gives up on a question that waits for its answer.
async function callBridge(method, params, signal) {
  const headers = { authorization: `Bearer ${process.env.DROVER_BRIDGE_TOKEN}`, "content-type": "application/json", accept: "application/json, text/event-stream" };
  const response = await new Promise((resolve, reject) => {
    request(process.env.DROVER_PI_BRIDGE, { method: "POST", headers, signal, agent: false }, resolve)
      .on("error", reject)
      .end(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
  });
  const body = await text(response);
  const { result } = response.statusCode === 200 ? JSON.parse(body) : {};
  if (!result) throw new Error(body);
  return result;
}

// Newer releases resume a conversation with the tools that it last had, so those
// that a restricted mode withheld would stay away. The user's own extensions run
// after this one, and can still take a tool away.
function restoreTools(pi) {
  if (!process.env.DROVER_PI_WAS_RESTRICTED || !pi.getSettings) return;
  pi.on("session_start", () => {
    // The setting either lists the tools, or changes the usual ones with +name and -name.
    const entries = pi.getSettings().defaultTools;
    const onlyChanges = !entries || (entries.length > 0 && entries.every((entry) => /^[+-]/.test(entry)));
    const usual = new Set(onlyChanges ? ["read", "bash", "edit", "write"] : []);
    for (const entry of entries ?? []) {
      if (entry.startsWith("-")) usual.delete(entry.slice(1));
      else usual.add(entry.replace(/^\+/, ""));
    }
    pi.setActiveTools([...new Set([...pi.getActiveTools(), ...usual])]);
  });
}

// A call that another extension blocks looks like any failed call, but never has a result.
function reportBlockedCalls(pi, report) {
  const awaited = new Set();
  pi.on("tool_call", (event) => void awaited.add(event.toolCallId));
  pi.on("tool_result", (event) => void awaited.delete(event.toolCallId));
  pi.on("tool_execution_end", (event, ctx) => {
    if (awaited.delete(event.toolCallId) && event.isError) report(ctx, { blocked: event.toolCallId });
  });
}

// The providers' client libraries sleep through any Retry-After, and Pi's hooks
// see no response until they wake.
function refuseLongWaits(pi, report) {
  let asking;
  pi.on("before_provider_request", (_event, ctx) => void (asking = ctx));
  pi.on("tool_call", () => void (asking = undefined));
  const send = globalThis.fetch;
  globalThis.fetch = async (...args) => {
    const response = await send(...args);
    const after = asking && response.status >= 400 && response.headers.get("retry-after");
    const waitMs = after ? Number(after) * 1000 || Date.parse(after) - Date.now() : 0;
    if (!(waitMs > longestWaitMs)) return response;
    report(asking, { retryAt: Math.round(Date.now() + waitMs) });
    const headers = new Headers(response.headers);
    headers.set("x-should-retry", "false");
    return new Response(response.body, { status: response.status, statusText: response.statusText, headers });
  };
}

function keepToAccount(pi, report) {
  const provider = process.env.DROVER_PI_PROVIDER;
  pi.on("input", (_event, ctx) => {
    if (!provider || ctx.model?.provider === provider) return;
    report(ctx, { accountProvider: provider });
    return { action: "handled" };
  });
}

function reportSignIn(pi, report) {
  pi.on("agent_start", (_event, ctx) => {
    const { model, modelRegistry } = ctx;
    if (!model) return;
    const { source, label } = modelRegistry.getProviderAuthStatus(model.provider);
    const variable = source === "environment" ? label : undefined;
    const oauth = modelRegistry.isUsingOAuth(model) || variable === "ANTHROPIC_OAUTH_TOKEN";
    report(ctx, { signIn: { provider: model.provider, oauth, key: Boolean(source), variable } });
  });
}

// Older releases print the whole message twice with every token, so one long
// file would pass the output limit. Only the printing changes.
function shortenUpdates(pi) {
  pi.on("message_update", ({ message, assistantMessageEvent: update }) => {
    if (!update?.partial || update.partial === message) return;
    Reflect.defineProperty(update, "partial", { enumerable: false });
    Reflect.defineProperty(message, "toJSON", { value: () => ({ role: message.role }) });
  });
}
