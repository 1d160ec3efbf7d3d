package convoys_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func TestRunWaitsForAllAndTheWorstVerdictCounts(t *testing.T) {
	y := newYard(t, "api", "{{base}}")
	const braces = " {{ project }} {{.Name}} ${HOME} {project} {{other}} {{"
	ran := make(chan harness.Result)
	go func() {
		ran <- y.Drover("run", "--json", "--agent", "claude", "--limit", "1", "--repo", "code/api", "--repo", "code/{{base}}", "--repo", "code/api/.",
			"Fix {{project}} on {{base}} as {{agent}}"+braces)
	}()
	first := y.cli.Turn()
	assert.Equal(t, "Fix api on main as claude"+braces, first.Prompt)
	first.Exit(1)
	assert.Equal(t, "Fix {{base}} on main as claude"+braces, y.write("fixed\n").Prompt)
	result := <-ran
	assert.Equal(t, 3, result.Code)
	tasks := harness.Decode[[]api.Task](y.World, result)
	require.Equal(t, []task.State{task.NeedsAttention, task.Ready}, statesOf(tasks))

	convoy := string(tasks[0].Convoy)
	require.Len(t, y.step(0, "retry", convoy), 1)
	assert.Equal(t, first.Dir, y.write("fixed\n").Dir)
	y.Must("convoy", "wait", convoy)

	// The second follow-up finds one task running and one queued.
	y.step(0, "continue", convoy, "Test {{project}}")
	running := y.cli.Turn()
	y.step(0, "continue", convoy, "- and tidy up")
	running.Finish("Done.")
	sent := []string{running.Prompt, y.write("1\n").Prompt, y.write("2\n").Prompt, y.write("3\n").Prompt}
	assert.ElementsMatch(t, []string{"Test api", "Test {{base}}", "- and tidy up", "- and tidy up"}, sent)
}

func TestBadInputCreatesNothing(t *testing.T) {
	y := newYard(t, "api", "web")
	for cause, flags := range map[string][]string{
		"wbe":                     {"--repo", "code/wbe"},
		"is not a Git repository": {"--repo", "code"},
		"path is empty":           {"--repo", ""},
		"nobody":                  {"--agent", "nobody"},
		"There is no group":       {"--group", "all"},
		"no Git repository under": {"--under", "bin"},
		"from 1 to 64":            {"--repo", "code/web", "--limit", "-1"},
		"are for a convoy":        {"--canary"},
		"can start":               {"--repo", "code/web", "--base", "mian"},
	} {
		y.Refuses(cause, append([]string{"run", "--agent", "claude", "--repo", "code/api", "--detach", "Fix it"}, flags...)...)
	}
	y.Refuses("wbe", "group", "save", "all", "code/api", "code/wbe")
	for _, list := range [][]string{{"list"}, {"convoy", "list"}, {"project", "list"}, {"group", "list"}} {
		assert.JSONEq(t, "[]", y.Must(append(list, "--json")...), list)
	}
}

func TestTheRunUsesWhatThePreflightShowed(t *testing.T) {
	y := newYard(t, "api", "gone", "team/web")
	y.Git(y.repos[0], "worktree", "add", "../api-linked")
	y.Must("group", "save", "Services", "--under", "code")
	require.NoError(t, os.RemoveAll(y.repos[1]))
	y.Write(filepath.Join(y.repos[0], "notes.txt"), "mine\n")
	shown := y.Drover("run", "--agent", "claude", "--group", "services", "--limit", "1", "--preflight", "--json", "Fix it")
	assert.Equal(t, 3, shown.Code)
	planned := harness.Decode[api.Preflight](y.World, shown).Tasks
	require.Len(t, planned, 3)
	assert.Equal(t, []string{"Uncommitted changes are not included: notes.txt."}, planned[0].Notes)
	assert.NotEmpty(t, planned[1].Problem)
	assert.Equal(t, []string{y.Git(y.repos[2], "rev-parse", "HEAD"), y.cli.Path}, []string{planned[2].Base.Commit, planned[2].Executable})
	assert.JSONEq(t, "[]", y.Must("list", "--json"))

	y.Git(y.repos[2], "commit", "--allow-empty", "-m", "Later")
	y.Git(y.repos[2], "switch", "-c", "other")
	y.Repo("code/gone")
	tasks := harness.Decode[[]api.Task](y.World, y.Pipe(shown.Stdout, "convoy", "start", "--detach", "--json", "-"))
	require.Len(t, tasks, 2)
	first := y.cli.Turn()
	y.Must("agents", "set", "claude", "--path", y.cli.Copy("newer"))
	first.Finish("Done.")
	second := y.write("fixed\n")
	assert.Equal(t, y.cli.Path, second.Program)
	assert.Equal(t, planned[2].Base.Commit, y.Git(second.Dir, "rev-parse", "HEAD"))
	assert.Equal(t, "main", tasks[1].Target)

	waited := y.Drover("convoy", "wait", string(tasks[0].Convoy))
	assert.Equal(t, 3, waited.Code, "a repository was left out")
	assert.Contains(t, waited.Stdout, "2 ready")
	assert.Contains(t, waited.Stdout, "Left out "+y.repos[1])
	assert.Contains(t, y.Pipe(shown.Stdout, "convoy", "start", "-").Stderr, "not what the preflight showed")
}

func TestTheCanaryHoldsTheRestAcrossARestart(t *testing.T) {
	y := newYard(t, "api", "web")
	convoy, tasks := y.start("Fix it", "--canary", "--limit", "0")
	canary := y.cli.Turn()
	y.Refuses("is not ready", "convoy", "release", convoy)
	canary.Finish("Done.")
	assert.Equal(t, []task.State{task.Ready, task.Queued}, y.wait(convoy))
	y.Must("queue", "pause")
	y.Must("quit")
	assert.Equal(t, task.HoldCanary, y.Task("show", string(tasks[1].ID)).Hold, "resuming alone would not start it")
	assert.Regexp(t, `Queued +- +- +- +-`, y.Must("convoy", "show", convoy), "what has not run has no figures")
	y.Must("queue", "resume")

	y.Must("convoy", "release", convoy)
	y.write("fixed\n")
	assert.Equal(t, []task.State{task.Ready, task.Ready}, y.wait(convoy))
}
