package taskpane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/taskpane/words"
	"drover/convoy/api"
	"drover/convoy/task"
)

// shownRelatives keeps a large family from crowding out the conversation. A menu has them all.
const shownRelatives = 3

// relative is a row that leads to the task's parent or to a subtask.
type relative struct {
	id            task.ID
	mark          kit.Mark
	title, detail string
	// group is empty for the parent.
	group task.Group
}

// family lists the task's parent and subtasks under its status.
type family struct {
	*fyne.Container
	shown []relative
	// rows has a line for each of the first few, and summary is one line for them all.
	rows, summary *fyne.Container
}

func newFamily() *family {
	f := &family{rows: kit.Column(0), summary: kit.Row(8)}
	f.Container = kit.Pad(kit.Column(0, f.rows, f.summary), 0, 12, 0, 12)
	f.Hide()
	return f
}

func (f *family) fold(folded bool) {
	folded = folded && len(f.shown) > 1
	f.rows.Hidden = folded
	f.summary.Hidden = !folded
}

// updateChild takes news of a subtask of the task on screen.
func (p *Pane) updateChild(now api.Task) {
	at := slices.IndexFunc(p.task.Children, func(child api.Task) bool { return child.ID == now.ID })
	if at < 0 || now.Updated.Before(p.task.Children[at].Updated) {
		return
	}
	p.task.Children[at] = now
	if p.showFamily() {
		p.relayout()
	}
}

// setChildren takes a fetched list, but for those of which later news has come.
func (p *Pane) setChildren(fetched []api.Task) {
	for i, known := range p.task.Children[:min(len(fetched), len(p.task.Children))] {
		if known.Updated.After(fetched[i].Updated) {
			fetched[i] = known
		}
	}
	p.task.Children = fetched
}

func (p *Pane) relatives() (all []relative) {
	t := p.task
	children := slices.Clone(p.task.Children)
	if t.Parent != "" {
		all = append(all, relative{id: t.Parent, mark: kit.MarkParent, title: t.ParentTitle, detail: "Its parent task"})
	}
	if len(all)+len(children) > shownRelatives {
		// Those that need the user, and then those at work, are the ones to show.
		rank := func(child api.Task) int {
			return slices.Index([]task.Group{task.GroupQueued, task.GroupWorking, task.GroupNeedsYou}, child.State.Group())
		}
		slices.SortStableFunc(children, func(a, b api.Task) int { return rank(b) - rank(a) })
	}
	for _, child := range children {
		standing := cmp.Or(child.Reason.Label(), child.State.Label())
		switch {
		case !child.State.Active() && slices.ContainsFunc(t.Subtasks, func(s task.Subtask) bool { return s.ID == child.ID && s.Taken != nil }):
			standing = "Its changes were taken"
		case child.State == task.Ready && child.Stat.Files == 0:
			standing = "Finished with no changes"
		case child.State == task.Ready:
			standing = "Finished · " + words.Size(child.Stat) + " · " + cmp.Or(child.Shortfall(), child.Checks.Label())
		}
		all = append(all, relative{id: child.ID, group: child.State.Group(), mark: kit.TaskMark(child), title: child.Title, detail: "Subtask · " + standing + " · " + p.session.AgentName(child.Agent)})
	}
	return all
}

// showFamily is called for every burst of a subtask's output, and reports whether anything changed.
func (p *Pane) showFamily() bool {
	f := p.family
	all := p.relatives()
	if slices.Equal(all, f.shown) {
		return false
	}
	f.shown = all
	f.rows.Objects = nil
	f.summary.Objects = nil
	f.Hidden = len(all) == 0
	var menu []kit.MenuItem
	for i, r := range all {
		open := func() { p.session.ShowTask(r.id) }
		menu = append(menu, kit.MenuItem{Label: task.OneLine(r.title, 40), Action: open})
		if i < shownRelatives {
			f.rows.Add(kit.Row(8, kit.NewIcon(r.mark.Icon, r.mark.Color), kit.NewButton(task.OneLine(r.title, 40), kit.Link, open), kit.NewLabel(r.detail, kit.Secondary)))
		}
	}
	if len(menu) > shownRelatives {
		f.rows.Add(kit.Row(0, menuLink(task.Count(len(menu)-shownRelatives, "more subtask"), menu[shownRelatives:])))
	}
	name := task.Count(len(p.task.Children), "subtask")
	if p.task.Parent != "" {
		name = "Its parent and " + name
	}
	f.summary.Add(menuLink(name, menu))
	f.summary.Add(kit.NewLabel(tally(all), kit.Secondary))
	return true
}

func menuLink(label string, items []kit.MenuItem) *kit.Button {
	link := kit.NewButton(label, kit.Link, nil)
	link.OnTapped = func() { kit.ShowMenu(link, items...) }
	return link
}

// tally counts the subtasks in each group of the task list.
func tally(all []relative) string {
	var groups []task.Group
	counts := map[task.Group]int{}
	for _, r := range all {
		counts[r.group]++
		if counts[r.group] == 1 && r.group != "" {
			groups = append(groups, r.group)
		}
	}
	var parts []string
	for _, group := range groups {
		parts = append(parts, fmt.Sprintf("%s: %d", group.Label(), counts[group]))
	}
	return strings.Join(parts, " · ")
}
