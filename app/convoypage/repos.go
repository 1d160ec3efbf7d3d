package convoypage

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const (
	reposKey = draftKey + "-repos"
	// reposInSight is how many repositories show before their list scrolls.
	reposInSight = 4.5
)

// repos is the part of the form that chooses repositories.
type repos struct {
	*Page
	changed func()
	// offered holds the projects, and whatever else has been chosen.
	offered, chosen []string
	groups          []task.ProjectGroup
	finding         session.Latest

	card, rows, room, grouping *fyne.Container
	count                      *kit.Label
	group                      *kit.Picker
	folder, name               *kit.Field
	forget                     *kit.Button
	problem                    *kit.Paragraph
}

func newRepos(p *Page, changed func()) *repos {
	s := p.session
	r := &repos{
		Page: p, changed: changed, rows: kit.Column(0), room: kit.Stack(), count: kit.NewLabel("", kit.Secondary), problem: kit.Problem(),
		chosen: strings.FieldsFunc(s.Draft(reposKey), func(c rune) bool { return c == '\n' }),
		folder: draftField(s, draftKey+"-folder", "Or paste a folder's path, and press Enter"), name: draftField(s, draftKey+"-group", "Name of a group"),
	}
	r.group = kit.NewPicker("Saved groups", r.useGroup)
	r.forget = kit.NewButton("Forget group", kit.Quiet, r.forgetGroup)
	r.folder.OnSubmitted = r.addUnder
	r.name.OnSubmitted = func(string) { r.saveGroup() }
	browse := kit.NewButton("Add every repository under a folder…", kit.Plain, r.browse)
	browse.Icon = theme.IconFolder
	r.grouping = kit.Row(8, r.group, r.forget, kit.Grow(r.name), kit.NewButton("Save as a group", kit.Plain, r.saveGroup))
	r.card = kit.NewCard(kit.Column(8,
		kit.Row(8, kit.NewWord("Projects", kit.Subtitle), r.count,
			kit.NewButton("All", kit.Link, func() { r.choose(r.offered) }), kit.NewButton("None", kit.Link, func() { r.choose(nil) })),
		kit.Stack(r.room, kit.Scroll(r.rows)),
		kit.Row(8, browse, kit.Grow(r.folder)),
		r.grouping, r.problem)).Container
	return r
}

func (r *repos) open() {
	r.loadGroups()
	r.list()
}

func (r *repos) choose(paths []string) {
	r.chosen = slices.Clone(paths)
	r.list()
}

func (r *repos) list() {
	for _, project := range r.session.Projects() {
		r.offered = append(r.offered, project.Path)
	}
	r.offered = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.offered, r.chosen))))
	r.rows.Objects = nil
	for _, path := range r.offered {
		box := kit.NewCheck(task.ProjectName(path), func(on bool) {
			r.chosen = slices.DeleteFunc(r.chosen, func(chosen string) bool { return chosen == path })
			if on {
				r.chosen = append(r.chosen, path)
			}
			r.noteChoice()
		})
		box.Checked = slices.Contains(r.chosen, path)
		r.rows.Objects = append(r.rows.Objects, kit.Row(8, kit.Grow(box), kit.NewLabel(r.host.Short(path), kit.Secondary)))
	}
	r.room.Objects = []fyne.CanvasObject{kit.Strut(fyne.NewSize(0, min(float32(len(r.offered)), reposInSight)*theme.Size(theme.SizeControl)))}
	r.noteChoice()
}

func (r *repos) noteChoice() {
	r.session.SetDraft(reposKey, strings.Join(r.chosen, "\n"))
	r.count.Text = fmt.Sprintf("%d of %d chosen", len(r.chosen), len(r.offered))
	if len(r.offered) == 0 {
		r.count.Text = "None yet. Add a repository, or a folder that holds several."
	}
	r.group.Hidden = len(r.groups) == 0
	r.forget.Hidden = r.group.Value() == ""
	r.grouping.Hidden = len(r.groups) == 0 && len(r.chosen) == 0
	r.changed()
}

// done shows the error of a call, if any, and reports whether there was none.
func (r *repos) done(err error) bool {
	r.problem.Report(err)
	r.noteChoice()
	return err == nil
}

func (r *repos) browse() {
	session.Go(r.session, &r.finding, func(ctx context.Context) (string, error) {
		return r.host.PickFolder(ctx, "Choose a folder of repositories")
	}, func(folder string, err error) {
		if r.done(err) && folder != "" {
			r.addUnder(folder)
		}
	})
}

func (r *repos) addUnder(typed string) {
	folder := r.host.Path(typed)
	if folder == "" {
		return
	}
	r.count.SetText("Looking for repositories…")
	session.Call(r.session, &r.finding, func(ctx context.Context, c *api.Client) ([]string, error) {
		return c.FindRepositories(ctx, folder)
	}, func(found []string, err error) {
		if !r.done(err) {
			return
		}
		if r.folder.Text == typed {
			r.folder.SetText("")
		}
		r.choose(append(r.chosen, slices.DeleteFunc(found, func(path string) bool { return slices.Contains(r.chosen, path) })...))
	})
}

func (r *repos) loadGroups() {
	session.Call(r.session, nil, func(ctx context.Context, c *api.Client) ([]task.ProjectGroup, error) {
		return c.ProjectGroups(ctx)
	}, func(groups []task.ProjectGroup, err error) {
		var options []kit.Option
		for _, group := range groups {
			options = append(options, kit.Option{Value: group.Name, Label: group.Name, Hint: task.Count(len(group.Repos), "project")})
		}
		r.groups = groups
		r.group.SetOptions(options)
		r.done(err)
	})
}

func (r *repos) picked() (group task.ProjectGroup) {
	if at := slices.IndexFunc(r.groups, func(g task.ProjectGroup) bool { return g.Name == r.group.Value() }); at >= 0 {
		return r.groups[at]
	}
	return group
}

func (r *repos) useGroup(string) { r.choose(r.picked().Repos) }

func (r *repos) saveGroup() {
	group := task.ProjectGroup{Name: strings.TrimSpace(r.name.Text), Repos: slices.Clone(r.chosen)}
	at := slices.IndexFunc(r.groups, func(g task.ProjectGroup) bool { return strings.EqualFold(g.Name, group.Name) })
	toast := session.Toast{Text: "Saved the group " + group.Name + "."}
	if at >= 0 {
		replaced := r.groups[at]
		toast = session.Toast{Text: "Replaced the group " + group.Name + ".", Undo: func() { r.put(replaced, func() {}) }}
	}
	r.put(group, func() {
		r.name.SetText("")
		r.session.Toast(toast)
	})
}

func (r *repos) put(group task.ProjectGroup, saved func()) {
	session.Call(r.session, nil, func(ctx context.Context, c *api.Client) (task.ProjectGroup, error) {
		return c.SaveProjectGroup(ctx, group)
	}, func(group task.ProjectGroup, err error) {
		if r.done(err) {
			r.group.SetValue(group.Name)
			r.loadGroups()
			saved()
		}
	})
}

func (r *repos) forgetGroup() {
	group := r.picked()
	session.Do(r.session, nil, func(ctx context.Context, c *api.Client) error { return c.RemoveProjectGroup(ctx, group.Name) }, func(err error) {
		if r.done(err) {
			r.group.SetValue("")
			r.loadGroups()
			r.session.Toast(session.Toast{Text: "Forgot the group " + group.Name + ".", Undo: func() { r.put(group, func() {}) }})
		}
	})
}
