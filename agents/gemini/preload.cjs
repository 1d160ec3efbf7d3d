// Drover preloads this into Gemini CLI for one turn.

// Without either variable this is the launcher, which only starts the real CLI.
if ((process.env.GEMINI_CLI_NO_RELAUNCH || process.env.SANDBOX) && process.env.DROVER_NODE_OPTIONS !== undefined) {
  restoreNodeOptions();
  exitWithoutServers();
  reportEndings();
}

// The agent's commands get the user's own options.
function restoreNodeOptions() {
  process.env.NODE_OPTIONS = process.env.DROVER_NODE_OPTIONS;
  if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
  delete process.env.DROVER_NODE_OPTIONS;
}

// Over ACP the CLI never stops a session's stdio MCP servers, and so never exits.
// This lets it exit without them, with its own status; Drover then ends what is left.
function exitWithoutServers() {
  const children = [];
  require("node:diagnostics_channel").subscribe("child_process", (started) => children.push(new WeakRef(started.process)));
  process.stdin.once("end", () => {
    for (const child of children.map((ref) => ref.deref())) {
      for (const handle of [child, ...(child?.stdio ?? [])]) handle?.unref?.();
    }
  });
}

// Over ACP the CLI says neither why a reply ended, nor that a tool was missing. It
// tells both to the emitter that counts its /stats, so this listens there. Its
// telemetry file would not do: that calls a reply with no reason or an unusual one
// "stop", and takes the place of the user's own telemetry.
function reportEndings() {
  // The CLI later replaces this method, to keep stray text out of the protocol.
  const write = process.stdout.write.bind(process.stdout);
  const notify = (method, params) => write(JSON.stringify({ jsonrpc: "2.0", method, params }) + "\n");
  let missingTools = 0;

  function report(event) {
    if (event["event.name"] === "gemini_cli.api_response" && event.role === "main") {
      const last = event.response?.candidates?.findLast((candidate) => candidate.finishReason);
      notify("_drover/reply", { finishReason: last?.finishReason ?? "", authType: event.auth_type, exportedKey: Boolean(process.env.GEMINI_API_KEY) });
    }
    if (event["event.name"] === "gemini_cli.tool_call" && event.error === `Tool "${event.function_name}" not found in registry.`) {
      missingTools++;
      const content = [{ type: "content", content: { type: "text", text: event.error } }];
      const update = { sessionUpdate: "tool_call", toolCallId: `missing-${missingTools}`, name: event.function_name, status: "failed", content };
      notify("session/update", { update });
    }
  }

  const EventEmitter = require("node:events");
  const init = EventEmitter.init;
  EventEmitter.init = function (...options) {
    const addEvent = this.addEvent;
    if (typeof addEvent === "function") {
      this.addEvent = function (event, ...rest) {
        if (event) report(event);
        return addEvent.call(this, event, ...rest);
      };
    }
    return init.apply(this, options);
  };
}
