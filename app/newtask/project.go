package newtask

import (
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/projectpage"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

const checkDraft = "new-task-check"

// projectPart is what the form shows of the chosen project's settings.
type projectPart struct {
	questions *projectpage.Questions
	summary   *kit.Label
	line      *fyne.Container
	check     *kit.Field
	// defaulted is the project and its default agent, once that has been chosen.
	defaulted string
}

func (f *Form) makeProjectPart() {
	s := f.session
	p := &f.settings
	p.questions = projectpage.NewQuestions(s, f.host)
	p.summary = kit.NewLabel("", kit.Secondary)
	p.check = kit.NewField("A command that must pass, such as make test")
	p.line = fact(theme.IconTasks, p.summary, kit.NewButton("Project settings", kit.Link, func() { s.ShowProjectSettings(task.ProjectID(f.project.Value())) }))
	p.line.Hide()
	p.check.Text = s.Draft(checkDraft)
	p.check.OnChanged = func(text string) {
		s.SetDraft(checkDraft, text)
		f.describeChecks()
	}
	f.more.rows.Add(kit.Row(12, kit.Width(112, kit.NewLabel("Extra check", kit.Body)), kit.Grow(p.check)))
	p.questions.OnLoaded = f.projectLoaded
}

func (f *Form) projectLoaded(project api.ProjectDetail) {
	p := &f.settings
	settings := project.Effective
	if key := string(project.ID) + " " + string(settings.Agent); key != p.defaulted {
		p.defaulted = key
		if settings.Agent != "" {
			f.session.Remember(func(state *session.State) { state.Agent = settings.Agent })
		}
	}
	f.more.base.Placeholder = "Current branch"
	if settings.Base != "" {
		f.more.base.Placeholder = "Project's default"
	}
	f.more.base.SetOptions(nil)
	f.more.resolve()
	f.update()
}

// describeChecks says, even while More is folded, what will judge the work.
func (f *Form) describeChecks() {
	p := &f.settings
	project := p.questions.Project()
	checks := task.ProjectSettings{Checks: append(f.folderChecks(project), p.extraChecks()...)}.Over(project.Effective).Checks
	text := "No check will test the work."
	if len(checks) > 0 {
		text = "Checked by “" + strings.Join(checks, "” and “") + "”"
	}
	if len(checks) == 0 && len(project.Folders) > 0 {
		text = "Checked only by the folders that it changes."
	}
	if f.linked.projects != nil {
		text = strings.Join(append([]string{"Each project runs its own checks"}, p.extraChecks()...), " and ") + "."
	}
	p.summary.SetText(text)
	p.line.Hidden = project.Path == ""
}

func (p *projectPart) extraChecks() []string {
	if check := strings.TrimSpace(p.check.Text); check != "" {
		return []string{check}
	}
	return nil
}
