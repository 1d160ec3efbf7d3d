package asking_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestOwnCommandsAreRedirectedWhereTheyAreConfinedAndTheCLIIsNot(t *testing.T) {
	f := enginetest.New(t)
	settings := task.ProjectSettings{Setup: "true set-up", Checks: []string{"true check"}}
	f.Project(settings)
	current := f.Turn(f.Start("Go", enginetest.InMode(task.ModeEdit))).Task
	expect := func(mode task.Mode, allowed bool, why string) {
		current.Attempts = []task.Attempt{{Options: task.Options{Mode: mode}}}
		for _, command := range []string{"true set-up", "true check"} {
			r := task.Request{Operation: task.OpRun, Permission: "Bash", Target: command, Shell: task.ShellPOSIX}
			assert.Equal(t, task.Decision{Allow: allowed, By: task.ByProject}, f.Asking.DecisionOn(current, r), why)
		}
	}
	expect(task.ModeEdit, true, "there is no sandbox")

	current.Workspaces[0].Confined = true
	expect(task.ModeEdit, false, "the CLI has the user's rights")
	expect(task.ModeDefault, false, "the CLI has the user's rights")
	expect(task.ModeFull, true, "the CLI is confined")

	settings.Unconfined = true
	f.Project(settings)
	expect(task.ModeEdit, true, "the project opted out")
}
