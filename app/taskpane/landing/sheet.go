// Package landing holds the sheets that prepare a merge, a push or an export.
// Whatever is typed in one is a draft, so closing it loses nothing.
package landing

import (
	"context"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// sheet is a dialog with one primary button.
type sheet struct {
	session *session.Session
	popup   *kit.Popup
	body    *fyne.Container
	submit  *kit.Button
}

func (s *sheet) open(c fyne.Canvas, title string, parts []fyne.CanvasObject, others ...*kit.Button) {
	s.body = kit.Column(10, parts...)
	s.popup = kit.ShowDialog(c, title, s.body, append(others, s.submit)...)
}

// refresh makes room for parts that have changed their size.
func (s *sheet) refresh() {
	s.submit.Refresh()
	s.popup.Refresh()
	s.body.Refresh()
}

// textBox returns a box that starts with its draft, or else with usual.
func (s *sheet) textBox(key, usual, placeholder string, rows int) *kit.Prompt {
	box := kit.NewPrompt(placeholder, rows, nil)
	box.SetText(draftOr(s.session, key, usual))
	box.OnChanged = func(text string) { s.session.SetDraft(key, text) }
	return box
}

func draftOr(s *session.Session, key, usual string) string {
	if draft := s.Draft(key); draft != "" {
		return draft
	}
	return usual
}

// remark is a sentence with an icon.
func remark(mark kit.Mark, text string) fyne.CanvasObject {
	sentence := kit.NewParagraph(text, kit.Body)
	sentence.MaxLines = 3
	return kit.Row(8, kit.NewIcon(mark.Icon, mark.Color), sentence)
}

// scrolled gives a list room for some rows, and scrolls the rest.
func scrolled(list fyne.CanvasObject, height float32) fyne.CanvasObject {
	return kit.Stack(kit.Strut(fyne.NewSize(0, height)), kit.Scroll(list))
}

// Method returns the merge method that was last used.
func Method(s *session.Session) task.Method { return s.State().MergeMethod }

func rememberMethod(s *session.Session, method task.Method) {
	s.Remember(func(state *session.State) { state.MergeMethod = method })
}

func methodPicker(s *session.Session, changed func()) *kit.Picker {
	details := map[task.Method]string{
		task.Squash:      "One commit with all of the work",
		task.MergeCommit: "The task's commits, joined by a merge commit",
		task.Rebase:      "The task's commits, made again on the target",
	}
	picker := kit.NewPicker("", func(string) { changed() })
	var options []kit.Option
	for _, method := range task.Methods() {
		options = append(options, kit.Option{Value: string(method), Label: method.Label(), Detail: details[method]})
	}
	picker.SetOptions(options)
	method, _ := task.ReadMethod(Method(s))
	picker.SetValue(string(method))
	return picker
}

func branchPicker(s *session.Session, t api.Task, value string, changed func()) *kit.Picker {
	picker := kit.NewPicker("Choose a branch", func(string) { changed() })
	var searching session.Latest
	picker.Search = "Find a branch"
	picker.OnSearch = func(text string) {
		session.Call(s, &searching, func(ctx context.Context, c *api.Client) ([]string, error) {
			return c.Branches(ctx, t.Project, text)
		}, func(branches []string, err error) {
			s.Report(err)
			var options []kit.Option
			for _, branch := range branches {
				if branch != t.Branch {
					options = append(options, kit.Option{Value: branch, Label: branch})
				}
			}
			picker.SetOptions(options)
		})
	}
	picker.OnSearch("")
	picker.SetValue(value)
	return picker
}
