package land

import (
	"context"
	"maps"
	"sync"
	"time"

	"drover/convoy/claim"
	"drover/convoy/gate"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// baseResultLife is short because a base can fail for a reason outside its files, such as a server that is down.
const baseResultLife = 10 * time.Minute

// baseResults lets the tasks that share a base share one run of its checks.
type baseResults struct {
	running claim.Each[string]

	mu    sync.Mutex
	byKey map[string]baseResult
}

type baseResult struct {
	failed []task.Check
	at     time.Time
}

func (b *baseResults) get(key string) (failed []task.Check, known bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.byKey, func(_ string, r baseResult) bool { return time.Since(r.at) > baseResultLife })
	result, known := b.byKey[key]
	return result.failed, known
}

func (b *baseResults) put(key string, failed []task.Check) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.byKey == nil {
		b.byKey = map[string]baseResult{}
	}
	b.byKey[key] = baseResult{failed, time.Now()}
}

// FailuresOnBase returns the checks that fail without a task's change. With onto they run on those commits,
// in a slot of their own. Without, they run on the task's start, in the caller's slot.
// A base that cannot be checked excuses nothing, so it has no failures.
func (s *Service) FailuresOnBase(ctx context.Context, t task.Task, onto []string) []task.Check {
	failed, err := s.checkBase(s.TaskEnv.ForTask(ctx, t.ID), t, onto)
	if err != nil && ctx.Err() == nil {
		ledger.Log(t.ID).Error("the base could not be checked", "error", err)
	}
	return failed
}

func (s *Service) checkBase(ctx context.Context, t task.Task, onto []string) ([]task.Check, error) {
	x, err := s.examineBase(ctx, t, onto)
	if err != nil {
		return nil, err
	}
	key := string(t.Workspaces[0].Project) + x.Key()
	takeSlot := s.Queue.TakeSlot
	// One who still needs a slot must not make those wait who have them all.
	if onto == nil {
		takeSlot = nil
		release, err := s.bases.running.Take(ctx, key)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	if failed, known := s.bases.get(key); known {
		return failed, nil
	}
	trial, err := s.runTrial(ctx, x, "", takeSlot)
	if err != nil {
		return nil, err
	}
	failed := trial.Failed()
	for i := range failed {
		// Only the command matters.
		failed[i].Output = ""
	}
	s.bases.put(key, failed)
	return failed, nil
}

// examineBase returns the facts for a trial of the files without the task's change.
func (s *Service) examineBase(ctx context.Context, t task.Task, onto []string) (examination, error) {
	x := examination{Facts: gate.Facts{Task: t}, where: "without this task's change"}
	x.Recheck = "They failed on this task's work, so Drover is finding out whether they fail without it."
	for i, part := range t.Parts() {
		examined, project, err := s.examinePart(ctx, part, exit{}, "", true)
		if err != nil {
			return x, err
		}
		start, err := examined.repo.Sight(ctx, examined.w, examined.checkpoint.Commit)
		if err != nil {
			return x, err
		}
		project.Leaving = start.Base
		if onto != nil {
			trees, err := examined.repo.Trees(ctx, onto[i])
			if err != nil {
				return x, err
			}
			project.Leaving = trees[0]
		}
		x.parts = append(x.parts, examined)
		x.Projects = append(x.Projects, project)
	}
	return x, nil
}
