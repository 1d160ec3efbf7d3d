package worktree

import (
	"context"
	"path/filepath"
)

// Checkouts returns every folder in which the repository is checked out: the user's, and all worktrees.
func (r *Repo) Checkouts() (folders []string) {
	if r.path != r.common {
		folders = append(folders, r.path)
	}
	if main := filepath.Dir(r.common); filepath.Base(r.common) == ".git" && main != r.path {
		folders = append(folders, main)
	}
	for _, entry := range r.entries() {
		if link := readLine(entry, "gitdir"); link != "" && exists(relativeTo(entry, link)) {
			folders = append(folders, realPath(filepath.Dir(relativeTo(entry, link))))
		}
	}
	return folders
}

// Tracks reports whether a commit has a file or a folder. If Git cannot tell, it is taken to.
func (r *Repo) Tracks(ctx context.Context, commit, path string) bool {
	entry, err := r.main.withEnv("GIT_LITERAL_PATHSPECS=1").text(ctx, "ls-tree", "--full-tree", commit, "--", path)
	return entry != "" || err != nil
}
