package newbatch

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/task"
)

// notes is what the engine says should be known before the batch starts, such as a project that has no checks.
type notes struct {
	all []string

	line           *fyne.Container
	first          *kit.Paragraph
	more, settings *kit.Button
}

func (f *Form) makeNotes() {
	n := &f.notes
	n.first = kit.NewParagraph("", kit.Secondary.In(theme.Warning))
	n.first.MaxLines = 2
	n.more = kit.NewButton("", kit.Link, f.showAllNotes)
	n.settings = kit.NewButton("Project settings", kit.Link, f.chooseSettings)
	n.line = kit.Row(8, kit.NewIcon(theme.IconInfo, theme.Warning), n.first, n.more, n.settings)
	n.show(nil)
}

func (n *notes) show(all []string) {
	n.all = all
	n.line.Hidden = len(all) == 0
	n.first.Text = strings.Join(all[:min(len(all), 1)], "")
	n.more.Text = "All " + task.Count(len(all), "note")
	n.more.Hidden = len(all) < 2
}

func (f *Form) showAllNotes() {
	var popup *kit.Popup
	paragraphs := kit.Column(8)
	for _, note := range f.notes.all {
		paragraphs.Add(kit.NewParagraph(note, kit.Body))
	}
	done := kit.NewButton("Close", kit.Plain, func() { popup.Close() })
	popup = kit.ShowPanel(kit.CanvasOf(f), kit.Column(12,
		kit.NewLabel("Before you start", kit.Subtitle),
		kit.Stack(kit.Strut(fyne.NewSize(0, 280)), kit.Scroll(paragraphs)), kit.Row(8, kit.Grow(), done)))
	kit.Focus(done)
}

// chooseSettings leads to the settings of the batch's project, or asks which if it has several.
func (f *Form) chooseSettings() {
	used := map[string]bool{}
	for _, item := range f.draft.items() {
		used[cmp.Or(item.Repo, f.usualProject().Path)] = true
	}
	projects := slices.DeleteFunc(slices.Clone(f.session.Projects()), func(p task.Project) bool { return !used[p.Path] })
	if len(projects) == 1 {
		f.session.ShowProjectSettings(projects[0].ID)
		return
	}
	choices := kit.Choices{Search: "Find a project", OnPicked: func(id string) { f.session.ShowProjectSettings(task.ProjectID(id)) }}
	for _, project := range projects {
		choices.Options = append(choices.Options, kit.Option{Value: string(project.ID), Label: project.Name})
	}
	kit.ShowChooser(kit.CanvasOf(f), f.notes.settings, choices, "")
}
