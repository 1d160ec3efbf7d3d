package digests_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

func TestAnUndoIsNeverReportedWhileTheBranchHasTheWork(t *testing.T) {
	f := newFixture(t)
	before := f.Git(f.Repo, "rev-parse", "main")
	ref := f.rehearsed("one.txt")
	f.digest()
	f.mergeAll(api.LandAll{})
	merged := f.Git(f.Repo, "rev-parse", "main")

	f.Git(f.Repo, "commit", "--amend", "-m", "Reworded")
	assert.Contains(t, f.Refusal(f.Digests.UndoMergeAll(f.Ctx)).Message, "main has moved on")
	assert.Contains(t, f.Refusal(f.Land.Unmerge(f.Ctx, ref)).Message, "main has moved on")
	assert.Equal(t, task.Merged, f.Show(ref).State)

	f.Git(f.Repo, "reset", "--hard", merged)
	f.Git(f.Repo, "branch", "-m", "main", "trunk")
	_, err := f.Digests.UndoMergeAll(f.Ctx)
	require.NoError(t, err)
	assert.Equal(t, before, f.Git(f.Repo, "rev-parse", "trunk"))
}
