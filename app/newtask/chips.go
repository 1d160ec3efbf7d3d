package newtask

import (
	"drover/app/agentpicker"
	"drover/app/kit"
	"drover/app/theme"
	"drover/convoy/task"
)

// addOption is the project chip's last line. No project has an id with a space.
const addOption = "add a project"

func (f *Form) makePickers() {
	s := f.session
	f.project = kit.NewPicker("No project", func(id string) {
		if project, ok := s.Project(task.ProjectID(id)); ok {
			f.Use(project, "")
			return
		}
		f.update()
		f.addProject()
	})
	f.project.Icon = theme.IconFolder
	f.project.Search = "Find a project"
	f.project.Tip = "Project"
	f.picker = agentpicker.New(s)
	f.picker.OnChanged = func() {
		f.problem.Say("")
		f.update()
	}
}

// update brings every chip in line with the session.
func (f *Form) update() {
	project := f.showProjects()
	f.picker.Use(agentpicker.Likeliest(f.session, project))
	options := f.picker.Options()
	f.more.show(project.ID, options.Agent)
	f.showFolderOf(project.ID)
	f.settings.questions.Ask(project.ID)
	f.showLinked(project)
	f.describeChecks()
	f.describeAutopilot()

	f.picker.SetProjectMode(f.settings.questions.Project().Settings.Mode)
	f.modeNote.Say(f.picker.DescribeMode())
	if f.session.Agent(options.Agent).Scripted {
		f.modeNote.Say("The practice agent is scripted: it calls no model, and makes set changes to the sample project whatever you ask.")
	}
	f.allow()
	f.Refresh()
}

func (f *Form) showProjects() task.Project {
	s := f.session
	var options []kit.Option
	for _, project := range s.Projects() {
		options = append(options, kit.Option{Value: string(project.ID), Label: project.Name, Detail: f.host.Short(project.Path)})
	}
	chosen, ok := s.Project(s.State().Project)
	if !ok && len(options) > 0 {
		chosen = s.Projects()[0]
	}
	f.project.SetOptions(append(options, kit.Option{Value: addOption, Label: "Add a project…"}))
	f.project.SetValue(string(chosen.ID))
	return chosen
}
