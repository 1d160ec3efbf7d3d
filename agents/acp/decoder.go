// Package acp is a client of the Agent Client Protocol, as a pure state
// machine, and the adapter for any program that speaks it.
package acp

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"drover/agents"
	"drover/convoy/task"
)

// phase names the request whose answer is awaited. There is never more than one.
type phase int

const (
	initializing phase = iota
	opening
	// awaitingLeave waits for the user to allow a sign-in, and not for the agent.
	awaitingLeave
	authenticating
	choosingModel
	prompting
	over
)

type decoder struct {
	turn   agents.Turn
	quirks Quirks
	// recorded is set when someone else was the client, so that neither the ids
	// of the requests nor the answers to the agent's are known.
	recorded bool

	phase    phase
	lastID   int
	answered map[string]bool
	session  sdk.SessionId
	// can is what the agent said that it offers.
	can sdk.AgentCapabilities
	// authMethods are the ways to sign in that are left to try, and signedOut the failure if none works.
	authMethods []authMethod
	signedOut   task.Failure
	// kept is false while the agent would forget the session.
	kept bool
	// mounted says that the agent was given the bridge.
	mounted bool

	calls map[sdk.ToolCallId]*call
	// asked holds, in order, the recorded calls that asked for permission.
	asked []sdk.ToolCallId
	// questions are the requests that were forwarded, by key.
	questions map[string]question
	requests  int
	// answer is the last message, unless a tool call came after it.
	answer    strings.Builder
	messageID sdk.MessageId
	messages  int
}

// NewDecoder returns a decoder that drives one turn. Given a turn with no
// worktree, it judges a recording of the agent's side alone.
func NewDecoder(turn agents.Turn, quirks Quirks) agents.Decoder { return newDecoder(turn, quirks) }

func newDecoder(turn agents.Turn, quirks Quirks) *decoder {
	return &decoder{
		turn: turn, quirks: quirks, recorded: turn.Worktree == "", kept: turn.Resume != "" || !quirks.ForgetsUnanswered,
		answered: map[string]bool{}, calls: map[sdk.ToolCallId]*call{}, questions: map[string]question{},
	}
}

func (d *decoder) Start(out *agents.Output) {
	ask(d, initializing, sdk.AgentMethodInitialize, hello, out)
}

func ask[P any](d *decoder, next phase, method string, params P, out *agents.Output) {
	d.phase = next
	d.lastID++
	out.Send(request[P]{rpcVersion, d.lastID, method, params})
}

func (d *decoder) Line(stream task.Stream, line []byte, out *agents.Output) {
	if stream != task.Stdout {
		if stream == task.Stderr && d.quirks.Stderr != nil {
			d.quirks.Stderr(string(line), out)
		}
		return
	}
	var m message
	switch {
	case json.Unmarshal(line, &m) != nil || m.Version != rpcVersion:
		out.Fault("a line is not an ACP message (%s)", task.OneLine(task.Clip(string(line), 400), 80))
		// Work under way may go on, but none is started.
		out.Abort = d.phase < prompting
	case m.Method == "":
		d.response(m, out)
	case m.ID != nil:
		d.request(m, out)
	case m.Method == sdk.ClientMethodSessionUpdate:
		d.update(m.Params, line, out)
	case d.quirks.Notification != nil && d.quirks.Notification(m.Method, m.Params, out):
	default:
		out.Unknown(m.Method, line)
	}
}

// request leaves nothing unanswered but what the user is asked, since the agent waits for it.
func (d *decoder) request(m message, out *agents.Output) {
	answer := reply{Version: rpcVersion, ID: m.ID}
	var asking sdk.RequestPermissionRequest
	switch {
	case m.Method != sdk.ClientMethodSessionRequestPermission:
		answer.Error = sdk.NewMethodNotFound(m.Method)
		out.Notice(fmt.Sprintf("The agent asked for %s, which Drover does not offer.", task.OneLine(m.Method, 80)))
	case out.Parse(m.Params, &asking):
		d.permission(answer, asking, out)
		return
	default:
		answer.Error = sdk.NewInvalidParams(nil)
	}
	d.reply(answer, out)
}

func (d *decoder) reply(answer reply, out *agents.Output) {
	if d.phase != over {
		out.Send(answer)
	}
}

