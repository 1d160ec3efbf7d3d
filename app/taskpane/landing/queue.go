package landing

import (
	"context"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// ShowQueue offers the ready tasks of a project, or of all, for the merge queue.
// first, if set, starts out chosen.
func ShowQueue(c fyne.Canvas, s *session.Session, project task.ProjectID, first task.ID) {
	session.Call(s, nil, func(ctx context.Context, c *api.Client) (api.TaskPage, error) {
		return c.Tasks(ctx, api.TaskQuery{Group: task.GroupReady, Project: project})
	}, func(page api.TaskPage, err error) {
		tasks := slices.DeleteFunc(page.Tasks, func(t api.Task) bool {
			return t.Stat.Files == 0 || t.Target == "" || t.MergeQueue.Pending()
		})
		slices.Reverse(tasks)
		s.Report(err)
		if len(tasks) > 0 {
			showQueue(c, s, tasks, first)
		} else if err == nil {
			s.Toast(session.Toast{Text: "No ready task is waiting to be merged."})
		}
	})
}

func showQueue(c fyne.Canvas, s *session.Session, tasks []api.Task, first task.ID) {
	q := &sheet{session: s}
	problem := kit.Problem()
	method := methodPicker(s, func() {})
	boxes := make([]*kit.Check, len(tasks))
	list := kit.Column(0)
	chosen := func() (ids []task.ID) {
		for i, box := range boxes {
			if box.Checked {
				ids = append(ids, tasks[i].ID)
			}
		}
		return ids
	}
	count := func(bool) {
		n := len(chosen())
		why := ""
		q.submit.Text = "Queue " + task.Count(n, "task")
		if n == 0 {
			q.submit.Text = "Queue"
			why = "Choose at least one task"
		}
		q.submit.SetDisabled(why)
		q.refresh()
	}
	for i, t := range tasks {
		boxes[i] = kit.NewCheck(queueTitle(s, t), count)
		boxes[i].Checked = t.ID == first
		list.Add(kit.Row(8, kit.Grow(boxes[i]), queueHint(t)))
	}
	q.submit = kit.NewButton("", kit.Primary, func() {
		request := api.QueueMerges{Tasks: chosen(), Method: task.Method(method.Value())}
		rememberMethod(s, request.Method)
		session.Call(s, nil, func(ctx context.Context, c *api.Client) ([]api.Task, error) {
			return c.QueueMerges(ctx, request)
		}, func(answers []api.Task, err error) {
			added, leftOut := sortAnswers(answers)
			if err != nil {
				leftOut = []string{err.Error()}
			}
			if len(added) > 0 {
				s.Toast(session.Toast{Text: "Added " + task.Count(len(added), "task") + " to the merge queue."})
			}
			if leftOut == nil {
				q.popup.Close()
				return
			}
			// The sheet stays, with only the tasks that are still to be merged.
			for i, t := range tasks {
				if slices.Contains(added, t.ID) {
					boxes[i].Checked = false
					list.Objects[i].Hide()
				}
			}
			problem.Say(strings.Join(leftOut, "\n"))
			count(false)
		})
	})
	all := kit.NewButton("Choose all", kit.Link, func() {
		for i, box := range boxes {
			box.SetChecked(list.Objects[i].Visible())
		}
	})
	purpose := kit.NewParagraph("The tasks land one by one, each only if its checks pass on the merged files. One that fails does not hold up the rest.", kit.Secondary)
	q.open(c, "Merge queue", []fyne.CanvasObject{purpose, scrolled(list, min(list.MinSize().Height, 260)), kit.Row(8, method, kit.Grow(), all), problem})
	count(false)
}

// sortAnswers returns the tasks that the queue took, and a sentence for each reason why it left others out.
func sortAnswers(answers []api.Task) (added []task.ID, leftOut []string) {
	for _, t := range answers {
		why := t.LeftOutBecause()
		if why == "" {
			added = append(added, t.ID)
		} else if sentence := "Left out “" + task.OneLine(t.Title, 40) + "”. " + why; !slices.Contains(leftOut, sentence) {
			leftOut = append(leftOut, sentence)
		}
	}
	return added, leftOut
}

// queueTitle tells the tasks of a convoy apart, which share their title.
func queueTitle(s *session.Session, t api.Task) string {
	if t.Convoy == "" {
		return t.Title
	}
	return strings.TrimSpace(task.ProjectName(t.Repo)+" · "+s.AgentName(t.Agent)+" "+t.Model) + " · " + t.Title
}

func queueHint(t api.Task) *kit.Label {
	warn := kit.Secondary.In(theme.Warning)
	switch o := t.Outlook; {
	case len(t.Held) > 0, t.LostTo != "":
		return kit.NewWord(t.Label(), warn)
	case o != nil && len(o.Conflicts) > 0:
		return kit.NewWord("Conflicts with "+t.Target, warn)
	case o != nil && len(o.Clashes) > 0:
		return kit.NewWord("Conflicts with a task", warn)
	case t.Checks == task.StandingNone:
		return kit.NewWord("Not checked · "+t.Target, kit.Secondary)
	}
	return kit.NewWord(t.Target, kit.Secondary)
}
