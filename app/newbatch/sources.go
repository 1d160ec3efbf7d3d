package newbatch

import (
	"context"
	"errors"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// sources is the part of the form that fills the table: from the clipboard, a file or the forge.
type sources struct {
	reading session.Latest
	// refused is the text or file that could not be read, which a format may help.
	refused *api.BatchSource

	search  *kit.Field
	cancel  *kit.Button
	problem *kit.Paragraph
	formats *fyne.Container
}

func (f *Form) makeSources() fyne.CanvasObject {
	p := &f.sources
	p.problem = kit.Problem()
	p.problem.MaxLines = 3
	p.search = f.field("Or search the project's issues, such as label:bug", &f.draft.Search, f.keep)
	p.search.OnSubmitted = func(string) { f.takeIssues() }
	p.cancel = kit.NewButton("Cancel", kit.Link, func() {
		p.reading.Cancel()
		f.update()
	})
	readAs := func(label string, format api.ListFormat) *kit.Button {
		return kit.NewButton(label, kit.Link, func() {
			source := *p.refused
			source.Format = format
			f.read(source)
		})
	}
	p.formats = kit.Row(0, kit.NewWord("Make a task of each:", kit.Secondary),
		readAs("list item", api.FormatList), readAs("section", api.FormatSections), readAs("CSV row", api.FormatCSV))
	file := kit.NewButton("Choose a file…", kit.Plain, f.chooseFile)
	file.Icon = theme.IconFile
	return kit.Column(4,
		kit.Row(8, kit.NewButton("Paste a list", kit.Plain, f.Paste), file, kit.Grow(p.search), kit.NewButton("Take the issues", kit.Plain, f.takeIssues), p.cancel),
		p.problem, p.formats)
}

func (f *Form) showSources() {
	p := &f.sources
	p.cancel.Hidden = !p.reading.Busy()
	p.formats.Hidden = p.refused == nil
}

// Paste adds the list that is on the clipboard.
func (f *Form) Paste() {
	text := fyne.CurrentApp().Clipboard().Content()
	if strings.TrimSpace(text) == "" {
		f.refuse(errors.New("There is no text on the clipboard; copy a list first."))
		return
	}
	f.read(api.BatchSource{Text: []byte(text), Dir: f.usualProject().Path})
}

// AddFile adds the list that is in a file.
func (f *Form) AddFile(path string) { f.read(api.BatchSource{Path: path}) }

func (f *Form) chooseFile() {
	pick := f.host.PickFile
	session.Go(f.session, nil, func(ctx context.Context) (string, error) { return pick(ctx, "Choose a list of tasks") }, func(path string, err error) {
		if err != nil {
			f.refuse(err)
		} else if path != "" {
			f.AddFile(path)
		}
	})
}

func (f *Form) takeIssues() {
	switch repo := f.usualProject().Path; {
	case repo == "":
		f.refuse(errors.New("Add a project first; the issues are those of its forge."))
	case strings.TrimSpace(f.draft.Search) == "":
		f.refuse(errors.New("Type a search first, such as label:bug."))
		kit.Focus(f.sources.search)
	default:
		f.read(api.BatchSource{Issues: f.draft.Search, Repo: repo})
	}
}

func (f *Form) refuse(err error) {
	f.sources.refused = nil
	f.sources.problem.Report(err)
	f.update()
}

// Begin starts afresh from a list, with the choices that were made for one task.
// Rows that were there can be had back with Undo.
func (f *Form) Begin(source api.BatchSource, each api.NewTask) {
	f.clear("The earlier rows were set aside.")
	f.draft = draft{Base: each.Base, Check: strings.Join(each.Checks, " && "), Attach: each.Attach, Plan: each.Plan}
	f.draft.Attended = each.Autopilot != nil && !*each.Autopilot
	f.choices.open = f.draft.Base != "" || f.draft.Check != "" || f.draft.Plan || f.draft.Attended
	f.picker.SetOptions(each.Options)
	f.read(source)
}

// read adds the items of a source to the table.
func (f *Form) read(source api.BatchSource) {
	p := &f.sources
	session.Call(f.session, &p.reading, func(ctx context.Context, c *api.Client) (api.BatchList, error) {
		return c.ReadBatch(ctx, source)
	}, func(list api.BatchList, err error) {
		if err != nil {
			p.problem.Report(err)
			if _, refused := errors.AsType[*task.Refusal](err); refused && source.Issues == "" {
				p.refused = &source
			}
			f.update()
			return
		}
		f.take(list)
	})
	f.refuse(nil)
}

func (f *Form) take(list api.BatchList) {
	added := f.draft.add(list)
	if added < len(list.Items) {
		f.session.Toast(session.Toast{Text: "The table had " + task.Count(len(list.Items)-added, "task") + " of that list already."})
	}
	f.keep()
	f.update()
	f.table.list.Reveal(len(f.draft.Lines) - added)
	f.check()
}
