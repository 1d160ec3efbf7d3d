package tasklist

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// bulkAction is something that can be done to several tasks, one by one.
type bulkAction struct {
	verb, doing string
	// done takes a count of tasks, and needs says why the button is disabled.
	done, needs string
	applies     func(*api.Task) bool
	// order, if set, rearranges tasks that stand as in the list.
	order func([]api.Task) []api.Task
	// do takes one task at a time. An action that must see them together has doAll instead.
	do    func(context.Context, *api.Client, task.ID) (notes []string, err error)
	doAll func(context.Context, *api.Client, []api.Task, task.Method) (bulkOutcome, error)
	undo  *bulkAction
}

var restoring = bulkAction{
	verb: "Restore", doing: "Restoring…", done: "Restored %s.", needs: "Select a discarded task",
	applies: func(t *api.Task) bool { return t.State == task.Discarded },
	do: func(ctx context.Context, c *api.Client, id task.ID) ([]string, error) {
		_, err := c.Restore(ctx, id)
		return nil, err
	},
}

var bulkActions = []bulkAction{{
	verb: "Merge", doing: "Queueing…", done: "Added %s to the merge queue.", needs: "Select a ready task with changes",
	applies: func(t *api.Task) bool { return t.State == task.Ready && t.Stat.Files > 0 && !t.MergeQueue.Pending() },
	order: func(tasks []api.Task) []api.Task {
		return slices.SortedFunc(slices.Values(tasks), func(a, b api.Task) int { return a.Created.Compare(b.Created) })
	},
	doAll: queueMerges,
}, {
	verb: "Stop", doing: "Stopping…", done: "Stopped %s.", needs: "Select a task that is queued or working",
	applies: func(t *api.Task) bool { return t.State.Active() }, order: api.QueuedFirst,
	do: func(ctx context.Context, c *api.Client, id task.ID) ([]string, error) {
		_, err := c.Stop(ctx, id)
		return nil, err
	},
}, {
	verb: "Discard", doing: "Discarding…", done: "Discarded %s.", needs: "Select a draft, or a task that has finished or stopped",
	applies: func(t *api.Task) bool { return t.State.Settled() || t.State == task.Draft }, undo: &restoring,
	do: func(ctx context.Context, c *api.Client, id task.ID) ([]string, error) {
		closed, err := c.Discard(ctx, id)
		return closed.Notes, err
	},
}, restoring}

type bulkOutcome struct {
	done            []api.Task
	failed          []task.ID
	notes, failures []string
}

func (o *bulkOutcome) fail(t api.Task, why string) {
	o.failed = append(o.failed, t.ID)
	o.failures = append(o.failures, task.OneLine(t.Title, 40)+": "+why)
}

// queueMerges names all the tasks in one call, so that the engine can see rivals among them.
func queueMerges(ctx context.Context, c *api.Client, tasks []api.Task, method task.Method) (o bulkOutcome, err error) {
	request := api.QueueMerges{Method: method}
	for _, t := range tasks {
		request.Tasks = append(request.Tasks, t.ID)
	}
	answers, err := c.QueueMerges(ctx, request)
	for _, t := range answers {
		if why := t.LeftOutBecause(); why != "" {
			o.fail(t, "Left out. "+why)
		} else {
			o.done = append(o.done, t)
		}
	}
	return o, err
}

// perform carries on past a failure. The tasks that failed stay ticked, each with its reason.
func (l *List) perform(action bulkAction, tasks []api.Task) {
	s, method := &l.selection, l.session.State().MergeMethod
	if action.order != nil {
		tasks = action.order(tasks)
	}
	s.doing = action.doing
	s.failures.Say("")
	l.tick()
	session.Call(l.session, nil, func(ctx context.Context, c *api.Client) (o bulkOutcome, _ error) {
		if action.doAll != nil {
			return action.doAll(ctx, c, tasks, method)
		}
		for _, t := range tasks {
			notes, err := action.do(ctx, c, t.ID)
			o.notes = append(o.notes, notes...)
			if err == nil {
				o.done = append(o.done, t)
			} else {
				o.fail(t, err.Error())
			}
		}
		return o, nil
	}, func(o bulkOutcome, err error) {
		if s.doing = ""; err != nil {
			o.failures = []string{err.Error()}
		}
		for _, t := range o.done {
			delete(s.ticked, t.ID)
		}
		if s.failures.Say(strings.Join(o.failures, "\n")); o.failures == nil && len(s.ticked) == 0 {
			l.EndSelection()
		} else {
			l.tick(o.failed...)
		}
		if len(o.done) == 0 {
			return
		}
		toast := session.Toast{Text: strings.Join(append([]string{fmt.Sprintf(action.done, task.Count(len(o.done), "task"))}, o.notes...), " ")}
		if action.undo != nil {
			toast.Undo = func() { l.perform(*action.undo, o.done) }
		}
		l.session.Toast(toast)
	})
}
