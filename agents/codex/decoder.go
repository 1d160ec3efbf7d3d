package codex

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/task"
)

// rejections is how many 401s in a row end the turn, of the six that Codex would sit through.
const rejections = 2

type decoder struct {
	turn agents.Turn
	// thread is the conversation. Sub-agents have others, on the same stream.
	thread, turnID string
	begun, ended   bool
	// completed says that Codex called the turn a success.
	completed bool
	rollout   rollout
	// answer is the last message, unless a tool call came after it.
	answer string
	// calls are the tool calls under way.
	calls map[string]task.Tool
	// spentBefore holds each thread's total from before this turn.
	spentBefore map[string]task.Usage
	rejected    int
	// spent holds when each allowance that is used up returns.
	spent map[task.LimitScope]time.Time

	// usual is what a new thread would get, where this one may remember another mode.
	usual *threadResult
	// unsandboxed says that Codex runs this turn's commands in no sandbox of its own.
	unsandboxed bool
	// server is the bridge's name, if it is to be mounted.
	server string
	// patched holds every path of each patch under way. asked holds the open
	// requests by key, and lastAsked the key of each item's last.
	patched   map[string]string
	asked     map[string]approval
	lastAsked map[string]string
	// early steers wait for the turn to begin, and unread ones for Codex's record
	// of them. unanswered is set from such a record until the model next speaks.
	early      []task.Steer
	unread     map[string]bool
	unanswered bool
}

func (d *decoder) Start(out *agents.Output) { out.Send(hello) }

func (d *decoder) Line(stream task.Stream, line []byte, out *agents.Output) {
	var m message
	switch {
	case stream == task.StreamSide:
		d.rolloutLine(line, out)
	case stream == task.Stderr:
		d.logged(string(line), out)
	case !out.Parse(line, &m):
		// Work under way may go on, but none is started.
		out.Abort = !d.begun
	case m.Type != "":
		d.execEvent(m.Type, line, out)
	case m.Method == "":
		d.response(m, out)
	case m.ID != nil:
		d.request(m, out)
	default:
		d.notification(m, line, out)
	}
}

// response knows a result by its shape, since a recording has another client's ids.
func (d *decoder) response(m message, out *agents.Output) {
	var result threadResult
	key := d.turn.Env.Get(keyVariable)
	switch {
	case m.answersSteer():
	case m.Error != nil:
		if !d.remount(m, out) {
			d.fail(requestFailure(m), out)
		}
	case m.ID == nil || json.Unmarshal(m.Result, &result) != nil:
		out.Fault("a line is neither an event nor a response")
		release(out)
	case m.answers(usualID):
		d.usual = &result
		d.open(out)
	case result.Thread != nil:
		d.opened(result.Thread.ID, out)
		d.rollout.path = result.Thread.Path
		d.startTurn(result, out)
	case m.answers(methodStart), m.answers(methodResume):
		d.opened("", out)
	case m.answers(methodInitialize) && key != "":
		// Unlike `codex exec`, the server does not look for the key itself.
		out.Send(initialized)
		out.Send(call(methodLogin, loginParams{Type: "apiKey", Key: key}))
	case m.answers(methodInitialize):
		out.Send(initialized)
		d.open(out)
	case m.answers(methodLogin):
		d.open(out)
	}
}

func (d *decoder) open(out *agents.Output) {
	if stale(d.turn) && d.usual == nil {
		d.askUsual(out)
		return
	}
	mode := policies[d.turn.Mode]
	params := threadParams{Model: d.turn.Model, Sandbox: mode.sandbox, Approvals: mode.approvals, Settings: overrides(d.turn.Mode)}
	if d.turn.Mode.Restricted() {
		params.Settings["projects"] = distrust(d.turn.Folders())
	}
	if d.turn.Top != "" && d.turn.Mode == task.ModeEdit {
		// Codex's own sandbox opens only the folder that it starts in.
		params.Settings["sandbox_workspace_write.writable_roots"], _ = json.Marshal([]string{d.turn.Top})
	}
	d.mount(params.Settings)
	if d.turn.Resume == "" {
		// Given a folder here, Codex would mark the repository as trusted in the user's config.
		out.Send(call(methodStart, params))
		return
	}
	params.Thread = d.turn.Resume
	params.Folder = d.turn.Worktree
	params.ExcludeTurns = true
	out.Send(call(methodResume, params))
}

func (d *decoder) startTurn(thread threadResult, out *agents.Output) {
	params := turnParams{Thread: d.thread, Input: []textInput{{"text", d.turn.Prompt}}, Effort: d.turn.Effort}
	if d.usual != nil {
		params.Sandbox = d.usual.Sandbox
		params.Approvals = d.usual.Approvals
		params.Reviewer = d.usual.Reviewer
	}
	d.unsandboxed = sandboxType(*cmp.Or(d.usual, &thread)) == unasked.reported
	if d.checkMode(thread, out) {
		out.Send(call(methodTurn, params))
	}
}

func (d *decoder) opened(thread string, out *agents.Output) {
	if d.thread != "" || thread == "" {
		out.Fault("it does not open exactly one thread")
		out.Abort = true
	}
	d.thread = thread
	out.Conversation(thread)
}

// release lets the server go: it exits when stdin closes.
func release(out *agents.Output) {
	out.CloseInput = true
	out.Over = true
}

