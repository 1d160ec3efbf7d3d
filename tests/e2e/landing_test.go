package e2e_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWaitSeesAHandEditAndARefusedMergeNamesItsFlags(t *testing.T) {
	d := newDesk(t, "claude")
	d.Git(d.repo, "switch", "--detach")
	done := d.ready("a.txt", "task\n")
	id := string(done.ID)
	d.Refuses("--into", "merge", id)

	d.Write(filepath.Join(done.Worktree, "a.txt"), "by hand\n")
	assert.True(t, d.Task("wait", id).Edited)
	d.Refuses("--unproven", "merge", "--into", "main", id)
	d.Must("merge", "--into", "main", "--unproven", id)
	assert.Equal(t, "by hand", d.Git(d.repo, "show", "main:a.txt"))
}
