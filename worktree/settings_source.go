package worktree

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// BranchTip returns the commit of a local branch, or else of the remote one that
// it would be made from, or "" if there is neither.
func (r *Repo) BranchTip(ctx context.Context, name string) (string, error) {
	b, err := r.findBranch(ctx, name)
	return b.commit, err
}

// RefsContaining returns the full names of the branches and of Drover's own refs that have a commit in their history.
// If the repository has none, it returns those of closed tasks.
func (r *Repo) RefsContaining(ctx context.Context, commit string) ([]string, error) {
	if err := checkIDs(commit); err != nil {
		return nil, err
	}
	out, err := r.main.text(ctx, "for-each-ref", "--format=%(refname)", "--contains="+commit, heads, remotes, "refs/drover/")
	if err == nil && out == "" {
		return r.archivedRefsContaining(ctx, commit)
	}
	return strings.Fields(out), err
}

// KindAt says what a commit has at a path: "file", "symbolic link", "folder", or "" for nothing.
func (r *Repo) KindAt(ctx context.Context, commit, path string) (string, error) {
	entry, err := r.listEntry(ctx, commit, path)
	switch {
	case len(entry) == 0:
		return "", err
	case strings.HasPrefix(entry[0], "100"):
		return "file", err
	case entry[0] == "120000":
		return "symbolic link", err
	}
	return "folder", err
}

// listEntry returns the mode, type, id and name of a commit's entry, or nothing.
func (r *Repo) listEntry(ctx context.Context, commit, path string) ([]string, error) {
	if err := checkIDs(commit); err != nil {
		return nil, err
	}
	tree := r.treeIfKnown(commit)
	entry, err := r.recall(tree+":"+path, func() (string, error) {
		if !strings.Contains(path, "/") && CheckPath(path) == nil {
			return r.topEntry(ctx, tree, path)
		}
		return r.main.text(ctx, "ls-tree", "--full-tree", tree, "--", path)
	})
	return strings.Fields(entry), err
}

// topEntry lists the whole top of a tree, so that one process serves for each file of settings.
func (r *Repo) topEntry(ctx context.Context, tree, name string) (string, error) {
	out, err := r.askObjects(ctx, []string{tree}, "ls-tree", "-z", "--full-tree", tree)
	for _, entry := range splitAtNUL(out) {
		if _, listed, _ := strings.Cut(entry, "\t"); listed == name {
			return entry, err
		}
	}
	return "", err
}

// NamesIn lists a folder of the user's checkout. A bare repository has none.
func (r *Repo) NamesIn(folder string) (names []string) {
	if r.bare {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(r.path, folder)) // What cannot be listed cannot be mentioned.
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// CheckoutFile returns a small file as the user's checkout has it, and as that checkout's HEAD has it.
func (r *Repo) CheckoutFile(ctx context.Context, path string) (onDisk, committed []byte, err error) {
	head, err := r.head(ctx, r.gitDir)
	if head != "" {
		committed, err = r.ReadFile(ctx, head, path, maxSmallFile)
	}
	return readSmall(r.path, path), committed, err
}
