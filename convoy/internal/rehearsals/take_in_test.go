package rehearsals_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestAChangeThatTwoTasksMadeStaysWhenTheFirstIsLeftOut(t *testing.T) {
	n := newNight(t)
	n.Commit(n.Repo, Files{"list": "1\n2\n3\n4\n5\n"})
	first := n.finish("Add x", Files{"x": "x\n", "helper": "h\n", "b.txt": enginetest.Deleted, "list": "both\n2\n3\n4\nfirst\n"})
	second := n.finish("Add y", Files{"y": "y\n", "helper": "h\n", "b.txt": enginetest.Deleted, "list": "both\n2\n3\n4\n5\n"})
	turn := n.Turn(second)
	n.Write(turn.Worktree, Files{"y": enginetest.Deleted, "z": "y\n", "helper": "repaired\n"})
	turn.Finish("Renamed it.")
	require.Equal(t, []task.ID{first.ID, second.ID}, n.passed(), "an edit of a shared change is no conflict")

	n.include(first, task.Excluded)
	require.Equal(t, []task.ID{second.ID}, n.passed())
	n.mergeInOrder()
	assert.Equal(t, "a.txt\nhelper\nlist\nlog.md\nz", n.Git(n.Repo, "ls-files"))
	assert.Equal(t, "both\n2\n3\n4\n5\n", n.Read(n.Repo, "list"))
	assert.Equal(t, "repaired\n", n.Read(n.Repo, "helper"))
}

func TestARepairNeedsNoSigningKey(t *testing.T) {
	n := newNight(t)
	first := n.finish("Add apples", Files{"log.md": "# Log\n- apples\n"})
	second := n.Start("Add pears", enginetest.OnAutopilot)
	turn := n.Turn(second)
	n.Commit(turn.Worktree, Files{"log.md": "# Log\n- pears\n", "pears": "p\n"})
	n.Git(n.Repo, "config", "commit.gpgSign", "true")
	n.Git(n.Repo, "config", "gpg.program", "no-such-program")
	turn.Finish("Done.")

	n.resolve(n.Turn(second))
	assert.Equal(t, []task.ID{first.ID, second.ID}, n.passed())
	assert.Equal(t, task.Stat{Files: 2, Added: 2}, n.Show(second).Stat)
}
