package convoy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/worktree"
)

// homeMark names what the engines of one data folder start and leave outside it.
func homeMark(home api.Home) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(home))) }

func untidyFolder(home api.Home) string { return filepath.Join(home.Private(), "untidy") }

// rearranging notes, until done, that a task's worktree is being removed or
// brought back, so that the next engine can finish what a crash cuts short.
func (e *Engine) rearranging(id task.ID) (done func()) {
	note := filepath.Join(untidyFolder(e.home), string(id.In("")))
	// Without the note, the worst is a leftover that `drover disk` lists.
	_ = os.MkdirAll(filepath.Dir(note), 0o700)
	_ = os.WriteFile(note, nil, 0o600)
	return func() { _ = os.Remove(note) }
}

func (e *Engine) untidyTasks() (ids []task.ID) {
	notes, _ := os.ReadDir(untidyFolder(e.home))
	for _, note := range notes {
		ids = append(ids, task.ID(note.Name()))
	}
	return ids
}

// tidy leaves a closed task with no worktree, and an open one with none that is half made.
func (e *Engine) tidy(ctx context.Context, id task.ID) error {
	t, release, err := e.claim(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	defer e.rearranging(id)()
	if t.State.Active() {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if !t.State.Closed() {
		return e.dropHalfMade(ctx, t)
	}
	defer dropFolder(t)
	return e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		// One that has been edited since stays, as it would have without the crash.
		w := *part.Workspace()
		if place, sound := repo.Place(w); !sound || place.Holds(ctx, cmp.Or(w.Checkpoint, w.BaseCommit)) {
			for _, note := range e.clearAway(ctx, repo, part) {
				log.Printf("task %s: %s", id, note)
			}
		}
		return nil
	})
}

func (e *Engine) dropHalfMade(ctx context.Context, t task.Task) error {
	return e.eachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		return repo.DropHalfMade(ctx, t.ID, *part.Workspace())
	})
}
