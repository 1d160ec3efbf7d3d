package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"drover/convoy/api"
	"drover/convoy/task"
)

const severalHelp = "With several tasks, one failure does not stop the rest. Each is reported on stderr and makes\n" +
	"the exit status non-zero, and --json prints an array of the tasks that succeeded."

// forEachTask does one thing to each named task, and prints the outcomes.
func forEachTask[T any](ctx context.Context, c *cli, client *api.Client, names []string, do func(task.ID) (T, error), asText func(T)) error {
	if len(names) == 1 {
		outcome, err := do(task.ID(names[0]))
		if err != nil {
			return err
		}
		return c.print(outcome, func() { asText(outcome) })
	}
	var tasks []api.Task
	var failures []error
	fail := func(name string, err error) {
		say(c.stderr, "drover: %s: %s", name, err)
		failures = append(failures, err)
	}
	for _, name := range names {
		if found, err := client.Task(ctx, task.ID(name)); err != nil {
			fail(name, err)
		} else if !slices.ContainsFunc(tasks, func(t api.Task) bool { return t.ID == found.ID }) {
			tasks = append(tasks, found.Task)
		}
	}
	total, outcomes := len(tasks)+len(failures), []T{}
	for _, t := range api.QueuedFirst(tasks) {
		if outcome, err := do(t.ID); err != nil {
			fail(string(t.ID), err)
		} else if outcomes = append(outcomes, outcome); !c.asJSON {
			asText(outcome)
		}
	}
	if err := c.print(outcomes, func() {}); err != nil || failures == nil {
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
