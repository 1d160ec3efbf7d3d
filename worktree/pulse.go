package worktree

import (
	"context"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"path"
	"path/filepath"

	"drover/convoy/task"
)

// Pulse returns a number that changes when the worktree's work does. It costs
// one `git status`, writes nothing, and never enters an ignored folder.
func (r *Repo) Pulse(ctx context.Context, w task.Workspace) (uint64, error) {
	s := r.locate(w.Worktree)
	if s.condition != sound {
		return 0, nil
	}
	head, err := r.head(ctx, s.gitDir)
	if err != nil {
		return 0, err
	}
	sum := fnv.New64a()
	fmt.Fprint(sum, head)
	err = r.feel(ctx, sum, s, r.at(s).lookingAtFiles(), "")
	return sum.Sum64(), err
}

func (r *Repo) feel(ctx context.Context, sum io.Writer, s worktreeState, git caller, folder string) error {
	changed, err := git.list(ctx, "status", "--porcelain", "-z", "--no-branch", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	for _, entry := range changed {
		fmt.Fprint(sum, entry)
		name := path.Join(folder, entry[min(3, len(entry)):])
		info, err := os.Lstat(filepath.Join(s.path, name))
		if err != nil {
			continue
		}
		// A second edit leaves a file's status as it was.
		fmt.Fprint(sum, info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))
		if info.IsDir() && entry[0] != '?' && name != folder && filled(s, name) {
			inner := r.innerAt(s, name).git
			head, _ := inner.resolve(ctx, "HEAD")
			fmt.Fprint(sum, head, r.feel(ctx, sum, s, inner, name) == nil)
		}
	}
	return err
}
