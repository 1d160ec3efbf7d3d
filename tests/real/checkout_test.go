//go:build real

package real_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
	"drover/tests/model"
)

func TestWhatPiDoesToTheCheckoutCanBePutBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, pi)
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
