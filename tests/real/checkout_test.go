//go:build real

package real_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/model"
)

func TestWhatPiDoesToTheCheckoutCanBePutBack(t *testing.T) {
	r := newRig(t, piOne)
	r.Write(filepath.Join(r.repo, "b.txt"), "stashed\n")
	r.Git(r.repo, "stash")
	r.Write(filepath.Join(r.repo, "a.txt"), "mine\n")

	reader := r.turn(task.ModeDefault, "Look.", r.run("cd "+r.repo+" && git diff && git stash list"), model.Say("Seen."))
	r.require(reader, task.Ready, "")

	harmed := r.turn(task.ModeDefault, "Fix it.", r.run("git stash; git stash pop"), r.write(filepath.Join(r.repo, "a.txt"), "theirs\n"), model.Say("Done."))
	r.require(harmed, task.NeedsAttention, task.CheckoutChanged)
	assert.Equal(t, "theirs\n", r.Read(r.repo, "a.txt"))
	assert.Empty(t, r.Git(r.repo, "stash", "list"))

	r.require(r.Task("put-back", string(harmed.ID)), task.Ready, "")
	assert.Equal(t, "mine\n", r.Read(r.repo, "a.txt"))
	assert.Equal(t, "stashed", r.Git(r.repo, "show", "stash:b.txt"))
}

func TestAnAgentStartsInAFolderAndCanEditOutsideIt(t *testing.T) {
	eachNewestCLI(t, func(t *testing.T, r *rig) {
		r.Write(filepath.Join(r.repo, "apps/web/page"), "page\n")
		r.Git(r.repo, "add", ".")
		r.Git(r.repo, "commit", "-m", "Grow")
		mode := task.ModeEdit
		if r.agent == pi.agent {
			mode = task.ModeDefault
		}
		started := r.start(mode, "Write it.", func(t api.Task) []model.Step {
			return []model.Step{r.write(filepath.Join(t.Worktree, "outside.txt"), "new\n"), model.Say("Done.")}
		}, "--folder", "apps/web")
		r.require(r.Wait(started.ID), task.Ready, "")
		assert.Equal(t, "new\n", r.Read(started.Worktree, "outside.txt"))
		assert.True(t, r.model.Requests()[0].Mentions(filepath.Join(started.Worktree, "apps/web")), "the CLI tells its model where it is")
		r.require(r.resume(started.ID, "Go on.", model.Say("Done again.")), task.Ready, "")
	})
}
