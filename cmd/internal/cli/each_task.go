package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
)

// SeveralHelp ends the help of a command that uses [ForEachTask].
const SeveralHelp = "With several tasks, one failure does not stop the rest. Each is reported on stderr and makes\n" +
	"the exit status non-zero, and --json prints an array of the tasks that succeeded."

// ForEachTask does one thing to each named task, and prints the outcomes.
func ForEachTask[T any](ctx context.Context, c *Invocation, client *api.Client, names []string, do func(task.ID) (T, error), asText func(T)) error {
	if len(names) == 1 {
		outcome, err := do(task.ID(names[0]))
		if err != nil {
			return err
		}
		return c.Print(outcome, func() { asText(outcome) })
	}
	var tasks []api.Task
	var failures []error
	fail := func(name string, err error) {
		Say(c.Stderr, "drover: %s: %s", name, err)
		failures = append(failures, err)
	}
	for _, name := range names {
		if found, err := client.Task(ctx, task.ID(name)); err != nil {
			fail(name, err)
		} else if !slices.ContainsFunc(tasks, func(t api.Task) bool { return t.ID == found.ID }) {
			tasks = append(tasks, found.Task)
		}
	}
	total := len(tasks) + len(failures)
	outcomes := []T{}
	for _, t := range api.QueuedFirst(tasks) {
		outcome, err := do(t.ID)
		if err != nil {
			fail(string(t.ID), err)
			continue
		}
		outcomes = append(outcomes, outcome)
		if !c.AsJSON {
			asText(outcome)
		}
	}
	if err := c.Print(outcomes, func() {}); err != nil || failures == nil {
		return err
	}
	summary := fmt.Sprintf("%d of %d tasks failed.", len(failures), total)
	for _, err := range failures {
		if _, refused := errors.AsType[*task.Refusal](err); !refused {
			return errors.New(summary)
		}
	}
	return task.Refuse(task.CodeInvalid, "%s", summary)
}
