package worktree

import (
	"context"
	"slices"
	"strconv"

	"drover/convoy/task"
)

// Patterns for the lines of a conflict. A lone divider is also how some
// headings are underlined, so it counts only in a file that had a conflict.
const (
	ownMarker = `^(<+|>+) refs/drover/[^ ]+/update/`
	anyMarker = `^(<{7,}|>{7,})( |[[:space:]]*$)|` + ownMarker
	divider   = `^(={7}[[:space:]]*$|[|]{7,} )`
)

// Markers returns the files of a checkpoint that have gained conflict markers.
func (r *Repo) Markers(ctx context.Context, w task.Workspace, checkpoint string) ([]string, error) {
	fork, err := r.forkPoint(ctx, w, work{head: checkpoint})
	if err != nil {
		return nil, err
	}
	return r.markers(ctx, w, fork, checkpoint)
}

func (r *Repo) markers(ctx context.Context, w task.Workspace, from, to string) ([]string, error) {
	files, err := r.gaining(ctx, anyMarker, from, to)
	if err != nil || len(w.Conflicted) == 0 {
		return files, err
	}
	divided, err := r.gaining(ctx, divider, from, to)
	divided = slices.DeleteFunc(divided, func(file string) bool { return !slices.Contains(w.Conflicted, file) })
	return slices.Compact(slices.Sorted(slices.Values(append(files, divided...)))), err
}

// checkMarkers refuses work with conflict markers. Those that Drover wrote
// cannot be allowed.
func (r *Repo) checkMarkers(ctx context.Context, w task.Workspace, from, to string, allow bool) error {
	files, err := r.markers(ctx, w, from, to)
	if err != nil || files == nil {
		return err
	}
	own, err := r.gaining(ctx, ownMarker, from, to)
	switch {
	case own != nil:
		return refuseFiles(task.CodeConflict, "The conflict in %s is not resolved yet: its markers are still there. Ask the agent to resolve it, or edit them out.", own)
	case err != nil || allow:
		return err
	}
	return &task.Refusal{Code: task.CodeMarkers, Files: files, Confirm: task.OverruleMarkers, Message: "There are conflict markers in " + names(files) + ". Edit them out, unless they belong there."}
}

// gaining lists the files that have more lines matching a pattern than they had.
func (r *Repo) gaining(ctx context.Context, pattern, from, to string) (files []string, err error) {
	// A file that was only renamed has gained nothing. One marked -diff is still merged as text.
	touched, err := r.diffTrees(ctx, from, to, "--name-only", "--find-renames", "--no-textconv", "--text", "--diff-filter=d", "-G"+pattern)
	if err != nil {
		return nil, err
	}
	for _, file := range touched {
		var counts [2]int
		for i, tree := range []string{from, to} {
			out, err := r.main.lookup(ctx, "grep", "--no-color", "--no-recurse-submodules", "--count", "-h", "--text", "-E", "-e", pattern, tree, "--", ":(literal)"+file)
			if err != nil {
				return nil, err
			}
			counts[i], _ = strconv.Atoi(out)
		}
		if counts[1] > counts[0] {
			files = append(files, file)
		}
	}
	return files, nil
}
