package landing

import (
	"cmp"
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// MessageKey names the draft of a task's commit message.
func MessageKey(id task.ID) string { return "merge-message/" + string(id) }

type mergeSheet struct {
	sheet
	task     api.Task
	reviewed string
	// accepted holds the ids of the findings that the user has let through here.
	accepted       []string
	ways           WaysOut
	method, target *kit.Picker
	message        *kit.Prompt
	remarks        *fyne.Container
	loading        session.Latest
	// preview is nil while it loads.
	preview *api.MergePreview
	problem error
}

// ShowMerge lets the user shape a merge, and see what it would meet. merge gets
// a request for exactly the files that were previewed. Of ways, it uses Show and Revert.
func ShowMerge(c fyne.Canvas, s *session.Session, t api.Task, start api.Merge, ways WaysOut, merge func(api.Merge)) {
	m := &mergeSheet{sheet: sheet{session: s}, task: t, reviewed: start.Reviewed, ways: ways, remarks: kit.Column(6)}
	m.method = methodPicker(s, m.load)
	m.target = branchPicker(s, t, cmp.Or(start.Into, t.Target), m.load)
	if t.Linked != nil {
		m.target.Placeholder = "Each project's base"
		m.target.SetValue(start.Into)
	}
	m.message = m.textBox(MessageKey(t.ID), t.Title, "Commit message", 4)
	saveDraft := m.message.OnChanged
	m.message.OnChanged = func(text string) {
		saveDraft(text)
		// A secret in the message is put right by typing.
		if m.problem == nil && (m.preview == nil || m.preview.Obstacle != nil && m.preview.Obstacle.Code == task.CodeSecret) {
			m.load()
		}
	}
	m.submit = kit.NewButton("Merge", kit.Primary, func() {
		request := api.Merge{
			Into: m.target.Value(), Method: task.Method(m.method.Value()), Reviewed: m.preview.Tree,
			Unproven: len(m.preview.Doubts) > 0, AllowMarkers: hasMarkers(*m.preview), Accept: m.accepted,
		}
		if m.message.Visible() {
			request.Message = m.message.Text()
		}
		rememberMethod(s, request.Method)
		m.popup.Close()
		merge(request)
	})
	m.open(c, "Merge “"+t.Title+"”", []fyne.CanvasObject{kit.Flow(8, m.method, kit.Row(8, kit.NewWord("into", kit.Secondary), m.target)), m.message, m.remarks})
	m.load()
}

func (m *mergeSheet) load() {
	request := api.Merge{Into: m.target.Value(), Reviewed: m.reviewed, Method: task.Method(m.method.Value()), Message: m.message.Text(), Accept: m.accepted}
	m.preview = nil
	m.problem = nil
	m.render()
	session.Call(m.session, &m.loading, func(ctx context.Context, c *api.Client) (api.MergePreview, error) {
		return c.PreviewMerge(ctx, m.task.ID, request)
	}, func(preview api.MergePreview, err error) {
		m.problem = err
		if err == nil {
			m.preview = &preview
		}
		m.render()
	})
}

func (m *mergeSheet) render() {
	m.remarks.Objects = nil
	m.submit.Text = "Merge"
	m.submit.Kind = kit.Primary
	switch {
	case m.problem != nil:
		m.say(kit.MarkProblem, m.problem.Error())
		m.submit.SetDisabled("The merge could not be worked out")
	case m.preview == nil:
		m.say(kit.MarkWorking, "Working out the merge…")
		m.submit.SetDisabled("Working out the merge")
	default:
		m.submit.SetDisabled("")
		m.describe(*m.preview)
	}
	m.refresh()
}

func (m *mergeSheet) say(mark kit.Mark, text string) {
	m.remarks.Objects = append(m.remarks.Objects, remark(mark, text))
}

func (m *mergeSheet) describe(p api.MergePreview) {
	keepsMessages := m.method.Value() == string(task.Rebase) && !p.Uncommitted && p.Commits > 0
	kit.SetVisible(m.message, !keepsMessages && p.Landed == "")
	if p.Landed != "" {
		m.say(kit.MarkOK, p.Sentences()[0])
		m.submit.Text = "Close as merged"
		return
	}
	// A merge that lacks variables is refused with the step that goes on without them.
	if at := slices.IndexFunc(p.Obstacles, func(o task.Refusal) bool { return o.Code != task.CodeMarkers && o.Code != task.CodeEnvironment }); at >= 0 {
		m.describeObstacle(p.Obstacles[at])
		return
	}
	for _, doubt := range slices.Concat(p.Obstacles, p.Doubts) {
		m.say(kit.MarkCaution, doubt.Message)
	}
	switch {
	case len(p.Doubts) > 0 && p.Recheck != "":
		m.say(kit.MarkCaution, p.Recheck+" An unproven merge does not run them.")
	case len(p.Doubts) > 0:
	case p.Recheck != "":
		m.say(kit.MarkInfo, p.Recheck+" They run first, and the work lands only if they pass.")
		m.submit.Text = "Check and merge"
	case p.Checked:
		m.say(kit.MarkOK, "The checks passed on exactly the files that will land.")
	default:
		m.say(kit.MarkInfo, "Not checked: the task has no checks. It merges cleanly.")
	}
	if len(p.Doubts) > 0 {
		m.submit.Text = "Merge unproven"
		m.submit.Kind = kit.Danger
	} else if hasMarkers(p) {
		m.submit.Text = "Merge with the markers"
		m.submit.Kind = kit.Danger
	}
	if keepsMessages {
		m.say(kit.MarkInfo, "The task's commits keep their own messages.")
	} else if m.method.Value() != string(task.Squash) && p.Commits > 0 {
		m.say(kit.MarkInfo, "The history also gets "+task.Count(p.Commits, "commit")+" made in the task.")
	}
	for _, sentence := range (&task.Outlook{Clashes: p.Clashes}).Sentences() {
		m.say(kit.MarkInfo, sentence)
	}
}

func (m *mergeSheet) describeObstacle(obstacle task.Refusal) {
	m.submit.SetDisabled("Put that right first")
	if !HasFindings(&obstacle) {
		m.say(kit.MarkProblem, obstacle.Message)
		return
	}
	m.remarks.Objects = findingRows(obstacle, WaysOut{
		Accept: func(id string) {
			m.accepted = append(m.accepted, id)
			m.load()
		},
		Show: func(of task.ID, path string) {
			m.popup.Close()
			m.ways.Show(of, path)
		},
		Revert: func(path string) {
			m.popup.Close()
			m.ways.Revert(path)
		},
		Squash: func() {
			m.method.SetValue(string(task.Squash))
			m.load()
		},
	})
}

func hasMarkers(p api.MergePreview) bool {
	return slices.ContainsFunc(p.Obstacles, func(o task.Refusal) bool { return o.Code == task.CodeMarkers })
}
