package pi

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"drover/agents"
	"drover/convoy/task"
)

const openingID = "opening"

func (d *decoder) send(kind string, out *agents.Output) {
	d.sent++
	out.Send(command{ID: fmt.Sprintf("%s %d", kind, d.sent), Type: kind})
}

func (d *decoder) response(event response, out *agents.Output) {
	if event.ID != "" && d.answered[event.ID] {
		out.Fault("one command is answered twice")
	}
	d.answered[event.ID] = true
	out.Conversation(event.Data.SessionID)
	switch {
	case event.Command == "steer":
		d.steerAnswered(event)
	case !event.Success:
		out.Fail(classify(event.Error))
		d.finish(out)
	case event.Command == "prompt" && event.Data.Disposition != "started":
		// An extension may have taken the prompt, and then no run follows.
		d.send("get_state", out)
	case event.Command != "get_state":
	case !d.named:
		d.begin(event.Data.state, out)
	case !d.running && !d.between && !event.Data.IsStreaming && !event.Data.IsCompacting:
		d.finish(out)
	}
}

// begin sends the prompt only now, so that it never reaches the wrong conversation.
func (d *decoder) begin(s state, out *agents.Output) {
	d.named = true
	d.state = s
	// Pi matches a model's name loosely, and lowers an effort that the model lacks.
	if asked, _, _ := strings.Cut(d.turn.Model, ":"); asked != "" && s.Model.fullID() != "" && !strings.HasPrefix(s.Model.fullID()+":", asked+":") {
		out.Notice(fmt.Sprintf("Pi took the model %s for %s.", s.Model.fullID(), d.turn.Model))
	}
	if d.turn.Effort != "" && d.turn.Effort != s.ThinkingLevel {
		out.Notice(fmt.Sprintf("Pi uses the effort %s instead of %s.", s.ThinkingLevel, d.turn.Effort))
	}
	out.Send(command{ID: "prompt", Type: "prompt", Message: agents.AsPlainText(d.turn.Prompt)})
}

// askIfDone makes a round trip. Older releases have no event for the true end,
// but announce a retry or a compaction before they answer the next command.
func (d *decoder) askIfDone(out *agents.Output) {
	if d.runs > 0 && !d.running && !d.between {
		d.send("get_state", out)
	}
}

// finish closes stdin, at which Pi exits even in the middle of a run.
func (d *decoder) finish(out *agents.Output) {
	d.over = true
	out.CloseInput = true
	out.Over = true
}

func (d *decoder) uiRequest(event uiRequest, out *agents.Output) {
	switch event.Method {
	case "confirm", "select", "input", "editor":
		d.openDialog(event, out)
	case "notify":
		out.Notice(event.Message)
	case "setStatus":
		var r report
		if event.StatusKey == "drover" && json.Unmarshal([]byte(event.StatusText), &r) == nil {
			d.report(r, out)
		}
	}
}

func (d *decoder) report(r report, out *agents.Output) {
	switch {
	case d.calls[r.Blocked] != nil:
		d.calls[r.Blocked].challenged = true
	case r.Unbridged != "":
		out.BridgeMissing(r.Unbridged)
	case r.SignIn != nil:
		d.provider = task.OneLine(r.SignIn.Provider, 80)
		out.PaidBy(r.SignIn.Payer())
	case r.RetryAt > 0:
		d.retryAt = time.UnixMilli(r.RetryAt).UTC()
	case r.AccountProvider != "":
		out.Fail(task.Failure{Reason: task.AgentError, Message: fmt.Sprintf(
			"it chose the model %s, but the account's key is for %s; choose a model that starts with %[2]s/", d.state.Model.fullID(), r.AccountProvider)})
	}
}

func showExtensionError(event extensionError, out *agents.Output) {
	out.Notice(fmt.Sprintf("The extension %s failed: %s", event.Path, event.Error))
}
