package turns

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

// LogPrinter prints a transcript as plain text.
type LogPrinter struct {
	Out io.Writer
	// progressOf, if set, keeps to what that attempt and later ones do. Prompts and
	// words are left out, because the result follows on stdout.
	progressOf int
	commands   describe.OutputFollower

	next api.Cursor
	// open is the key of a message whose line has not been ended.
	open  string
	spoke bool
	// hold is the last reason given for waiting, until the attempt is dequeued.
	hold     string
	dequeued bool
}

// Follow prints until the task is not active, and returns it.
func (p *LogPrinter) Follow(ctx context.Context, client *api.Client, id task.ID) (api.Task, error) {
	defer p.EndLine()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var settled api.Task
	waited := make(chan error, 1)
	go func() {
		var err error
		settled, err = client.Wait(ctx, id)
		waited <- err
	}()
	for {
		// Only the wait decides: an engine that quits answers it, and then no more.
		_ = p.CatchUp(ctx, client, id)
		select {
		case err := <-waited:
			_ = p.CatchUp(ctx, client, id)
			return settled, err
		case <-time.After(describe.FollowPause):
		}
	}
}

// CatchUp prints what the transcript has gained since the last call.
func (p *LogPrinter) CatchUp(ctx context.Context, client *api.Client, id task.ID) error {
	if p.progressOf != 0 {
		p.commands.CatchUp(ctx, client, p.Out, id)
		p.sayHold(ctx, client, id)
	}
	for more := true; more; {
		page, err := client.Transcript(ctx, id, api.Range{At: p.next})
		if err != nil {
			return err
		}
		for _, event := range page.Entries {
			event.Text = task.Unstyled(event.Text)
			switch {
			case p.progressOf == 0 && event.Kind == task.EventVerdict:
				t, err := client.Task(ctx, id)
				if err != nil {
					return err
				}
				p.verdict(t.History[event.Attempt-1])
				p.stepsAfter(event.Attempt, t.Autopilot)
			case p.progressOf == 0:
				p.words(event)
				p.action(event)
			case event.Attempt > p.progressOf && event.Kind == task.EventPrompt:
				p.line("Attempt %d: %s", event.Attempt, task.OneLine(event.Text, 72))
				p.dequeued = false
			case event.Attempt >= p.progressOf:
				p.action(event)
			}
		}
		p.next = page.End
		more = page.More
	}
	return nil
}

// stepsAfter prints what the autopilot did after an attempt, which explains a prompt that the user never wrote.
func (p *LogPrinter) stepsAfter(attempt int, a *task.Autopilot) {
	if a == nil {
		return
	}
	for _, step := range a.Steps {
		if step.Attempt == attempt {
			p.line("Autopilot: %s\n", step.Why)
		}
	}
}

// sayHold says why a queued task waits, whenever that changes.
func (p *LogPrinter) sayHold(ctx context.Context, client *api.Client, id task.ID) {
	if p.dequeued {
		return
	}
	t, err := client.Task(ctx, id)
	p.dequeued = err == nil && t.State != task.Queued
	if t.Hold != "" && t.Activity != p.hold {
		p.hold = t.Activity
		p.line("%s.", p.hold)
	}
}

func (p *LogPrinter) words(event task.Event) {
	switch {
	case event.Kind == task.EventPrompt:
		p.spoke = false
		text := strings.TrimSpace(event.Text)
		for _, a := range event.Attachments {
			text += fmt.Sprintf("\nAttached: %s (%s)", a.Name, task.Bytes(a.Size))
		}
		p.line("> %s\n", strings.ReplaceAll(text, "\n", "\n> "))
	case event.Kind == task.EventSteer:
		p.line("> %s\n", strings.ReplaceAll(strings.TrimSpace(event.Text), "\n", "\n> "))
	case event.Kind == task.EventText && event.Key != "":
		if p.open != event.Key {
			p.EndLine()
		}
		p.spoke = true
		p.open = event.Key
		fmt.Fprint(p.Out, cli.Plain(event.Text))
	case event.Kind == task.EventText, event.Kind == task.EventFinal && !p.spoke:
		p.spoke = true
		p.line("%s", strings.TrimSpace(event.Text))
	case event.Kind == task.EventUnknown:
		p.line("  ? unknown event %s: %s", event.Key, task.OneLine(event.Text, 120))
	}
}

func (p *LogPrinter) action(event task.Event) {
	p.asked(event)
	switch event.Kind {
	case task.EventTool:
		if event.Tool.Status != task.ToolRunning {
			p.line("  %-6s %s", event.Tool.Status, task.OneLine(event.Tool.Summary(), 120))
		}
	case task.EventRetry, task.EventNotice:
		p.line("  note   %s", task.OneLine(event.Text, 200))
	case task.EventFailure:
		p.line("  error  %s", task.Unstyled(event.Failure.Message))
	}
}

func (p *LogPrinter) verdict(attempt task.Attempt) {
	if v := attempt.Verdict; v != nil {
		spent := v.Usage.String()
		if v.PaidBy.Known() {
			spent += " · " + v.PaidBy.String()
		}
		p.line("\n-- Attempt %d: %s · %s · %s\n", attempt.Number, describe.WithReason(v.State.Label(), v.Reason), attempt.Agent, spent)
	}
}

func (p *LogPrinter) line(format string, args ...any) {
	p.EndLine()
	cli.Say(p.Out, format, args...)
}

// EndLine ends a message that was printed in pieces.
func (p *LogPrinter) EndLine() {
	if p.open != "" {
		p.open = ""
		fmt.Fprintln(p.Out)
	}
}

// asked prints what the transcript keeps of questions and permission requests.
func (p *LogPrinter) asked(event task.Event) {
	switch {
	case event.Kind == task.EventDecision:
		p.line("  %s: %s", event.Decision.Outcome(), task.OneLine(event.Request.Permission+" "+event.Request.Exact(), 200))
		if reason := event.Decision.Reason; reason != "" {
			p.line("  Your reason: %s", task.OneLine(reason, 200))
		}
	case event.Kind == task.EventAnswer:
		p.line("  answer %s", task.OneLine(event.Text, 200))
	case p.progressOf != 0:
	case event.Kind == task.EventQuestion:
		p.line("Question %s:%s", event.Key, cli.QuotedBelow(event.Text))
	case event.Kind == task.EventAsk:
		p.line("Request to %s", describe.Request(*event.Request))
	}
}
