package projectpage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/queueform"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// field is one setting. Its value passes as text, in which form an edit is remembered until it is saved.
type field struct {
	name, remark string
	get          func(task.ProjectSettings) string
	set          func(*task.ProjectSettings, string)
	// namesCopies marks the setting whose note lists the files that it matches.
	namesCopies bool

	text    func() string
	setText func(string)
	note    *kit.Paragraph
}

func (p *Page) row(f *field, control fyne.CanvasObject) fyne.CanvasObject {
	f.note = kit.NewParagraph(f.remark, kit.Secondary)
	p.fields = append(p.fields, f)
	if picker, ok := control.(*kit.Picker); ok {
		return kit.Setting(f.name, kit.Width(180, picker), f.note)
	}
	return kit.Labelled(f.name, kit.NameWidth, kit.Column(4, control, f.note))
}

func (p *Page) box(name, example, remark string, rows int, at func(*task.ProjectSettings) *string) fyne.CanvasObject {
	return p.textRow(&field{
		name: name, remark: remark,
		get: func(s task.ProjectSettings) string { return *at(&s) },
		set: func(s *task.ProjectSettings, text string) { *at(s) = text },
	}, example, rows)
}

// listField returns a setting that has one item a line.
func listField(name, remark string, at func(*task.ProjectSettings) *[]string) *field {
	return &field{
		name: name, remark: remark,
		get: func(s task.ProjectSettings) string { return strings.Join(*at(&s), "\n") },
		set: func(s *task.ProjectSettings, text string) { *at(s) = strings.Split(text, "\n") },
	}
}

func (p *Page) list(name, example, remark string, at func(*task.ProjectSettings) *[]string) fyne.CanvasObject {
	return p.textRow(listField(name, remark, at), example, 2)
}

func (p *Page) textRow(f *field, example string, rows int) fyne.CanvasObject {
	edited := func(text string) { p.edit(f, text) }
	if rows == 1 {
		line := kit.NewField(example)
		line.OnChanged = edited
		line.OnSubmitted = func(string) { p.Save() }
		f.text = func() string { return line.Text }
		f.setText = line.SetText
		return p.row(f, line)
	}
	box := kit.NewPrompt(example, rows, nil)
	box.OnChanged = edited
	box.OnSend = p.Save
	f.text = box.Text
	f.setText = box.SetText
	return p.row(f, box)
}

func (p *Page) choice(f *field, picker *kit.Picker, options ...kit.Option) fyne.CanvasObject {
	picker.Options = options
	picker.Width = 240
	picker.OnPicked = func(value string) { p.edit(f, value) }
	f.text = picker.Value
	f.setText = picker.SetValue
	return p.row(f, picker)
}

// number is the text of a number whose zero means the default.
func number[N int | float64](n N) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func (p *Page) worktreeRows() []fyne.CanvasObject {
	copies := listField("Files to copy", "Ignored files of your checkout, one .gitignore pattern a line. A .worktreeinclude file counts too.",
		func(s *task.ProjectSettings) *[]string { return &s.Copy })
	copies.namesCopies = true
	return []fyne.CanvasObject{
		p.textRow(copies, "Such as .env", 2),
		p.box("Set-up", "Such as npm ci", "Runs in each new worktree, and must pass before the agent starts.", 2,
			func(s *task.ProjectSettings) *string { return &s.Setup }),
		p.box("Run", "Such as npm run dev -- --port $PORT", "Started from a task's Run tab. Each task gets a free port in PORT.", 1,
			func(s *task.ProjectSettings) *string { return &s.Run }),
		p.box("Teardown", "Such as docker compose down", "Runs before a worktree is removed.", 1,
			func(s *task.ProjectSettings) *string { return &s.Teardown }),
		p.choice(&field{
			name: "Submodules",
			get: func(s task.ProjectSettings) string {
				if s.Submodules == nil {
					return ""
				}
				return strconv.FormatBool(*s.Submodules)
			},
			set: func(s *task.ProjectSettings, value string) {
				s.Submodules = nil
				if value != "" {
					s.Submodules = new(value == "true")
				}
			},
		}, kit.NewPicker("", nil),
			kit.Option{Label: "Default (filled)"}, kit.Option{Value: "true", Label: "Always fill them"}, kit.Option{Value: "false", Label: "Leave them empty"}),
	}
}

func (p *Page) sandboxRows() []fyne.CanvasObject {
	return []fyne.CanvasObject{
		p.list("Caches", "Such as ~/.mytool", "Folders that a sandboxed task or check may write, one a line. The usual build tools need none. Your own builds use what it leaves there.",
			func(s *task.ProjectSettings) *[]string { return &s.Caches }),
		p.list("Readable files", "Such as ~/datasets", "What it may read besides its worktree, the system and your tools, one a line.",
			func(s *task.ProjectSettings) *[]string { return &s.Reads }),
		p.list("Hosts", "Such as api.example.com", "What it may reach besides the agent's provider and the package registries, one a line. A service on this computer needs its port: localhost:5432.",
			func(s *task.ProjectSettings) *[]string { return &s.Hosts }),
		p.choice(&field{
			name:   "Checks run",
			remark: "So do set-up, the run command and commit hooks. They run the agent's code, so let them out only if they need Docker or the like.",
			get: func(s task.ProjectSettings) string {
				if s.Unconfined {
					return "unconfined"
				}
				return ""
			},
			set: func(s *task.ProjectSettings, value string) { s.Unconfined = value != "" },
		}, kit.NewPicker("", nil), kit.Option{Label: "In the sandbox"}, kit.Option{Value: "unconfined", Label: "With my own rights"}),
	}
}

