package steps

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/app/taskpane/current"
	"drover/app/taskpane/offer"
	"drover/convoy/api"
	"drover/convoy/task"
)

// bulkRule is what a step needs to be taken on several tasks at once.
type bulkRule struct {
	label string
	// done takes a count of tasks, and needs says why the button is disabled.
	done, needs string
	// useful, if set, leaves out some of the tasks that allow the step.
	useful func(*api.Task) bool
	// order, if set, rearranges tasks that stand as in the list.
	order func([]api.Task) []api.Task
	// call replaces the step's own. message is what the user wrote, if the step takes one.
	call         func(c *api.Client, ctx context.Context, id task.ID, message string) (api.Task, error)
	takesMessage bool
	// callAll replaces the step's call where the engine must see the tasks together.
	callAll func(context.Context, *api.Client, []api.Task, task.Method) (Results, error)
}

// Bulk is a step that is taken on several tasks.
type Bulk struct {
	// Label is the button's, Doing is shown while it runs, and Needs while no ticked task allows it.
	Label, Doing, Needs string
	// TakesMessage says that the user is first asked for Message, which goes to every task.
	TakesMessage bool
	Message      string
	step         *step
}

// BulkSteps lists them in the order of their buttons.
func BulkSteps() []Bulk {
	return []Bulk{bulkOf(QueueMerge), bulkOf(Stop), bulkOf(Discard), bulkOf(Restore), bulkOf(Resolve), bulkOf(FixChecks), bulkOf(Continue)}
}

func bulkOf(id offer.ID) Bulk {
	s := &table[id]
	return Bulk{Label: s.bulk.label, Doing: s.doing, Needs: s.bulk.needs, TakesMessage: s.bulk.takesMessage, step: s}
}

// AppliesTo reports whether the step is allowed on a task, and of use.
func (b Bulk) AppliesTo(t *api.Task) bool {
	useful := b.step.bulk.useful
	return t.Allows(b.step.op) && (useful == nil || useful(t))
}

// Undo returns the step that takes this one back, if there is one.
func (b Bulk) Undo() (_ Bulk, ok bool) {
	if b.step.undo == 0 {
		return Bulk{}, false
	}
	return bulkOf(b.step.undo), true
}

// Results is what became of each task.
type Results struct {
	Done   []api.Task
	Failed []task.ID
	// Failures has a sentence for each of Failed.
	Failures []string
	notes    []string
}

func (r *Results) fail(t api.Task, why string) {
	r.Failed = append(r.Failed, t.ID)
	r.Failures = append(r.Failures, task.OneLine(t.Title, 40)+": "+why)
}

// Call takes the step on each task, and carries on past a failure. It runs off the UI thread.
func (b Bulk) Call(ctx context.Context, c *api.Client, tasks []api.Task, method task.Method) (results Results, _ error) {
	rule := b.step.bulk
	if rule.order != nil {
		tasks = rule.order(tasks)
	}
	if rule.callAll != nil {
		return rule.callAll(ctx, c, tasks, method)
	}
	for _, t := range tasks {
		closed, err := b.callOne(ctx, c, t.ID)
		results.notes = append(results.notes, closed.Notes...)
		if err == nil {
			results.Done = append(results.Done, t)
		} else {
			results.fail(t, err.Error())
		}
	}
	return results, nil
}

func (b Bulk) callOne(ctx context.Context, c *api.Client, id task.ID) (api.Closed, error) {
	if call := b.step.bulk.call; call != nil {
		return current.WithoutNotes(call(c, ctx, id, b.Message))
	}
	return b.step.call(c, ctx, id)
}

// Summary says what was done, with the engine's notes.
func (b Bulk) Summary(results Results) string {
	done := fmt.Sprintf(b.step.bulk.done, task.Count(len(results.Done), "task"))
	return strings.Join(append([]string{done}, results.notes...), " ")
}

func oldestFirst(tasks []api.Task) []api.Task {
	return slices.SortedFunc(slices.Values(tasks), func(a, b api.Task) int { return a.Created.Compare(b.Created) })
}

// queueMerges names all the tasks in one call, so that the engine can see rivals among them.
func queueMerges(ctx context.Context, c *api.Client, tasks []api.Task, method task.Method) (results Results, _ error) {
	request := api.QueueMerges{Method: method}
	for _, t := range tasks {
		request.Tasks = append(request.Tasks, t.ID)
	}
	answers, err := c.QueueMerges(ctx, request)
	for _, t := range answers {
		if why := t.LeftOutBecause(); why != "" {
			results.fail(t, "Left out. "+why)
		} else {
			results.Done = append(results.Done, t)
		}
	}
	return results, err
}

var (
	bulkContinue = &bulkRule{
		label: "Continue", done: "Continued %s.", needs: "Select a task that has finished or stopped", order: oldestFirst, takesMessage: true,
		call: func(c *api.Client, ctx context.Context, id task.ID, message string) (api.Task, error) {
			return c.Continue(ctx, id, api.Continuation{Prompt: cmp.Or(strings.TrimSpace(message), carryOn)})
		},
	}
	bulkResolve = &bulkRule{
		label: "Resolve", done: "Sent the conflicts of %s back.", needs: "Select a task that has a conflict", order: oldestFirst,
		useful: func(t *api.Task) bool {
			return t.Reason == task.Conflict || t.Outlook != nil && len(t.Outlook.Conflicts) > 0
		},
		call: func(c *api.Client, ctx context.Context, id task.ID, _ string) (api.Task, error) {
			return c.Resolve(ctx, id, api.UpdateFromBase{})
		},
	}
	bulkFixChecks = &bulkRule{
		label: "Fix checks", done: "Sent the failed checks of %s back.", needs: "Select a task whose checks failed", order: oldestFirst,
		useful: func(t *api.Task) bool { return t.Reason == task.CheckFailed || t.Checks == task.StandingFailed },
	}
)
