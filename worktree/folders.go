package worktree

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// FromTop returns a path as it is named from the checkout's top. It is "" for the top itself, and for anything outside.
func (r *Repo) FromTop(file string) string {
	relative, ok := strings.CutPrefix(filepath.ToSlash(realPath(file)), filepath.ToSlash(r.path)+"/")
	if !ok || r.bare {
		return ""
	}
	return relative
}

// FoldersWith lists the folders of a commit, other than its top, that have an entry of some name. Each comes before those inside it.
func (r *Repo) FoldersWith(ctx context.Context, commit, name string) ([]string, error) {
	if err := checkIDs(commit); err != nil {
		return nil, err
	}
	joined, err := r.recall(r.treeIfKnown(commit)+":**/"+name, func() (string, error) {
		files, err := r.listTree(ctx, commit, "--name-only")
		var folders []string
		for _, file := range files {
			if folder, found := strings.CutSuffix(file, "/"+name); found {
				folders = append(folders, folder)
			}
		}
		slices.Sort(folders)
		return strings.Join(folders, "\x00"), err
	})
	return splitAtNUL(joined), err
}

// Folders returns the first folders of a commit whose names contain search, the shallowest first.
func (r *Repo) Folders(ctx context.Context, commit, search string, most int) ([]string, error) {
	if err := checkIDs(commit); err != nil {
		return nil, err
	}
	folders, err := r.listTree(ctx, commit, "-d", "--name-only")
	search = strings.ToLower(search)
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !strings.Contains(strings.ToLower(folder), search) })
	slices.SortStableFunc(folders, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return folders[:min(len(folders), most)], err
}

// MakeStartFolder makes the folder that the agent starts in, which a turn may have deleted or a sparse checkout left out.
func (p Place) MakeStartFolder() error {
	if p.w.Folder == "" {
		return nil
	}
	root, err := os.OpenRoot(p.worktreeState.path)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(p.w.Folder, 0o755); err != nil {
		return task.Refuse(task.CodeInvalid, "The task starts in %s, which is no longer a folder of its worktree (%v). Move what is there out of the way.", p.w.Folder, err)
	}
	return nil
}
