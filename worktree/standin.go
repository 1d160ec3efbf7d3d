package worktree

import (
	"context"
	"io/fs"
	"strings"
)

// StandIn is a file that Drover puts in a worktree for a time, perhaps in place
// of the worktree's own. It is no part of a task's work.
type StandIn struct {
	// Path is the file, and Staged where it is written first. Both use forward slashes.
	Path, Staged string
	// Mark is text that only the stand-in holds.
	Mark string
	// Original is a copy of the file that it replaced, or "" if there was none.
	Original string
	Mode     fs.FileMode
}

// LeaveOut says how to find the stand-in that a worktree has, or has had. Call it before any other method.
func (g *Git) LeaveOut(find func(worktree string) (StandIn, bool)) { g.standIn = find }

// leaveOutStandIn goes by what the snapshot's index holds, since the file may come or go at any moment.
func (r *Repo) leaveOutStandIn(ctx context.Context, s worktreeState, snapshot caller) error {
	if r.git.standIn == nil {
		return nil
	}
	in, found := r.git.standIn(s.path)
	if !found {
		return nil
	}
	changes := []string{"update-index", "--force-remove", "--", in.Staged}
	blob, err := snapshot.resolve(ctx, ":0:"+in.Path)
	var content string
	if err == nil && blob != "" {
		content, err = snapshot.text(ctx, "cat-file", "--filters", "--path="+in.Path, blob)
	}
	switch {
	case err != nil:
		return err
	case !strings.Contains(content, in.Mark):
	case in.Original == "":
		changes = append(changes, in.Path)
	default:
		if blob, err = snapshot.text(ctx, "hash-object", "-w", "--path="+in.Path, "--", in.Original); err != nil {
			return err
		}
		mode := "100644"
		if in.Mode&0o100 != 0 {
			mode = "100755"
		}
		changes = append([]string{"update-index", "--cacheinfo", mode + "," + blob + "," + in.Path}, changes[1:]...)
	}
	return snapshot.run(ctx, changes...)
}
