package tasklist

import (
	"context"
	"strings"

	"drover/app/session"
	"drover/app/taskpane/steps"
	"drover/convoy/api"
)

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
