package describe

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// DecidableRequests returns the permission requests that can be decided now.
func DecidableRequests(t api.Task) []task.Petition {
	return slices.DeleteFunc(slices.Clone(t.Requests), func(p task.Petition) bool { return !p.Open() && !t.State.Settled() })
}

// PrintAsks says what a task's agent has asked, and how to respond.
func PrintAsks(w io.Writer, t api.Task) {
	for _, q := range t.Questions {
		cli.Say(w, "%s", question(t, q))
	}
	for _, p := range DecidableRequests(t) {
		cli.Say(w, "%s", request(t, p))
	}
}

func question(t api.Task, q task.Question) string {
	text := fmt.Sprintf("Question %d of task %s:%s", q.Number, t.ID, cli.QuotedBelow(q.Text))
	for i, choice := range q.Choices {
		if q.Numbered() {
			text += fmt.Sprintf("\n  %d. %s", i+1, choice)
		} else {
			text += "\n  - " + choice
		}
	}
	return text + fmt.Sprintf("\nAnswer with: drover answer %s --question %d TEXT", t.ID, q.Number)
}

// Request says all that is asked. It completes "The agent asks to …".
func Request(r task.Request) string {
	text := r.Wish()
	if !r.WishNamesPermission() {
		text += " (" + task.OneLine(r.Permission, 80) + ")"
	}
	if r.Target != "" {
		text += ":" + cli.QuotedBelow(r.Exact())
	}
	for _, line := range []string{r.Where(), r.Why()} {
		if line != "" {
			text += "\n  " + line
		}
	}
	return text
}

func request(t api.Task, p task.Petition) string {
	text := fmt.Sprintf("Request %d of task %s, to %s\n", p.Number, t.ID, Request(p.Request))
	if !p.Open() {
		return text + fmt.Sprintf("Nobody answered. Allow only this, and continue, with: drover allow %s %d", t.ID, p.Number)
	}
	text += fmt.Sprintf("It is denied in %s, unless: drover allow %[2]s %[3]d [--for-task | --for-project], or drover deny %[2]s %[3]d [--reason TEXT]",
		max(time.Until(p.Deadline), 0).Round(time.Second), t.ID, p.Number)
	if len(p.Prefixes) > 0 {
		text += fmt.Sprintf("\nTo allow commands like it: drover allow %s %d", t.ID, p.Number)
		for _, prefix := range p.Prefixes {
			// It is quoted so that the line can be pasted into a shell.
			text += " --prefix '" + strings.ReplaceAll(prefix, "'", `'\''`) + "'"
		}
		text += " [--for-project]"
	}
	return text
}