func (p *Page) checkRows() []fyne.CanvasObject {
	retries := []kit.Option{{Label: "Tell me"}, {Value: "1", Label: "Send back once"}}
	for n := 2; n <= task.MaxCheckRetries; n++ {
		retries = append(retries, kit.Option{Value: number(n), Label: fmt.Sprintf("Send back %d times", n)})
	}
	limits := []kit.Option{{Label: "Default (30 minutes)"}}
	for _, minutes := range []int{1, 5, 10, 30, 60, 120, 240} {
		limits = append(limits, kit.Option{Value: number(minutes * 60), Label: task.Count(minutes, "minute")})
	}
	return []fyne.CanvasObject{
		p.list("Commands", "Such as make test", "One a line. Drover runs them after each valid turn, and a task is ready only if all pass.",
			func(s *task.ProjectSettings) *[]string { return &s.Checks }),
		p.choice(&field{
			name: "On a failure", remark: "Each time back is a turn, and uses tokens.",
			get: func(s task.ProjectSettings) string { return number(s.CheckRetries) },
			set: func(s *task.ProjectSettings, value string) { s.CheckRetries, _ = strconv.Atoi(value) },
		}, kit.NewPicker("", nil), retries...),
		p.choice(&field{
			name: "Time limit", remark: "For each check, the set-up and the teardown.",
			get: func(s task.ProjectSettings) string { return number(s.TimeoutSeconds) },
			set: func(s *task.ProjectSettings, value string) { s.TimeoutSeconds, _ = strconv.ParseFloat(value, 64) },
		}, kit.NewPicker("", nil), limits...),
		p.list("Browser hosts", "Such as cdn.example.com", "One a line. The agent's browser, which gathers evidence, reaches only these and this machine.",
			func(s *task.ProjectSettings) *[]string { return &s.BrowserHosts }),
	}
}

func (p *Page) taskRows() []fyne.CanvasObject {
	base := kit.NewPicker("Current branch", nil)
	agent := kit.NewPicker("The last one used", nil)
	var searching session.Latest
	base.Search = "Branch, tag or commit"
	base.Typed = true
	base.OnSearch = func(text string) {
		id := p.id
		session.Call(p.session, &searching, func(ctx context.Context, c *api.Client) ([]string, error) {
			return c.Branches(ctx, id, text)
		}, func(branches []string, _ error) {
			options := []kit.Option{{Label: base.Placeholder}}
			for _, branch := range branches {
				options = append(options, kit.Option{Value: branch, Label: branch})
			}
			base.SetOptions(options)
		})
	}
	p.session.OnAgents(func() {
		options := []kit.Option{{Label: agent.Placeholder}}
		for _, a := range p.session.Agents() {
			options = append(options, kit.Option{Value: string(a.ID), Label: p.session.AgentName(a.ID), Detail: p.session.AgentCaution(a.ID)})
		}
		agent.SetOptions(options)
	})
	return []fyne.CanvasObject{
		p.choice(&field{
			name: "Start from",
			get:  func(s task.ProjectSettings) string { return s.Base },
			set:  func(s *task.ProjectSettings, value string) { s.Base = value },
		}, base),
		p.choice(&field{
			name: "Agent",
			get:  func(s task.ProjectSettings) string { return string(s.Agent) },
			set:  func(s *task.ProjectSettings, value string) { s.Agent = task.AgentID(value) },
		}, agent),
		p.modeRow(),
		p.choice(&field{
			name: "Autopilot", remark: queueform.AutopilotPurpose,
			get: func(s task.ProjectSettings) string {
				if s.Autopilot {
					return "on"
				}
				return ""
			},
			set: func(s *task.ProjectSettings, value string) { s.Autopilot = value != "" },
		}, kit.NewPicker("", nil), kit.Option{Label: "Only when I ask"}, kit.Option{Value: "on", Label: "On for new tasks"}),
		p.box("Branch prefix", task.DefaultBranchPrefix, "A task's branch is the prefix, its id and its title.", 1,
			func(s *task.ProjectSettings) *string { return &s.BranchPrefix }),
	}
}

func (p *Page) modeRow() fyne.CanvasObject {
	picker := kit.NewPicker("", nil)
	row := p.choice(&field{
		name: "Mode", remark: "What the agent may do without asking, unless you choose otherwise for a task.",
		get: func(s task.ProjectSettings) string { return string(s.Mode) },
		set: func(s *task.ProjectSettings, value string) { s.Mode = task.Mode(value) },
	}, picker, kit.DefaultModeOptions(kit.Option{Label: "As in Settings"})...)
	picker.Width = 640
	return row
}

// describe adds to a field's remark what the repository itself contributes.
func (f *field) describe(project api.ProjectDetail) {
	own := strings.Split(f.get(project.Settings), "\n")
	added := slices.DeleteFunc(strings.Split(f.get(project.Effective), "\n"), func(line string) bool { return line == "" || slices.Contains(own, line) })
	lines := []string{f.remark}
	if len(added) > 0 {
		lines = append(lines, "From .drover.toml: "+strings.Join(added, " · "))
	}
	if f.namesCopies && !project.Missing && project.CopyCount+len(project.Effective.Copy) > 0 {
		named := project.Copies[:min(len(project.Copies), 5)]
		copies := cmp.Or(strings.Join(named, ", "), "no ignored file")
		if more := project.CopyCount - len(named); more > 0 {
			copies += fmt.Sprintf(" and %d more", more)
		}
		lines = append(lines, "Now matches "+copies+".")
	}
	if f.namesCopies && len(project.Unmatched) > 0 {
		lines = append(lines, "No ignored file matches "+task.OneLine(strings.Join(project.Unmatched, ", "), 200)+".")
	}
	f.note.Text = strings.TrimSpace(strings.Join(lines, "\n"))
}
