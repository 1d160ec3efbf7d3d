package changes

import (
	"fmt"
	"slices"
	"strings"

	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Part names the project on screen, or is "" for a task that is not linked.
func (t *Tab) Part() string {
	_, name := t.task.ID.Split()
	return name
}

// ShowPart turns to another project of a linked task, in the same scope.
func (t *Tab) ShowPart(name string) {
	if name == t.Part() {
		return
	}
	t.parts[t.task.ID.In("")] = name
	t.turnTo(t.task)
	t.showScope(t.query.Scope, t.query.Attempt)
	t.OnPart()
}

// partOf returns the project that was last on screen, or else the first with changes.
func (t *Tab) partOf(detail api.TaskDetail) string {
	if name, known := t.parts[detail.ID.In("")]; known || detail.Linked == nil {
		return name
	}
	return detail.Linked[max(0, slices.IndexFunc(detail.Linked, func(p api.Part) bool { return p.Stat.Files > 0 }))].Name
}

// renderParts keeps its buttons where it can, so that the keyboard's focus stays.
func (t *Tab) renderParts() {
	f := &t.frame
	kit.SetVisible(f.partBar, t.task.Linked != nil)
	if t.task.Linked == nil {
		return
	}
	f.parts.Objects = f.parts.Objects[:min(len(f.parts.Objects), len(t.task.Linked))]
	for i, part := range t.task.Linked {
		if i == len(f.parts.Objects) {
			f.parts.Objects = append(f.parts.Objects, kit.NewButton("", kit.Quiet, func() { t.ShowPart(t.task.Linked[i].Name) }))
		}
		button := f.parts.Objects[i].(*kit.Button)
		files := part.Stat.Files
		button.Kind = kit.Quiet
		if part.Name == t.Part() {
			button.Kind = kit.Outlined
			if t.review.Scope == task.ScopeAll && !t.review.IgnoreWhitespace {
				files = t.review.Stat.Files
			}
		}
		button.Text = fmt.Sprint(part.Name, " · ", task.Count(files, "file"))
		button.Icon = theme.IconFolder
		button.Tip = part.Repo
	}
	f.partBar.Refresh()
}

// showPartOf turns to the project that a path of a linked task begins with, and returns the path inside it.
func (t *Tab) showPartOf(path string) string {
	for _, part := range t.task.Linked {
		if inside, ok := strings.CutPrefix(path, part.Name+"/"); ok {
			t.ShowPart(part.Name)
			return inside
		}
	}
	return path
}
