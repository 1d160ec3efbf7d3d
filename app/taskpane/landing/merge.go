package landing

import (
	"cmp"
	"context"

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
	task           api.Task
	reviewed       string
	method, target *kit.Picker
	message        *kit.Prompt
	remarks        *fyne.Container
	loading        session.Latest
	// preview is nil while it loads.
	preview *api.MergePreview
	problem error
}

// ShowMerge lets the user shape a merge, and see what it would meet. merge gets
// a request for exactly the files that were previewed.
func ShowMerge(c fyne.Canvas, s *session.Session, t api.Task, start api.Merge, merge func(api.Merge)) {
	m := &mergeSheet{sheet: sheet{session: s}, task: t, reviewed: start.Reviewed, remarks: kit.Column(6)}
	m.method, m.target = methodPicker(s, m.render), branchPicker(s, t, cmp.Or(start.Into, t.Target), m.load)
	if t.Linked != nil {
		m.target.Placeholder = "Each project's base"
		m.target.SetValue(start.Into)
	}
	m.message = m.textBox(MessageKey(t.ID), t.Title, "Commit message", 4)
	m.submit = kit.NewButton("Merge", kit.Primary, func() {
		request := api.Merge{
			Into: m.target.Value(), Method: task.Method(m.method.Value()), Reviewed: m.preview.Tree,
			Unproven: len(m.preview.Doubts) > 0, AllowMarkers: m.preview.Obstacle != nil,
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
	request := api.Merge{Into: m.target.Value(), Reviewed: m.reviewed}
	m.preview, m.problem = nil, nil
	m.render()
	session.Call(m.session, &m.loading, func(ctx context.Context, c *api.Client) (api.MergePreview, error) {
		return c.PreviewMerge(ctx, m.task.ID, request)
	}, func(preview api.MergePreview, err error) {
		if m.problem = err; err == nil {
			m.preview = &preview
		}
		m.render()
	})
}

func (m *mergeSheet) render() {
	m.remarks.Objects, m.submit.Text, m.submit.Kind = nil, "Merge", kit.Primary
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
	if p.Obstacle != nil && p.Obstacle.Code != task.CodeMarkers {
		m.say(kit.MarkProblem, p.Obstacle.Message)
		m.submit.SetDisabled("Put that right first")
		return
	}
	if p.Obstacle != nil {
		m.say(kit.MarkCaution, p.Obstacle.Message)
	}
	for _, doubt := range p.Doubts {
		m.say(kit.MarkCaution, doubt.Message)
	}
	if len(m.remarks.Objects) > 0 {
		m.submit.Text, m.submit.Kind = "Merge unproven", kit.Danger
	} else {
		m.say(kit.MarkOK, "The work is as it was validated, and merges cleanly.")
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
