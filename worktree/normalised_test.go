package worktree

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// oldFiles were committed before the attributes that would now store them otherwise.
var oldFiles = map[string]struct{ content, attributes string }{
	"crlf.txt":    {"one\r\ntwo\r\n", "text"},
	"mixed.bat":   {"one\r\ntwo\n", "eol=crlf"},
	"ident.c":     {"$Id: 1234 $\n", "ident"},
	"notes.ipynb": {"code\noutput\n", "filter=strip"},
	"wide.rc":     {"\xff\xfeh\x00\n\x00", "working-tree-encoding=UTF-16"},
	"large.bin":   {"large\n", "filter=lfs -text"},
}

func withOldFiles(t *testing.T) (*fixture, *job) {
	f := newFixture(t)
	attributes := ""
	for name, file := range oldFiles {
		f.write(f.dir, "old/"+name, file.content)
		attributes += name + " " + file.attributes + "\n"
	}
	f.commit(f.dir, "b.txt", "old\n")
	f.write(f.dir, "old/.gitattributes", attributes)
	f.git(f.dir, "add", "old/.gitattributes")
	f.git(f.dir, "commit", "-qm", "Name the files")
	f.git(f.dir, "config", "filter.strip.clean", "grep -v output")
	f.git(f.dir, "config", "filter.lfs.clean", "git-lfs clean -- %f")
	f.git(f.dir, "config", "filter.lfs.smudge", "git-lfs smudge -- %f")
	f.git(f.dir, "switch", "-q", "--detach")
	j := f.plan("t1", "main")
	require.Empty(t, j.ensure())
	return f, j
}

func (j *job) touchOldFiles() {
	for name := range oldFiles {
		require.NoError(j.f.t, os.Chtimes(filepath.Join(j.Worktree, "old", name), time.Time{}, time.Now().Add(-time.Hour)))
	}
}

func TestNormalisingIsNotTheTasksWork(t *testing.T) {
	f, j := withOldFiles(t)
	assert.Empty(t, j.changed())
	f.commit(j.Worktree, "new", "x")
	assert.Equal(t, []string{"new"}, j.changed(), "after the agent's `git add -A`")

	j.touchOldFiles()
	require.NoError(t, os.Chmod(filepath.Join(j.Worktree, "old", "ident.c"), 0o755))
	assert.Equal(t, []string{"new", "old/ident.c"}, j.changed())
	f.hook("pre-commit", "touch -t 200001010000 old/*.*")
	j.merge()
	assert.Equal(t, "1\t0\tnew\n0\t0\told/ident.c", f.git(f.dir, "diff-tree", "-r", "--numstat", "main~", "main"))
}

func TestAnEditOfAnOldFileCountsAndCanBeReverted(t *testing.T) {
	f, j := withOldFiles(t)
	for _, committed := range []bool{false, true} {
		j.write("old/crlf.txt", "one\r\nTWO\r\n")
		if committed {
			j.git("commit", "-qam", "Edit")
		}
		assert.Equal(t, []string{"old/crlf.txt"}, j.changed())
		require.NoError(t, f.repo.RollBack(f.ctx, j.Workspace, j.checkpoint(), Rollback{Tree: f.git(f.dir, "rev-parse", "main^{tree}")}))
		assert.Empty(t, j.changed())
	}
}

func TestNormalisingThatWasStagedCanBeReverted(t *testing.T) {
	f, j := withOldFiles(t)
	for _, committed := range []bool{false, true} {
		j.touchOldFiles()
		j.git("add", "old/crlf.txt", "old/notes.ipynb")
		if committed {
			j.git("commit", "-qm", "Add all")
		}
		assert.Equal(t, []string{"old/crlf.txt", "old/notes.ipynb"}, j.changed())
		require.NoError(t, f.repo.RollBack(f.ctx, j.Workspace, j.checkpoint(), Rollback{Tree: f.git(f.dir, "rev-parse", "main^{tree}")}))
		assert.Empty(t, j.changed())
	}
}

func TestAnOldFileCanBeReplacedOrRenormalised(t *testing.T) {
	f, j := withOldFiles(t)
	j.touchOldFiles()
	now := j.checkpoint()
	without, err := f.repo.TreeWith(f.ctx, now.Tree, Entry{Path: "old/crlf.txt"})
	require.NoError(t, err)
	require.NoError(t, f.repo.RollBack(f.ctx, j.Workspace, now, Rollback{Tree: without}))
	assert.Equal(t, []string{"old/crlf.txt"}, j.changed())

	j.git("add", "--renormalize", "old/mixed.bat", "old/notes.ipynb")
	j.git("commit", "-qm", "Renormalise")
	require.NoError(t, os.Chtimes(filepath.Join(j.Worktree, "old", "mixed.bat"), time.Time{}, time.Now().Add(-time.Minute)))
	assert.Equal(t, []string{"old/crlf.txt", "old/mixed.bat", "old/notes.ipynb"}, j.changed())
}
