package worktree

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"drover/convoy/task"
)

// Entry is a file of a tree. With no Mode, it stands for the file's absence.
type Entry struct {
	Path, Mode, Blob string
	Size             int64
}

// Find returns a tree's entry at path, whose Mode is empty if that is nothing or a folder.
func (r *Repo) Find(ctx context.Context, tree, path string) (Entry, error) {
	found := Entry{Path: path}
	if err := CheckPath(path); err != nil {
		return found, err
	}
	if err := checkIDs(tree); err != nil {
		return found, err
	}
	out, err := r.recall("entry of "+tree+":"+path, func() (string, error) {
		return r.main.withEnv("GIT_LITERAL_PATHSPECS=1").text(ctx, "ls-tree", "-z", "--long", "--full-tree", tree, "--", path)
	})
	if exitCode(err) != 0 {
		if _, unknown := r.treeOf(ctx, tree); unknown != nil {
			return found, unknown
		}
	}
	if fields := strings.Fields(out); len(fields) > 3 && fields[1] != "tree" {
		found.Mode = fields[0]
		found.Blob = fields[2]
		found.Size, _ = strconv.ParseInt(fields[3], 10, 64)
	}
	return found, err
}

// CopyBlob writes a file's contents as Git stores them.
func (r *Repo) CopyBlob(ctx context.Context, out io.Writer, blob string) error {
	if err := checkIDs(blob); err != nil {
		return err
	}
	_, err := r.main.stream(ctx, out, "cat-file", "blob", blob)
	return err
}

// WriteBlob stores contents as they are, and returns their id.
func (r *Repo) WriteBlob(ctx context.Context, contents string) (string, error) {
	return r.main.withInput(contents).text(ctx, "hash-object", "-w", "--no-filters", "--stdin")
}

// withIndex runs work with a throwaway index, a copy of source if that exists. New objects go to the store.
func (r *Repo) withIndex(git caller, source string, work func(caller) error) error {
	scratch, err := r.git.scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	index := filepath.Join(scratch, "index")
	if err := copyIndex(source, index); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return work(git.looking().alsoWriting(scratch).withEnv("GIT_INDEX_FILE=" + index).withConfig("core.splitIndex=false"))
}

// withTree runs work with a throwaway index that holds a tree.
func (r *Repo) withTree(ctx context.Context, tree string, work func(caller) error) error {
	if err := checkIDs(tree); err != nil {
		return err
	}
	return r.withIndex(r.main.withoutHooks(), "", func(git caller) error {
		if err := git.run(ctx, "read-tree", tree); err != nil {
			return err
		}
		return work(git)
	})
}

// TreeWith returns a tree with some entries replaced. It refuses if that would
// take others with it, as when a file returns to where a folder now is.
func (r *Repo) TreeWith(ctx context.Context, tree string, entries ...Entry) (edited string, err error) {
	var removals, additions strings.Builder
	meant := map[string]bool{}
	for _, entry := range entries {
		meant[entry.Path] = true
		if entry.Mode == "" {
			removals.WriteString("0 " + strings.Repeat("0", len(tree)) + "\t" + entry.Path + "\x00")
		} else {
			additions.WriteString(entry.Mode + " " + entry.Blob + "\t" + entry.Path + "\x00")
		}
	}
	err = r.withTree(ctx, tree, func(git caller) error {
		if err := git.withInput(removals.String()+additions.String()).run(ctx, "update-index", "-z", "--index-info"); err != nil {
			return err
		}
		edited, err = git.text(ctx, "write-tree")
		return err
	})
	if err != nil {
		return "", err
	}
	r.remember(edited, edited)
	changed, err := r.changedPaths(ctx, tree, edited)
	if others := pathsWhere(changed, meant, false); others != nil {
		return "", refuseFiles(task.CodeChanged, "Other files stand in the way: %s. Revert or move those first.", others)
	}
	return edited, err
}

// pathsWhere returns the paths that are in a set, or those that are not.
func pathsWhere(paths []string, set map[string]bool, in bool) (found []string) {
	for _, path := range paths {
		if set[path] == in {
			found = append(found, path)
		}
	}
	return found
}

// Generated returns what a tree's linguist-generated attribute says of those
// paths for which it says anything.
func (r *Repo) Generated(ctx context.Context, tree string, paths []string) (map[string]bool, error) {
	said := map[string]bool{}
	if len(paths) == 0 {
		return said, nil
	}
	err := r.withTree(ctx, tree, func(git caller) error {
		out, err := git.withInput(strings.Join(paths, "\x00")).text(ctx, "check-attr", "--cached", "-z", "--stdin", "linguist-generated")
		for fields := strings.Split(out, "\x00"); len(fields) > 2; fields = fields[3:] {
			if value := strings.ToLower(fields[2]); value != "unspecified" {
				said[fields[0]] = value != "unset" && value != "false"
			}
		}
		return err
	})
	return said, err
}

// Hold keeps a tree from garbage collection for as long as the task's refs stay.
func (r *Repo) Hold(ctx context.Context, id task.ID, tree string) error {
	tree, err := r.treeOf(ctx, tree)
	if err != nil {
		return err
	}
	ref := taskRef(id, "held/"+tree)
	if held, err := r.tip(ctx, ref); err != nil || held != "" {
		return err
	}
	commit, err := r.ownCommit(ctx, "Files reviewed in task "+string(id), tree)
	if err != nil {
		return err
	}
	return r.setRef(ctx, ref, commit)
}

// Trees returns the tree of each commit.
func (r *Repo) Trees(ctx context.Context, commits ...string) ([]string, error) {
	trees := make([]string, len(commits))
	for i, commit := range commits {
		var err error
		if trees[i], err = r.treeOf(ctx, commit); err != nil {
			return nil, err
		}
	}
	return trees, nil
}

// Sight returns a checkpoint's tree, and the tree of the base that it builds on.
func (r *Repo) Sight(ctx context.Context, w task.Workspace, checkpoint string) (task.Sighting, error) {
	fork, err := r.forkPoint(ctx, w, work{head: checkpoint})
	if err != nil {
		return task.Sighting{}, err
	}
	trees, err := r.Trees(ctx, fork, checkpoint)
	if err != nil {
		return task.Sighting{}, err
	}
	return task.Sighting{Base: trees[0], Tree: trees[1]}, nil
}

// Transplant returns the tree that some work would be on another base. Where
// the two conflict, the file is the base's: a diff from the result then shows
// the work on that file again, and nothing of the base.
func (r *Repo) Transplant(ctx context.Context, seen task.Sighting, base string) (string, error) {
	if seen.Base == base {
		return seen.Tree, nil
	}
	tree, conflicts, err := r.Graft(ctx, seen.Tree, seen.Base, base)
	if err != nil || conflicts == nil {
		return tree, err
	}
	return r.takeFiles(ctx, tree, base, conflicts)
}
