package landing_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASubmodulesFilesOutliveItsWorktree(t *testing.T) {
	y := newYard(t)
	y.Git(y.repo, "config", "--global", "protocol.file.allow", "always")
	library := y.Repo("library")
	y.commit(library, ".gitignore", ".env\n")
	y.Git(y.repo, "submodule", "add", library, "lib")
	y.Git(y.repo, "commit", "-m", "Add a submodule")
	id, worktree := y.ready("lib/.env", "KEY=1\n")
	lib := filepath.Join(worktree, "lib")
	y.Write(filepath.Join(lib, "a.txt"), "edited\n")

	assert.Contains(t, y.Drover("discard", id).Stderr, "lib/.env")
	assert.NoDirExists(t, worktree)
	y.Must("disk", "free")
	y.Must("restore", id)
	assert.Equal(t, "KEY=1\n", y.Read(lib, ".env"))
	assert.Equal(t, "edited\n", y.Read(lib, "a.txt"))

	y.Must("discard", id)
	y.Must("disk", "free", id)
	y.Must("restore", id)
	assert.Equal(t, "edited\n", y.Read(lib, "a.txt"), "like any uncommitted work")

	y.Git(lib, "checkout", "a.txt")
	y.Write(filepath.Join(lib, ".env"), "KEY=2\n")
	y.Write(filepath.Join(worktree, "c.txt"), "c\n")
	y.Must("merge", "--unproven", id)
	y.Must("unmerge", id)
	assert.Equal(t, "KEY=2\n", y.Read(lib, ".env"))
}
