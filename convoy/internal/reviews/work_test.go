package reviews_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
	"drover/tests/reviewpage"
)

type files = enginetest.Files

const gone = enginetest.Deleted

// wholeFile stands for the number of a hunk.
const wholeFile = -1

// work is one task in one repository.
type work struct {
	*enginetest.Fixture
	ref task.Ref
	// dir is the task's worktree.
	dir string
}

// newWork commits base, and starts no task yet.
func newWork(t *testing.T, base files) *work {
	w := &work{Fixture: enginetest.New(t)}
	if base != nil {
		w.Commit(w.Repo, base)
	}
	return w
}

// begin starts the task, or its next attempt.
func (w *work) begin(options ...enginetest.Option) *enginetest.Turn {
	if w.dir == "" {
		w.ref = w.Start("Work", options...)
	} else {
		w.Continue(w.ref)
	}
	turn := w.Turn(w.ref)
	w.dir = turn.Worktree
	return turn
}

func (w *work) end(turn *enginetest.Turn) api.Task {
	settled := turn.Finish("Done.")
	require.Equal(w.T, task.Ready, settled.State, settled.Detail)
	return settled
}

// attempt runs a whole attempt that writes contents, and returns its prompt.
func (w *work) attempt(contents files) string {
	turn := w.begin()
	w.Write(w.dir, contents)
	w.end(turn)
	return turn.Prompt
}

func (w *work) rebase() {
	w.Commit(w.dir, nil)
	w.Git(w.dir, "rebase", "-X", "theirs", "main")
}

func (w *work) rewind(to string) (api.RolledBack, error) {
	return w.Reviews.Rewind(w.Ctx, w.ref, api.Rewind{To: to})
}

func (w *work) undo() (api.RolledBack, error) { return w.Reviews.UndoRollback(w.Ctx, w.ref) }

// page is a review with the work that it shows.
type page struct {
	reviewpage.Page
	w *work
}

func (w *work) reviewOf(q api.ReviewQuery) page {
	w.T.Helper()
	r, err := w.Reviews.Review(w.Ctx, w.ref, q)
	require.NoError(w.T, err)
	fetch := func(file api.ShownFile) (task.FileDiff, error) { return w.Reviews.Diff(w.Ctx, w.ref, file, 0, 0) }
	return page{reviewpage.New(w.T, r, fetch), w}
}

func (w *work) review() page { return w.reviewOf(api.ReviewQuery{}) }

func (p page) viewed(path string) (viewed []bool) {
	for _, hunk := range p.Diff(path).Hunks {
		viewed = append(viewed, hunk.Viewed)
	}
	return viewed
}

func (p page) revert(path string, hunk int) (api.RolledBack, error) {
	revert := api.Revert{ShownFile: p.Shown(path)}
	if hunk != wholeFile {
		revert.Hunk = p.Diff(path).Hunks[hunk].ID
	}
	return p.w.Reviews.Revert(p.w.Ctx, p.w.ref, revert)
}

func (p page) mark(path string) (task.ReviewFile, error) {
	return p.w.Reviews.Mark(p.w.Ctx, p.w.ref, api.Mark{ShownFile: p.Shown(path), Viewed: true})
}

// comment comments on some lines of a file, on all of it for none, or for "" on the whole work.
func (p page) comment(path, text string, lines ...int) (task.Comment, error) {
	lines = append(lines, 0, 0)
	shown := api.ShownFile{View: p.View, Path: path}
	if slices.Contains(p.Paths(), path) {
		shown = p.Shown(path)
	}
	return p.w.Reviews.AddComment(p.w.Ctx, p.w.ref, api.NewComment{ShownFile: shown, Line: lines[0], EndLine: lines[1], Text: text})
}

var numbered = reviewpage.Numbered
