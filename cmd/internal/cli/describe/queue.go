package describe

import (
	"fmt"
	"strconv"

	"drover/cmd/internal/cli"
	"drover/convoy/api"
	"drover/convoy/task"
)

// PrintQueued prints a task's state with what the queue holds for it.
func PrintQueued(c *cli.Invocation, t api.Task) error {
	return c.Print(t, func() {
		line := fmt.Sprintf("%s  %s", t.ID, t.State.Label())
		if t.Activity != "" {
			line += " · " + t.Activity
		}
		cli.Say(c.Stdout, "%s", line)
		cli.Table(c.Stdout, QueueRows(t))
	})
}

// QueueRows are the queue's lines in `drover show`.
func QueueRows(t api.Task) (rows [][]string) {
	if t.After != nil {
		for _, id := range t.After.Tasks() {
			rows = append(rows, []string{"After", string(id)})
		}
	}
	if t.Load != nil {
		rows = append(rows, []string{"Load", t.Load.String()})
	}
	if t.Allowance != nil {
		rows = append(rows, []string{"Budget", t.Allowance.String()})
	}
	rows = append(rows, receiptRows(t)...)
	for _, f := range t.FollowUps {
		rows = append(rows, []string{"Follow-up " + strconv.Itoa(f.Number), task.OneLine(f.Text, 100)})
	}
	return rows
}

// receiptRows lists the messages that a turn has been sent.
func receiptRows(t api.Task) (rows [][]string) {
	for _, r := range t.Receipts {
		if r.Attempt != 0 {
			rows = append(rows, []string{"Message " + strconv.Itoa(r.Number), string(r.Status) + ": " + task.OneLine(r.Text, 100)})
		}
	}
	return rows
}
