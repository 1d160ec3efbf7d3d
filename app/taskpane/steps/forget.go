package steps

import (
	"context"
	"strings"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/current"
	"drover/convoy/api"
	"drover/convoy/task"
)

// confirmForget asks first, since nothing brings a forgotten task back.
func (r *Runner) confirmForget() {
	id := r.Task.ID
	name := quoted(r.Task.Title)
	text := "Its conversation, its checkpoints and its kept files are erased, so it can never be restored."
	if r.Task.State == task.Merged {
		text = "Its conversation, its checkpoints and its kept files are erased. What it merged stays in your repository, but Drover can no longer undo the merge."
	}
	if subtasks := len(r.Task.Subtasks); subtasks > 0 {
		text += " This also erases " + task.Count(subtasks, "subtask") + "."
	}
	kit.Confirm(r.Task.Canvas(), "Forget "+name+" for good?", text, kit.NewButton("Forget", kit.Danger, func() { r.forget(id, name) }))
}

func (r *Runner) forget(id task.ID, name string) {
	var forgotten api.Forgotten
	r.Task.Perform(current.Request{
		Task: id, Doing: "Forgetting…", Failed: "Not forgotten",
		Call: func(ctx context.Context, c *api.Client) (_ api.Closed, err error) {
			forgotten, err = c.Forget(ctx, id)
			return api.Closed{}, err
		},
		OnSuccess: func() {
			r.Session.Toast(session.Toast{Text: strings.Join(append([]string{"Forgot " + name + "."}, forgotten.Notes...), " ")})
		},
	})
}
