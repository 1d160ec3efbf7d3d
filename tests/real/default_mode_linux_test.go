//go:build real

package real_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
	"drover/tests/model"
)

// The test keeps its user. If that is root, Claude Code must be told that it is in a sandbox.
func TestClaudeNeedsNoFlagAndNoLeaveEvenAsRoot(t *testing.T) {
	r := newRig(t, claude)
	t.Logf("user id %d", os.Geteuid())
	r.Must("modes", "default", "auto")
	outside := filepath.Join(r.Home, "outside")
	r.model.Play(r.run("echo fixed >a.txt; echo x >"+outside+"; git commit -qam Fix"), model.Say("Fixed."))
	ended := r.Task("run", "--agent", "claude", "--repo", r.repo, "--check", "grep -q fixed a.txt", "Fix it.")
	r.require(ended, task.Ready, "")
	assert.Equal(t, task.ModeFull, ended.Mode)
	assert.Equal(t, task.StandingPassed, ended.Checks)
	assert.Equal(t, "Fix", r.Git(r.repo, "log", "-1", "--format=%s", ended.Branch))
	assert.NoFileExists(t, outside)
}
