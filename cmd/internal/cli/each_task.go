package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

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
	outcomes, failed := TryEachTask(ctx, c, client, names, func(id task.ID) (T, error) {
		outcome, err := do(id)
		if err == nil && !c.AsJSON {
			asText(outcome)
		}
		return outcome, err
	})
	return cmp.Or(c.Print(outcomes, func() {}), failed)
}

// TryEachTask does one thing to each named task, and reports each failure on stderr.
// It returns the outcomes of the rest, and an error that counts the failures.
func TryEachTask[T any](ctx context.Context, c *Invocation, client *api.Client, names []string, do func(task.ID) (T, error)) ([]T, error) {
	var tasks []api.Task
	// named keeps the project that a name chose of a linked task.
	named := map[task.ID]task.ID{}
	var failures []error
	fail := func(name string, err error) {
		Say(c.Stderr, "drover: %s: %s", name, err)
		failures = append(failures, err)
	}
	for _, name := range names {
		if found, err := client.Task(ctx, task.ID(name)); err != nil {
			fail(name, err)
		} else if named[found.ID] == "" {
			named[found.ID] = task.ID(name)
			tasks = append(tasks, found.Task)
		}
	}
	total := len(tasks) + len(failures)
	outcomes := []T{}
	for _, t := range api.QueuedFirst(tasks) {
		outcome, err := do(named[t.ID])
		if err != nil {
			fail(string(t.ID), err)
			continue
		}
		outcomes = append(outcomes, outcome)
	}
	if failures == nil {
		return outcomes, nil
	}
	summary := fmt.Sprintf("%d of %d tasks failed.", len(failures), total)
	for _, err := range failures {
		if _, refused := errors.AsType[*task.Refusal](err); !refused {
			return outcomes, errors.New(summary)
		}
	}
	return outcomes, task.Refuse(task.CodeInvalid, "%s", summary)
}