// chatter holds the notifications that repeat an item, or concern Codex's own screen.
var chatter = strings.Fields(`
	account/login/completed account/updated app/list/updated deprecationNotice hook/completed hook/started
	item/agentMessage/delta item/autoApprovalReview/completed item/autoApprovalReview/started
	item/commandExecution/outputDelta item/commandExecution/terminalInteraction item/fileChange/outputDelta
	item/fileChange/patchUpdated item/mcpToolCall/progress item/plan/delta item/reasoning/summaryPartAdded
	item/reasoning/summaryTextDelta item/reasoning/textDelta mcpServer/startupStatus/updated
	model/safetyBuffering/updated model/verification modelProvider/authRecoveryCompleted modelProvider/authRecoveryStarted
	remoteControl/status/changed serverRequest/resolved skills/changed thread/closed thread/compacted
	thread/environment/connected thread/goal/cleared thread/goal/updated thread/name/updated thread/prediction/updated
	thread/queue/changed thread/readState/changed thread/settings/updated thread/started thread/status/changed
	turn/diff/updated turn/moderationMetadata turn/plan/updated`)

func (d *decoder) notification(m message, line []byte, out *agents.Output) {
	switch m.Method {
	case "turn/started":
		var event turnEvent
		if out.Parse(m.Params, &event) && event.Thread == d.thread {
			d.begin(event.Turn.ID, out)
		}
	case "turn/completed":
		d.turnCompleted(m.Params, out)
	case "item/started", "item/completed":
		d.item(m.Params, m.Method == "item/completed", out)
	case "error":
		d.trouble(m.Params, out)
	case "thread/tokenUsage/updated":
		d.usage(m.Params, out)
	case "account/rateLimits/updated":
		d.limits(m.Params, out)
	case "warning", "configWarning", "guardianWarning":
		var warning struct{ Message, Summary string }
		if out.Parse(m.Params, &warning) {
			out.Notice(cmp.Or(warning.Message, warning.Summary))
		}
	default:
		if !slices.Contains(chatter, m.Method) {
			out.Unknown(m.Method, line)
		}
	}
}

func (d *decoder) begin(turnID string, out *agents.Output) {
	if d.begun {
		out.Fault("a second turn began")
	}
	d.begun = true
	d.turnID = turnID
	d.sendSteers(out)
}

func (d *decoder) turnCompleted(params []byte, out *agents.Output) {
	var event turnEvent
	if !out.Parse(params, &event) {
		release(out)
		return
	}
	switch turn := event.Turn; {
	case event.Thread != d.thread:
	case turn.Error != nil:
		d.fail(turn.Error.failure(), out)
	case turn.Status == "interrupted":
		d.fail(task.Failure{Reason: task.Interrupted, Message: "its turn was interrupted"}, out)
	case turn.Status != "completed":
		d.fail(task.Failure{Reason: task.AgentError, Message: "its turn ended as " + cmp.Or(turn.Status, "nothing")}, out)
	default:
		d.succeed(turn.ID, out)
	}
}

func (d *decoder) succeed(turnID string, out *agents.Output) {
	if !d.begun || d.ended || turnID != d.turnID {
		out.Fault("a turn ended that was not under way")
	}
	for _, id := range slices.Sorted(maps.Keys(d.calls)) {
		out.Notice("Codex answered without waiting for this, which ends with the turn: " + d.calls[id].Summary())
	}
	if d.unanswered {
		out.Notice("Codex recorded your message as its turn ended, and has not answered it.")
	}
	d.ended = true
	d.rejected = 0
	d.completed = true
	out.Emit(task.Event{Kind: task.EventFinal, Text: d.answer})
	release(out)
}

func (d *decoder) fail(f task.Failure, out *agents.Output) {
	if f.Reason == task.Quota {
		f.LimitScope, f.ResetsAt = d.spentLimit()
	}
	d.ended = true
	d.rejected = 0
	out.Fail(f)
	release(out)
}

// trouble decides nothing by itself: an error that is fatal comes again with the turn's end.
func (d *decoder) trouble(params []byte, out *agents.Output) {
	var event errorEvent
	switch {
	case !out.Parse(params, &event):
	case event.WillRetry:
		d.retry(event.Error, out)
	case event.Thread != d.thread:
		out.Notice("A sub-agent failed: " + event.Error.Message)
	}
}

func (d *decoder) retry(p problem, out *agents.Output) {
	out.Retry(task.OneLine(p.String(), 300))
	if _, status := p.cause(); status != http.StatusUnauthorized {
		d.rejected = 0
		return
	}
	d.rejected++
	out.Abort = d.rejected >= rejections
}

func (d *decoder) usage(params []byte, out *agents.Output) {
	var event usageEvent
	if !out.Parse(params, &event) {
		return
	}
	total := event.Tokens.Total.usage()
	if event.Thread == d.thread && event.Turn != d.turnID {
		// A resumed thread first repeats what it had spent.
		d.spentBefore[event.Thread] = total
		return
	}
	if _, known := d.spentBefore[event.Thread]; !known {
		d.spentBefore[event.Thread] = total.Minus(event.Tokens.Last.usage())
	}
	if spent := total.Minus(d.spentBefore[event.Thread]); spent.Input != nil && *spent.Input > 0 {
		out.Usage(event.Thread, spent)
	}
}

func (d *decoder) End(out *agents.Output) {
	for _, id := range slices.Sorted(maps.Keys(d.calls)) {
		tool := d.calls[id]
		tool.Status = task.ToolFailed
		tool.Output = "It had not finished when Codex exited."
		out.Tool(id, tool)
	}
	if d.completed {
		d.checkRollout(out)
	}
	if d.rejected > 0 {
		out.Fail(task.Failure{Reason: task.Auth, Message: "it is signed out, or its key was rejected (HTTP 401)"})
	}
}
