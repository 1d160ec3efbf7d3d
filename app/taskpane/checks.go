package taskpane

import (
	"drover/app/kit"
	"drover/app/textview"
	"drover/convoy/api"
	"drover/convoy/task"
)

const runChecksLabel = "Run checks again"

// projectStep is the next step where the project's checks or settings decide it.
func (p *Pane) projectStep() step {
	switch t := p.task; {
	case !t.State.Settled() || t.InTerminal || t.MergeQueue.Pending():
	case t.Action == task.ActionFixChecks && t.Checks == task.StandingFailed:
		return step{label: "Send failures to the agent", do: p.fixChecks}
	case t.Action == task.ActionFixChecks, t.Action == task.ActionRunChecks, t.State == task.Ready && t.Checks.Unproven() && p.stat().Files > 0:
		return step{label: runChecksLabel, do: p.runChecks}
	case t.Action == task.ActionOpenProject:
		return step{label: "Open project settings", do: p.openProject}
	}
	return step{}
}

// projectItems offers the project's commands in the task's menu.
func (p *Pane) projectItems(add func(offered bool, label string, action func())) {
	t := p.task
	add(t.State.Settled() && hasChecks(t.Task), runChecksLabel, p.runChecks)
	add(t.Port == 0 && p.hasWorktree() && len(p.commands.configured(task.ForRun)) > 0, "Start the run command", func() {
		p.controlService((*api.Client).StartService)
		p.SelectTab(p.tabOf(p.run.view))
	})
	add(t.Port != 0, "Stop the run command", func() { p.controlService((*api.Client).StopService) })
	_, known := p.session.Project(t.Project)
	add(known, "Open project settings", p.openProject)
}

// describeCommands adds the checks and the set-up to the banner.
func (p *Pane) describeCommands(m *message) {
	t := p.task
	show := func(view *textview.View) step {
		if at := p.tabOf(view); p.tabs.Selected() != at {
			return step{label: "Show output", do: func() { p.SelectTab(at) }}
		}
		return step{}
	}
	switch setUp := len(t.History) > 0 && t.History[len(t.History)-1].Setup != nil; {
	case t.InTerminal:
	case t.State == task.Preparing && t.Command == task.ForSetup, t.Reason == task.SetupFailed && setUp:
		m.offer = show(p.run.view)
	case t.State == task.Checking && t.Command == task.ForCheck, t.Reason == task.CheckFailed:
		m.offer = show(p.evidence.view)
	case t.State != task.Ready:
	case t.Proven() && t.Edited:
		m.proofs = []string{"Checks passed"}
	case t.Checks.Unproven():
		m.mark = kit.MarkCaution
		m.lines = append(m.lines, line{text: "The checks have not passed on the files as they are now.", warning: true})
	}
	if t.State == task.Ready && t.Unchanged && p.stat().Files > 0 {
		m.say("The last turn changed no file.")
	}
}

func (p *Pane) openProject() { p.session.ShowProjectSettings(p.blockedProject()) }

func (p *Pane) runChecks() {
	p.request(p.task.ID, (*api.Client).RunChecks, "Starting…", "Not checked")
}

func (p *Pane) fixChecks() {
	p.request(p.task.ID, (*api.Client).FixChecks, "Sending…", "Not sent")
}
