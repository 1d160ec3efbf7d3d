package e2e_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestHarmToTheCheckoutIsOfferedBackAfterACrash(t *testing.T) {
	d := newDesk(t, "claude")
	d.Write(filepath.Join(d.repo, "b.txt"), "stashed\n")
	d.Git(d.repo, "stash")
	d.Write(filepath.Join(d.repo, "a.txt"), "mine\n")
	engine := d.Serve()
	id, turn := d.begin("--check", "true")
	d.Crash(engine)
	turn.Bash("git stash; git stash pop")
	turn.Bash("cd " + d.repo + " && git checkout .")
	turn.Finish("Done.")
	d.AwaitNoRunner()
	d.Serve()

	harmed := d.settled(id, task.NeedsAttention, task.CheckoutChanged)
	assert.Contains(t, harmed.Detail, "changed a.txt in your own checkout, and took “WIP on main")
	assert.Contains(t, d.Drover("wait", id).Stdout, "drover put-back "+id)
	assert.Contains(t, d.Drover("merge", id).Stderr, "out of your stash")
	d.Must("checks", "run", "--detach", id)
	d.settled(id, task.NeedsAttention, task.CheckoutChanged)

	assert.Equal(t, task.Ready, d.Task("put-back", id, "--leave").State)
	assert.Equal(t, "a\n", d.Read(d.repo, "a.txt"))
	assert.Contains(t, d.Must("put-back", id), "Put back in your checkout: a.txt.")
	assert.Equal(t, "mine\n", d.Read(d.repo, "a.txt"))
	assert.Equal(t, "stashed", d.Git(d.repo, "show", "stash:b.txt"))
	assert.Contains(t, d.Drover("put-back", id).Stderr, "nothing to put back")

	turn = d.proceed(id)
	turn.Bash("git -C " + d.repo + " diff")
	d.Git(d.repo, "stash", "clear")
	turn.Finish("Done.")
	d.settled(id, task.Ready, "")
	copies, err := filepath.Glob(filepath.Join(d.Data.Private(), "tasks", id, "*.checkout", "*.zip"))
	require.NoError(t, err)
	assert.Empty(t, copies)
}
