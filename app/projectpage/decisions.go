package projectpage

import (
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/convoy/api"
	"drover/convoy/task"
)

// decisions lists the repository's commands that have an answer, so that it can be changed.
type decisions struct {
	*fyne.Container
	groups [2]struct {
		*fyne.Container
		list     *commandList
		commands []task.Command
	}
}

func newDecisions(decide func([]task.Command, bool)) *decisions {
	d := &decisions{}
	for i, words := range [][2]string{{"Approved", "Withdraw approval"}, {"Declined", "Approve after all"}} {
		group := &d.groups[i]
		group.list = newCommandList()
		reverse := kit.NewButton(words[1], kit.Plain, func() { decide(group.commands, i == 1) })
		group.Container = kit.Column(4, kit.Row(8, kit.Grow(kit.NewLabel(words[0], kit.Strong)), reverse), group.list)
	}
	d.Container = kit.Section("The repository's commands", d.groups[0].Container, d.groups[1].Container)
	return d
}

func (d *decisions) show(project api.ProjectDetail) {
	approved := project.Shared.Keeping(project.Effective.Commands()).Commands()
	approved = slices.DeleteFunc(approved, func(c task.Command) bool { return slices.Contains(project.Settings.Commands(), c) })
	for _, own := range project.Folders {
		approved = append(approved, own.Commands...)
	}
	approved = append(approved, project.AgentSettings...)
	for i, commands := range [][]task.Command{approved, project.Declined} {
		group := &d.groups[i]
		group.commands = commands
		group.Hidden = len(commands) == 0
		group.list.show(commands)
	}
	d.Hidden = len(approved)+len(project.Declined) == 0
}
