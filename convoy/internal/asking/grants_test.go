package asking_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestWhatATaskMayRunUnasked(t *testing.T) {
	run := func(command string) task.Request {
		return task.Request{Operation: task.OpRun, Permission: "Bash", Target: command, Shell: task.ShellPOSIX}
	}
	f := enginetest.New(t)
	f.Project(task.ProjectSettings{Setup: "true set-up", Checks: []string{"true check"}})
	turn := f.Turn(f.Start("Go", enginetest.InMode(task.ModeEdit), enginetest.Checked("true own")))
	turn.Write(".drover.toml", `checks = ["true planted"]`)
	editing := turn.Task
	require.NoError(t, f.Asking.GrantToProjects(editing, run("go test ./a"), "go test"))
	require.NoError(t, f.Asking.GrantToProjects(editing, run("./build")))
	for command, by := range map[string]task.Decider{
		"true set-up": task.ByProject, "true check": task.ByProject, "true own": task.ByProject, "true planted": "", "go test ./b": task.ByGrant, "./build": task.ByGrant,
	} {
		assert.Equal(t, by, f.Asking.AllowedBy(editing, run(command)), command)
	}

	planning := editing
	planning.Planning = true
	reading := editing
	reading.Attempts = []task.Attempt{{Options: task.Options{Mode: task.ModeHybrid}}}
	for _, readOnly := range []task.Task{planning, reading} {
		assert.Empty(t, f.Asking.AllowedBy(readOnly, run("true check")))
		assert.Empty(t, f.Asking.AllowedBy(readOnly, run("go test")))
	}

	linked := editing
	linked.Workspaces = []task.Workspace{editing.Workspaces[0], editing.Workspaces[0]}
	linked.Workspaces[1].Project = "other"
	assert.Empty(t, f.Asking.AllowedBy(linked, run("go test")), "only one of its projects allows it")

	editing.Workspaces[0].Folder = "web"
	assert.Empty(t, f.Asking.AllowedBy(editing, run("./build")), "that is another program there")
	assert.Equal(t, task.ByGrant, f.Asking.AllowedBy(editing, run("go test")))
}
