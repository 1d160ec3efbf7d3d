package addproject

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// rowsInSight is how many repositories show before their list scrolls.
const rowsInSight = 7.5

// foundRepo is a repository in the folder that was given.
type foundRepo struct {
	path    string
	ticked  bool
	problem string
}

// several offers the repositories of a folder.
type several struct {
	found []foundRepo

	card       kit.Card
	title      *kit.Label
	rows, room *fyne.Container
	add        *kit.Button
}

func (f *Form) makeSeveral() {
	v := &f.several
	v.title = kit.NewLabel("", kit.Strong)
	v.rows = kit.Column(0)
	v.room = kit.Stack()
	v.add = kit.NewButton("", kit.Primary, f.addTicked)
	tickAll := func(on bool) func() {
		return func() {
			for i := range v.found {
				v.found[i].ticked = on
			}
			f.listFound()
		}
	}
	v.card = kit.NewCard(kit.Column(8,
		kit.Row(8, v.title, kit.NewButton("All", kit.Link, tickAll(true)), kit.NewButton("None", kit.Link, tickAll(false))),
		kit.Stack(v.room, kit.Scroll(v.rows)),
		kit.Row(8, kit.FlushRight(v.add.Reason()), v.add)))
	v.card.Hide()
}

// offer lists the repositories that are no projects yet, all ticked.
func (f *Form) offer(folder string, paths []string) {
	v := &f.several
	v.found = nil
	for _, path := range paths {
		if !slices.ContainsFunc(f.session.Projects(), func(p task.Project) bool { return p.Path == path }) {
			v.found = append(v.found, foundRepo{path: path, ticked: true})
		}
	}
	if len(v.found) == 0 {
		f.show("", errors.New("Each repository in that folder is a project already."))
		return
	}
	v.title.Text = "Repositories in " + f.host.Short(folder)
	f.listFound()
}

func (f *Form) listFound() {
	v := &f.several
	v.rows.Objects = nil
	for i, repo := range v.found {
		box := kit.NewCheck(task.ProjectName(repo.path), func(on bool) {
			v.found[i].ticked = on
			v.count()
			v.card.Refresh()
		})
		box.Checked = repo.ticked
		where := kit.NewParagraph(f.host.Short(filepath.Dir(repo.path)), kit.Secondary)
		if repo.problem != "" {
			where = kit.NewParagraph(repo.problem, kit.Secondary.In(theme.Error))
		}
		v.rows.Objects = append(v.rows.Objects, kit.Row(8, kit.Width(200, box), where))
	}
	rows := min(float32(len(v.found))+0.5, rowsInSight)
	v.room.Objects = []fyne.CanvasObject{kit.Strut(fyne.NewSize(0, rows*theme.Size(theme.SizeControl)))}
	v.count()
	f.show("", nil)
}

func (v *several) ticked() []foundRepo {
	return slices.DeleteFunc(slices.Clone(v.found), func(repo foundRepo) bool { return !repo.ticked })
}

func (v *several) count() {
	n := len(v.ticked())
	v.add.Text = "Add " + task.Count(n, "project")
	if n == 0 {
		v.add.SetDisabled("Tick at least one repository.")
	} else {
		v.add.SetDisabled("")
	}
}

// addTicked adds all that it can. A repository that is refused stays in the list, with the reason.
func (f *Form) addTicked() {
	v := &f.several
	if !v.add.Enabled() || f.working.Busy() {
		return
	}
	ticked := v.ticked()
	type outcome struct {
		added   []task.Project
		refused []foundRepo
	}
	f.show("Reading the repositories…", nil)
	session.Call(f.session, &f.working, func(ctx context.Context, c *api.Client) (o outcome, _ error) {
		for _, repo := range ticked {
			project, err := c.AddProject(ctx, api.NewProject{Path: repo.path})
			if err != nil {
				repo.problem = err.Error()
				o.refused = append(o.refused, repo)
				continue
			}
			o.added = append(o.added, project)
		}
		return o, nil
	}, func(o outcome, err error) {
		if err != nil {
			f.show("", err)
			return
		}
		v.found = o.refused
		f.listFound()
		f.tellAdded(o.added, o.refused)
		if len(o.refused) == 0 {
			f.path.SetText("")
			f.added(o.added[0], "")
		}
	})
}

// tellAdded names what was refused too, since on a first run the form goes once there is a project.
func (f *Form) tellAdded(added []task.Project, refused []foundRepo) {
	if len(added) == 0 {
		return
	}
	lines := []string{"Added " + task.Count(len(added), "project") + "."}
	for _, repo := range refused {
		lines = append(lines, repo.problem)
	}
	f.session.Toast(session.Toast{Text: strings.Join(lines, "\n"), Problem: len(refused) > 0})
}
