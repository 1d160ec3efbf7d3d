package newtask

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/task"
)

// linkedDraft holds the ids of the linked projects, with spaces between.
const linkedDraft = "new-task-linked"

// linkedPart is the form's row of further projects.
type linkedPart struct {
	add      *kit.Picker
	row      *fyne.Container
	note     *kit.Paragraph
	projects []task.Project
}

func (f *Form) makeLinkedPart() {
	l := &f.linked
	l.add = kit.NewPicker("Add a linked project", func(id string) {
		f.session.SetDraft(linkedDraft, f.session.Draft(linkedDraft)+" "+id)
		f.update()
	})
	l.add.Kind = kit.Quiet
	l.add.Icon = theme.IconPlus
	l.add.Trailing = ""
	l.add.Search = "Find a project"
	l.add.Tip = "Let the same agent work on another project too"
	l.row = kit.Flow(6)
	l.note = kit.NewParagraph("", kit.Secondary)
}

func (f *Form) showLinked(first task.Project) {
	s := f.session
	l := &f.linked
	ids := strings.Fields(s.Draft(linkedDraft))
	var options []kit.Option
	l.projects = nil
	l.row.Objects = nil
	for _, project := range s.Projects() {
		switch id := string(project.ID); {
		case project.ID == first.ID:
		case slices.Contains(ids, id):
			chip := kit.NewButton(project.Name, kit.Outlined, func() {
				s.SetDraft(linkedDraft, strings.Join(slices.DeleteFunc(ids, func(other string) bool { return other == id }), " "))
				f.update()
			})
			chip.Icon = theme.IconFolder
			chip.Trailing = theme.IconCross
			chip.Tip = "Leave " + project.Name + " out"
			l.projects = append(l.projects, project)
			l.row.Objects = append(l.row.Objects, chip)
		default:
			options = append(options, kit.Option{Value: id, Label: project.Name, Detail: f.host.Short(project.Path)})
		}
	}
	l.add.SetOptions(options)
	l.add.SetValue("")
	if options != nil {
		l.row.Objects = append(l.row.Objects, l.add)
	}
	kit.SetVisible(l.row, l.row.Objects != nil)
	l.note.Say("")
	if l.projects != nil {
		l.note.Say("One agent works on " + task.Count(len(l.projects)+1, "project") + ", which merge together. Each has its own base, unless you choose one under More.")
	}
}

func (l *linkedPart) paths() (paths []string) {
	for _, project := range l.projects {
		paths = append(paths, project.Path)
	}
	return paths
}
