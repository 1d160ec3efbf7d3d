package pi

import (
	"fmt"
	"regexp"
	"slices"

	"drover/agents"
	"drover/convoy/task"
)

// dialog is an extension's yes-or-no question about a tool call, which is as
// near as Pi comes to a request for permission.
type dialog struct{ yes, no command }

// Only a plain yes will do: any other choice might be remembered.
var (
	plainYes = regexp.MustCompile(`(?i)^(yes|allow|approve)( once)?$`)
	plainNo  = regexp.MustCompile(`(?i)^(no|deny|reject|block)( once)?$`)
)

func dialogOf(event uiRequest) (q dialog, yesOrNo bool) {
	q.no = command{ID: event.ID, Type: "extension_ui_response", Cancelled: true}
	q.yes = command{ID: event.ID, Type: q.no.Type, Confirmed: event.Method == "confirm"}
	if at := slices.IndexFunc(event.Options, plainYes.MatchString); at >= 0 && event.Method == "select" {
		q.yes.Value = event.Options[at]
	}
	return q, event.ID != "" && (q.yes.Confirmed || q.yes.Value != "" && slices.ContainsFunc(event.Options, plainNo.MatchString))
}

func (d *decoder) openDialog(event uiRequest, out *agents.Output) {
	out.Notice(fmt.Sprintf("An extension asked: %s", task.OneLine(event.Title+" "+event.Message, 300)))
	q, yesOrNo := dialogOf(event)
	switch c := d.calls[d.latestCall]; {
	case c == nil:
		out.Send(q.no)
	case yesOrNo && (d.turn.Mode.SkipsPrompts() || d.runsCheck(c)):
		out.Send(q.yes)
	case yesOrNo && d.turn.Asks:
		d.dialogs[event.ID] = asked{q, c}
		out.Ask(event.ID, task.Request{Operation: c.refusable(), Permission: c.Name, Target: c.exact, Shell: agents.ShellNamed(c.Name)})
	default:
		c.challenged = true
		out.Send(q.no)
	}
}

// runsCheck reports whether a call has Drover run the project's set-up or a check, which need no leave.
func (d *decoder) runsCheck(c *call) bool {
	return d.turn.Bridge != nil && !d.turn.Mode.Restricted() && c.Name == agents.BridgeServer+"_"+agents.CheckTool
}

type asked struct {
	dialog
	about *call
}

// Decide answers a dialog.
func (d *decoder) Decide(decision task.Decision, out *agents.Output) {
	q, open := d.dialogs[decision.Key]
	delete(d.dialogs, decision.Key)
	switch {
	case !open:
	case decision.Allow:
		out.Send(q.yes)
	default:
		q.about.challenged = true
		q.about.denial = decision.Key
		out.Send(q.no)
	}
}
