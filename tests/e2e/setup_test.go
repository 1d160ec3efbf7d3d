// Package e2e_test drives the drover command and its engine, with real Git and
// a fake CLI.
package e2e_test

import (
	"testing"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// desk is a world with one repository and one fake CLI.
type desk struct {
	*harness.World
	agent task.AgentID
	cli   *fakecli.CLI
	repo  string
}

func newDesk(t *testing.T, agent task.AgentID) desk {
	t.Parallel()
	w := harness.New(t)
	return desk{World: w, agent: agent, cli: fakecli.Install(w, agent), repo: w.Repo("project")}
}

// begin starts a task, and returns its id and its running turn.
func (d desk) begin(flags ...string) (string, *fakecli.Turn) {
	d.T.Helper()
	id := d.Start(d.agent, d.repo, "Change a.txt", flags...).ID
	return string(id), d.cli.Turn()
}

func (d desk) proceed(id string, flags ...string) *fakecli.Turn {
	d.T.Helper()
	d.Must(append([]string{"continue", "--detach", id, "Go on"}, flags...)...)
	return d.cli.Turn()
}

// settled waits for a task, and requires its verdict.
func (d desk) settled(id string, state task.State, reason task.Reason) api.Task {
	d.T.Helper()
	return d.Settled(task.ID(id), state, reason)
}

// ready returns a ready task that has written one file.
func (d desk) ready(name, content string, flags ...string) api.Task {
	d.T.Helper()
	id, turn := d.begin(flags...)
	turn.Write(name, content)
	turn.Finish("Done.")
	return d.settled(id, task.Ready, "")
}

func (d desk) detail(id string) api.TaskDetail {
	d.T.Helper()
	return harness.Decode[api.TaskDetail](d.World, d.Drover("show", "--json", id))
}

// checkpointed returns a file as the last attempt's checkpoint holds it.
func (d desk) checkpointed(id, name string) string {
	d.T.Helper()
	detail := d.detail(id)
	return d.Git(d.repo, "show", detail.History[detail.Attempts-1].Checkpoints[0]+":"+name)
}
