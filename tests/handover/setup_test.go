// Package handover_test covers attachments, the user's own programs, hand-overs
// and second opinions, through the drover command with real Git and fake CLIs.
package handover_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// desk is a world with one repository and two fake CLIs.
type desk struct {
	*harness.World
	claude, agy *fakecli.CLI
	repo        string
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	w := harness.New(t)
	return desk{World: w, claude: fakecli.Install(w, "claude"), agy: fakecli.Install(w, "agy"), repo: w.Repo("project")}
}

// ready returns a task of Claude's that has given a.txt three lines.
func (d desk) ready(flags ...string) (id string, t api.Task) {
	d.T.Helper()
	t = d.Start("claude", d.repo, "Change a.txt", flags...)
	turn := d.claude.Turn()
	turn.Write("a.txt", "one\ntwo\nthree\n")
	turn.Finish("I changed a.txt.")
	t = d.Wait(t.ID)
	require.Equal(d.T, task.Ready, t.State, t.Detail)
	return string(t.ID), t
}

func (d desk) file(name, content string) string {
	path := filepath.Join(d.Dir, "files", name)
	d.Write(path, content)
	return path
}

func (d desk) detail(id string) api.TaskDetail {
	d.T.Helper()
	return harness.Decode[api.TaskDetail](d.World, d.Drover("show", "--json", id))
}

func (d desk) turnsByAgent() map[task.AgentID]int {
	d.T.Helper()
	report, err := d.Client().Usage(d.Ctx, api.UsageQuery{})
	require.NoError(d.T, err)
	turns := map[task.AgentID]int{}
	for _, row := range report.Rows {
		turns[row.Agent] += row.Attempts
	}
	return turns
}
