package worktree

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func (j *job) tryUpdate(from string) (Update, error) {
	j.f.t.Helper()
	u, err := j.f.repo.PlanUpdate(j.f.ctx, j.id, j.Workspace, j.checkpoint().Commit, from)
	if err != nil {
		return u, err
	}
	j.Conflicted = u.Conflicts
	j.NoteTakenIn(strings.Fields(u.TakesIn)...)
	return u, j.f.repo.ApplyUpdate(j.f.ctx, j.Workspace, u)
}

func (j *job) update(from string) Update {
	j.f.t.Helper()
	u, err := j.tryUpdate(from)
	require.NoError(j.f.t, err)
	return u
}

func TestUpdateKeepsUncommittedWorkUncommitted(t *testing.T) {
	f, j := edited(t)
	j.write("new", "x")
	f.delete(f.dir, "b.txt")
	tip := f.commit(f.dir, "a.txt", tenLines+"user\n")
	assert.Equal(t, 1, j.update("").Commits)
	assert.Equal(t, map[string]string{"a.txt": "task" + tenLines + "user\n", "new": "x"}, f.files(j.Worktree))
	assert.Equal(t, tip, f.git(f.dir, "rev-parse", j.Branch))
	assert.Equal(t, " M a.txt\n?? new", j.git("status", "--porcelain"))
	assert.Equal(t, []string{"a.txt", "new"}, j.changed())
}

func TestAConflictIsResolvedByEditingAlone(t *testing.T) {
	t.Parallel()
	for name, commits := range map[string]bool{"uncommitted": false, "committed": true} {
		t.Run(name, func(t *testing.T) {
			f, j := edited(t)
			j.write("b.txt", "edited")
			if commits {
				j.git("commit", "-qam", "Mine")
			}
			f.delete(f.dir, "b.txt")
			f.write(f.dir, "theirs", "x")
			f.commit(f.dir, "a.txt", "user"+tenLines)

			u := j.update("")
			assert.Equal(t, []string{"a.txt", "b.txt"}, u.Conflicts)
			require.Len(t, u.Causes, 2)
			assert.Contains(t, u.Causes[1], "b.txt deleted in main and modified in this task")
			marked := f.read(j.Worktree, "a.txt")
			assert.Contains(t, marked, "this-task\ntask1\n=======\nuser1\n>>>>>>> ")
			assert.Empty(t, j.git("ls-files", "--unmerged"))
			assert.NotContains(t, j.git("log", "--patch", "-m"), "<<<<<<<")

			_, err := j.mergeWith(Landing{Checkpoint: j.checkpoint().Commit, Message: "x", AllowMarkers: true})
			refused(t, err, task.CodeConflict, "markers are still there")
			j.write("a.txt", "task1\n=======\nuser"+tenLines)
			j.mergeRefused(task.CodeMarkers, "a.txt")

			// The worktree is deleted and rebuilt in the middle of it.
			require.NoError(t, j.remove())
			j.ensure()
			j.write("a.txt", "both"+tenLines)
			assert.Equal(t, []string{"a.txt", "b.txt"}, j.changed())
			j.land(task.MergeCommit)
			assert.Equal(t, map[string]string{"a.txt": "both" + tenLines, "b.txt": "edited", "theirs": "x"}, f.files(f.dir))
		})
	}
}

func TestMarkersThatBelongThere(t *testing.T) {
	const example = "<<<<<<< ours\r\na\r\n=======\r\nb\r\n>>>>>>> theirs\r\n"
	f := newFixture(t)
	f.write(f.dir, "moved.md", example+strings.Repeat("moved\n", 20))
	f.commit(f.dir, "guide.md", example)
	j := f.start("t1")
	j.git("mv", "moved.md", "there.md")
	j.write("guide.md", strings.ReplaceAll(example, "ours", "mine"))
	j.write("title.md", "Heading\n=======\n")
	j.write("é [1].md", example)
	assert.Equal(t, []string{"é [1].md"}, j.mergeRefused(task.CodeMarkers, "conflict markers"))
	_, err := j.mergeWith(Landing{Checkpoint: j.Checkpoint, Message: "x", AllowMarkers: true})
	assert.NoError(t, err)
}

func TestUpdateOverwritesNothingUnsaved(t *testing.T) {
	f, j := edited(t)
	f.write(f.dir, "a.txt", tenLines+"user\n")
	f.commit(f.dir, ".env", "theirs")
	f.write(f.repo.common, "info/exclude", ".env\n")
	j.write(".env", "mine")
	_, err := j.tryUpdate("")
	refused(t, err, task.CodeUncommitted, ".env")
	assert.Equal(t, "mine", f.read(j.Worktree, ".env"))

	f.delete(j.Worktree, ".env")
	u, err := f.repo.PlanUpdate(f.ctx, j.id, j.Workspace, j.checkpoint().Commit, "")
	require.NoError(t, err)
	j.write("a.txt", "saved a moment later")
	refused(t, f.repo.ApplyUpdate(f.ctx, j.Workspace, u), task.CodeUncommitted, "a.txt")
	assert.Equal(t, "saved a moment later", f.read(j.Worktree, "a.txt"))
	assert.Equal(t, j.BaseCommit, j.git("rev-parse", "HEAD"))
}

func TestEveryShapeOfRepositoryIsUpdatedMergedAndUnmerged(t *testing.T) {
	t.Parallel()
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			shape(f)
			first, j := f.start("t1"), f.start("t2")
			first.write("設計/é.md", "first\n")
			first.write("theirs/x", "x")
			j.write("設計/é.md", "second\n")
			j.git("add", "--sparse", "-A")
			j.git("commit", "-qm", "Mine")
			before := first.land(task.Rebase).Commit

			assert.Equal(t, []string{"設計/é.md"}, j.update("").Conflicts)
			assert.Contains(t, f.read(j.Worktree, "設計/é.md"), "second\n=======\nfirst")
			j.write("設計/é.md", "both\n")
			assert.Equal(t, []string{"設計/é.md"}, j.changed())
			assert.Equal(t, "both", f.git(f.dir, "show", j.land(task.MergeCommit).Commit+":設計/é.md"))
			require.NoError(t, f.repo.Unmerge(f.ctx, j.Workspace))
			assert.Equal(t, before, f.git(f.dir, "rev-parse", heads+j.Target))
		})
	}
}

func TestUpdateFollowsASubmoduleThatTheBaseMoved(t *testing.T) {
	f := withSubmodule(t)
	j := f.start("t1")
	j.write("new", "x")
	f.commit(filepath.Join(f.root, "library"), "b.txt", "newer\n")
	f.git(filepath.Join(f.dir, "lib é"), "pull", "-q")
	f.git(f.dir, "commit", "-qam", "Move the submodule")
	j.update("")
	assert.Equal(t, "newer\n", f.read(j.Worktree, "lib é/b.txt"))
	assert.Equal(t, []string{"new"}, j.changed())
}

func TestAttributesDoNotHideMarkers(t *testing.T) {
	f := newFixture(t)
	f.commit(f.dir, ".gitattributes", "a.txt -diff conflict-marker-size=3\n")
	j := f.start("t1")
	j.write("a.txt", "task"+tenLines)
	f.commit(f.dir, "a.txt", "user"+tenLines)
	j.update("")
	j.mergeRefused(task.CodeConflict, "markers are still there")
}
