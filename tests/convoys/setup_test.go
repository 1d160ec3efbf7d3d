// Package convoys_test drives convoys and races through the drover command,
// with real Git and a fake CLI.
package convoys_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// yard is a world with some repositories under code, and a fake Claude Code.
type yard struct {
	*harness.World
	cli   *fakecli.CLI
	repos []string
}

func newYard(t *testing.T, names ...string) yard {
	t.Parallel()
	w := harness.New(t)
	y := yard{World: w, cli: fakecli.Install(w, "claude")}
	for _, name := range names {
		y.repos = append(y.repos, w.Repo("code/"+name))
	}
	return y
}

// start starts a convoy over every repository, one task at a time unless flags give a limit.
func (y yard) start(prompt string, flags ...string) (convoy string, tasks []api.Task) {
	y.T.Helper()
	args := append([]string{"run", "--agent", "claude", "--under", "code", "--detach", "--json", prompt}, flags...)
	if !slices.Contains(flags, "--limit") {
		args = append(args, "--limit", "1")
	}
	tasks = harness.Decode[[]api.Task](y.World, y.Drover(args...))
	return string(tasks[0].Convoy), tasks
}

// write ends the next turn well, with a.txt changed.
func (y yard) write(content string) *fakecli.Turn {
	turn := y.cli.Turn()
	turn.Write("a.txt", content)
	turn.Finish("Done.")
	return turn
}

func (y yard) wait(convoy string) []task.State {
	y.T.Helper()
	return statesOf(harness.Decode[[]api.Task](y.World, y.Drover("convoy", "wait", "--json", convoy)))
}

func (y yard) show(convoy string) api.ConvoyDetail {
	y.T.Helper()
	return harness.Decode[api.ConvoyDetail](y.World, y.Drover("convoy", "show", "--json", convoy))
}

// step takes a step, and requires its exit status.
func (y yard) step(code int, args ...string) []api.Outcome {
	y.T.Helper()
	result := y.Drover(append([]string{"convoy", args[0], "--json"}, args[1:]...)...)
	require.Equal(y.T, code, result.Code, result.Stdout+result.Stderr)
	return harness.Decode[[]api.Outcome](y.World, result)
}

func statesOf(tasks []api.Task) (states []task.State) {
	for _, t := range tasks {
		states = append(states, t.State)
	}
	return states
}