func (d *decoder) response(m message, out *agents.Output) {
	id := string(m.ID)
	repeated := d.answered[id]
	d.answered[id] = true
	switch {
	case m.Error != nil && d.quirks.Authenticates && !d.recorded && d.wantsSignIn(m.Error):
		d.signIn(m.Error, out)
	case m.Error != nil:
		d.fail(d.failure(m.Error), out)
	case repeated || m.ID == nil || m.Result == nil || !d.recorded && id != strconv.Itoa(d.lastID):
		d.fault("a response fits no open request", out)
	case d.phase == initializing:
		d.initialized(m.Result, out)
	case d.recorded && endsTurn(m.Result) && d.phase != prompting:
		d.fault("a turn ends that had not begun", out)
	case d.phase == authenticating:
		d.openSession(out)
	case d.phase == opening && d.skips(id):
		// An answer to a setting would pass for that of a session being loaded.
		d.fault("the answer that opens its session is missing", out)
	case d.phase == opening:
		d.opened(m.Result, out)
	case d.phase == choosingModel:
		d.prompt(out)
	case d.recorded && !endsTurn(m.Result):
		// The other client changed a setting.
	default:
		d.ended(m.Result, out)
	}
}

// skips reports whether a numbered response came without the one before it.
func (d *decoder) skips(id string) bool {
	number, err := strconv.Atoi(id)
	return err == nil && !d.answered[strconv.Itoa(number-1)]
}

func (d *decoder) initialized(result json.RawMessage, out *agents.Output) {
	var agent sdk.InitializeResponse
	if json.Unmarshal(result, &agent) != nil || agent.ProtocolVersion != sdk.ProtocolVersionNumber {
		d.fault(fmt.Sprintf("it does not open by agreeing to version %d of ACP", sdk.ProtocolVersionNumber), out)
		return
	}
	d.can = agent.AgentCapabilities
	d.authMethods = methodsToTry(result)
	d.openSession(out)
}

func (d *decoder) openSession(out *agents.Output) {
	d.session = sdk.SessionId(d.turn.Resume)
	cwd := d.turn.Worktree
	servers := d.servers(d.can, out)
	switch can := d.can; {
	case d.session == "":
		ask(d, opening, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: cwd, McpServers: servers}, out)
	case can.LoadSession:
		ask(d, opening, sdk.AgentMethodSessionLoad, sdk.LoadSessionRequest{SessionId: d.session, Cwd: cwd, McpServers: servers}, out)
	case can.SessionCapabilities.Resume != nil:
		ask(d, opening, sdk.AgentMethodSessionResume, sdk.ResumeSessionRequest{SessionId: d.session, Cwd: cwd, McpServers: servers}, out)
	default:
		d.fail(task.Failure{Reason: task.AgentError, Message: "it cannot load an earlier session", Unresumable: true}, out)
	}
}

func (d *decoder) opened(result json.RawMessage, out *agents.Output) {
	var s session
	if json.Unmarshal(result, &s) != nil || s.SessionId == "" && d.session == "" && !d.recorded {
		d.fault("it opened no session", out)
		return
	}
	if d.session == "" {
		d.session = s.SessionId
	}
	d.name(s.SessionId, out)
	switch option := s.modelOption(); {
	case d.turn.Model == "" || d.quirks.ModelInLaunch:
		d.prompt(out)
	case option != nil:
		choice := sdk.SetSessionConfigOptionValueId{SessionId: d.session, ConfigId: option.Id, Value: sdk.SessionConfigValueId(d.turn.Model)}
		ask(d, choosingModel, sdk.AgentMethodSessionSetConfigOption, choice, out)
	case s.models != nil:
		ask(d, choosingModel, methodSetModel, setModelRequest{d.session, d.turn.Model}, out)
	default:
		d.fail(task.Failure{Reason: task.AgentError, Message: "it offers no choice of model, so leave the model out"}, out)
	}
}

// name reports the session of a line, once it is one that could be continued.
func (d *decoder) name(id sdk.SessionId, out *agents.Output) {
	if d.kept {
		out.Conversation(string(id))
	}
}

// keep notes that the model has answered.
func (d *decoder) keep(out *agents.Output) {
	if !d.kept {
		d.kept = true
		d.name(d.session, out)
	}
}

func (d *decoder) prompt(out *agents.Output) {
	text := []sdk.ContentBlock{sdk.TextBlock(agents.AsPlainText(d.turn.Prompt))}
	ask(d, prompting, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: d.session, Prompt: text}, out)
}

// finish lets the agent go: it exits when stdin closes.
func (d *decoder) finish(out *agents.Output) {
	d.phase = over
	out.CloseInput = true
	out.Over = true
}

func (d *decoder) fail(f task.Failure, out *agents.Output) {
	out.Fail(f)
	d.finish(out)
}

func (d *decoder) fault(text string, out *agents.Output) {
	d.fail(task.Failure{Reason: task.Protocol, Message: text}, out)
}

// End counts as refused every recorded request for permission that nothing shows was granted.
func (d *decoder) End(out *agents.Output) {
	for _, id := range d.asked {
		if c := d.calls[id]; c.status == task.ToolRunning {
			d.deny(id, c, out)
		}
	}
}
