package guard

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/convoy/touched"
	"drover/worktree"
)

// freshFor is how old a copy may be when the agent starts. After a longer set-up, another is taken.
const freshFor = 2 * time.Second

// watchFile is written once a turn's copies are complete. It holds a watch.
const watchFile = "watch.json"

// watch is what any engine needs to inspect a turn.
type watch struct {
	Task task.ID
	// Places has an item for each of the task's workspaces.
	Places []touched.Place
}

// Saving is a copy that is being taken while a turn is prepared.
type Saving struct {
	service *Service
	task    task.Task
	folder  string
	done    sync.WaitGroup
	ended   time.Time
	err     error
}

// StartSaving begins to save the checkouts of a task, for the turn that will write journal.
// The caller must call Finish or Abandon.
func (s *Service) StartSaving(ctx context.Context, t task.Task, journal string) *Saving {
	saving := &Saving{service: s, task: t, folder: folderOf(journal)}
	saving.done.Go(func() { saving.save(ctx) })
	return saving
}

func (v *Saving) save(ctx context.Context) {
	s := v.service
	v.err = os.MkdirAll(v.folder, 0o700)
	if v.err == nil {
		v.err = s.Ledger.EachRepo(ctx, v.task.Parts(), func(part task.Task, repo *worktree.Repo) error {
			return repo.SaveUncommitted(ctx, savedFile(v.folder, part.Index()), string(s.Home))
		})
	}
	v.ended = time.Now()
}

// Finish waits for the copy. The agent will start in folder, with the given
// workspaces and home folder. If there is no copy, it returns a warning.
func (v *Saving) Finish(ctx context.Context, folder string, workspaces []task.Workspace, home string) (warnings []string) {
	v.done.Wait()
	if time.Since(v.ended) > freshFor {
		v.save(ctx)
	}
	w := watch{Task: v.task.ID}
	for _, workspace := range workspaces {
		w.Places = append(w.Places, touched.Place{Folder: folder, Worktree: workspace.Worktree, Checkout: workspace.Repo, Branch: workspace.Branch, Home: home})
	}
	encoded, err := json.Marshal(w)
	err = errors.Join(v.err, err)
	if err == nil {
		err = os.WriteFile(filepath.Join(v.folder, watchFile), encoded, 0o600)
	}
	if err == nil || ctx.Err() != nil {
		return nil
	}
	ledger.Log(v.task.ID).Warn("checkout not saved", "error", err)
	return []string{"Your uncommitted work and stash could not be saved before this turn, so Drover would not notice if the agent changed them. " + task.OneLine(err.Error(), 300)}
}

// Abandon removes a copy that no harm refers to. It is for the end of a turn, which may never have started.
func (v *Saving) Abandon() {
	v.done.Wait()
	if _, err := os.Stat(filepath.Join(v.folder, keepFile)); err != nil {
		_ = os.RemoveAll(v.folder)
	}
}
