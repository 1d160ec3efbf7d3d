package schedulepage

import (
	"cmp"
	"context"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/agentpicker"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// addOption is the project chip's last line. No project has a relative path.
const addOption = "add a project"

// groupOption, with a name after it, is a saved group's line.
const groupOption = "group "

// team is the part of the editor that chooses projects and agents. More than one of either makes a convoy.
type team struct {
	editor           *editor
	projects, agents *fyne.Container
	another          *kit.Picker
	// pickers outlive their rows, because each listens to the session for good.
	pickers []*agentpicker.Picker
	groups  []task.ProjectGroup
}

func newTeam(e *editor) *team {
	t := &team{editor: e, projects: kit.Flow(6), agents: kit.Column(6)}
	t.another = kit.NewPicker("Add a project or a group", func(path string) {
		t.another.SetValue("")
		if path == addOption {
			e.page.addProject()
			return
		}
		paths := []string{path}
		plan := &e.draft.Plan
		if at := slices.IndexFunc(t.groups, func(g task.ProjectGroup) bool { return groupOption+g.Name == path }); at >= 0 {
			paths = slices.DeleteFunc(slices.Clone(t.groups[at].Repos), func(repo string) bool { return slices.Contains(plan.Repos, repo) })
		}
		plan.Repos = append(plan.Repos, paths...)
		t.changed()
	})
	t.another.Kind = kit.Quiet
	t.another.Search = "Find a project or a group"
	return t
}

// loadGroups offers the saved groups. If they cannot be read, projects can still be added one by one.
func (t *team) loadGroups() {
	session.Call(t.editor.session, nil, func(ctx context.Context, c *api.Client) ([]task.ProjectGroup, error) {
		return c.ProjectGroups(ctx)
	}, func(groups []task.ProjectGroup, _ error) {
		t.groups = groups
		t.editor.redraw()
	})
}

func (t *team) changed() {
	t.show()
	t.editor.changed()
}

func (t *team) show() {
	t.showProjects()
	t.showAgents()
}

func (t *team) showProjects() {
	plan := &t.editor.draft.Plan
	t.projects.Objects = nil
	for i, path := range plan.Repos {
		chip := kit.NewButton(task.OneLine(task.ProjectName(path), 30), kit.Outlined, func() {
			plan.Repos = slices.Delete(plan.Repos, i, i+1)
			t.changed()
			kit.HandFocus(t.another)
		})
		chip.Icon = theme.IconFolder
		chip.Trailing = theme.IconCross
		chip.Tip = "Leave this project out"
		t.projects.Objects = append(t.projects.Objects, chip)
	}
	var others []kit.Option
	for _, group := range t.groups {
		others = append(others, kit.Option{Value: groupOption + group.Name, Label: group.Name, Detail: "A group of " + task.Count(len(group.Repos), "project")})
	}
	for _, project := range t.editor.session.Projects() {
		if !slices.Contains(plan.Repos, project.Path) {
			others = append(others, kit.Option{Value: project.Path, Label: project.Name, Detail: project.Path})
		}
	}
	t.another.SetOptions(append(others, kit.Option{Value: addOption, Label: "Add a project to Drover…"}))
	t.projects.Objects = append(t.projects.Objects, t.another)
}

// likeliest returns an agent that the schedule lacks, or else the one that the
// new-task form would start with, and what was last chosen for it.
func (t *team) likeliest() task.Options {
	s := t.editor.session
	project, _ := s.Project(s.State().Project)
	agent := agentpicker.Likeliest(s, project)
	if chosen := len(t.editor.draft.Plan.Agents); chosen > 0 {
		agent = cmp.Or(agentpicker.Rival(s, t.pickers[:chosen]), agent)
	}
	options := s.State().Options[agent]
	options.Agent = agent
	return options
}

func (t *team) showAgents() {
	plan := &t.editor.draft.Plan
	if len(plan.Agents) == 0 {
		plan.Agents = []task.Options{t.likeliest()}
	}
	t.agents.Objects = nil
	for i, options := range plan.Agents {
		picker := t.picker(i)
		picker.SetOptions(options)
		step := kit.NewIconButton(theme.IconCross, "Leave this agent out", kit.Quiet, func() {
			plan.Agents = slices.Delete(plan.Agents, i, i+1)
			t.changed()
			kit.HandFocus(t.pickers[0].Agent)
		})
		if i == 0 {
			step = kit.NewButton("Add agent", kit.Quiet, func() {
				plan.Agents = append(plan.Agents, t.likeliest())
				t.changed()
				kit.HandFocus(t.pickers[len(plan.Agents)-1].Agent)
			})
		}
		t.agents.Objects = append(t.agents.Objects, kit.Flow(6, append(picker.Chips(), step)...), picker.Notes)
	}
}

func (t *team) picker(i int) *agentpicker.Picker {
	if e := t.editor; i == len(t.pickers) {
		picker := agentpicker.New(e.session)
		picker.Agent.Placeholder = "Project's default"
		picker.OnChanged = func() {
			if i < len(e.draft.Plan.Agents) {
				e.draft.Plan.Agents[i] = t.chosen(i)
				e.changed()
			}
		}
		t.pickers = append(t.pickers, picker)
	}
	return t.pickers[i]
}

// chosen returns what a row's chips show.
func (t *team) chosen(i int) task.Options {
	agents := t.editor.draft.Plan.Agents
	options := t.pickers[i].Options()
	if options.Agent == "" {
		return agents[i]
	}
	options.TimeoutSeconds = agents[0].TimeoutSeconds
	return options
}
