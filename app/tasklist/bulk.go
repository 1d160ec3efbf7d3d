package tasklist

import (
	"context"
	"strings"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/savedialog"
	"drover/app/taskpane/steps"
	"drover/convoy/api"
	"drover/convoy/task"
)

// messageDraft is where the message for several tasks is kept until they have it.
const messageDraft = "bulk/message"

// begin takes a step on the ticked tasks, after asking for its message if it has one.
func (l *List) begin(step steps.Bulk) {
	tasks := l.eligible(step)
	if !step.TakesMessage {
		l.perform(step, tasks)
		return
	}
	message, _ := savedialog.Box(l.session, messageDraft, "", 5)
	send := kit.NewButton("Send", kit.Primary, nil)
	body := kit.Column(12, kit.NewParagraph("Each agent gets this message. With none, it is told to carry on.", kit.Body), message)
	dialog := kit.ShowDialog(kit.CanvasOf(l.selection.count), step.Label+" "+task.Count(len(tasks), "task"), body, send)
	send.OnTapped = func() {
		dialog.Close()
		step.Message = message.Text()
		l.perform(step, tasks)
	}
	message.OnSend = send.OnTapped
	message.Focus()
}

// perform takes a step on several tasks. Those that failed stay ticked, each with its reason.
func (l *List) perform(step steps.Bulk, tasks []api.Task) {
	s := &l.selection
	method := l.session.State().MergeMethod
	s.doing = step.Doing
	s.failures.Say("")
	l.tick()
	session.Call(l.session, nil, func(ctx context.Context, c *api.Client) (steps.Results, error) {
		return step.Call(ctx, c, tasks, method)
	}, func(results steps.Results, err error) {
		s.doing = ""
		if err != nil {
			results.Failures = []string{err.Error()}
		}
		for _, t := range results.Done {
			delete(s.ticked, t.ID)
		}
		if step.TakesMessage && results.Failures == nil {
			l.session.SetDraft(messageDraft, "")
		}
		s.failures.Say(strings.Join(results.Failures, "\n"))
		if results.Failures == nil && len(s.ticked) == 0 {
			l.EndSelection()
		} else {
			l.tick(results.Failed...)
		}
		if len(results.Done) == 0 {
			return
		}
		toast := session.Toast{Text: step.Summary(results)}
		if undo, ok := step.Undo(); ok {
			toast.Undo = func() { l.perform(undo, results.Done) }
		}
		l.session.Toast(toast)
	})
}
