package rehearsals

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"

	"drover/convoy/gate"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
	"drover/worktree"
)

// plan reads the facts, and makes the plan. While no branch moves, it starts no process.
func (s *Service) plan(ctx context.Context) (rehearsal.Plan, rehearsal.Facts, error) {
	open, err := s.Store.OpenTasks()
	if err != nil {
		return rehearsal.Plan{}, rehearsal.Facts{}, err
	}
	f := rehearsal.Facts{Open: open, Known: map[task.ID]rehearsal.Known{}, Tips: map[rehearsal.Target]rehearsal.Tip{}}
	settings := map[task.ProjectID]string{}
	for _, t := range open {
		if !rehearsal.TakesPart(&t) {
			continue
		}
		for _, w := range t.Workspaces {
			if _, read := f.Tips[rehearsal.TargetOf(w)]; !read {
				f.Tips[rehearsal.TargetOf(w)] = s.tipOf(s.TaskEnv.ForTask(ctx, t.ID), w)
				settings[w.Project] = s.settingsOf(w.Project)
			}
		}
		f.Known[t.ID] = s.knownOf(t, settings)
	}
	return rehearsal.Make(f), f, ctx.Err()
}

func (s *Service) knownOf(t task.Task, settings map[task.ProjectID]string) rehearsal.Known {
	known := rehearsal.Known{Premise: premiseOf(t, settings), InTerminal: s.Ledger.Lent(t.ID)}
	if refusal := gate.LeaveOut(t, s.Ledger.Held(t), "", nil); refusal != nil {
		known.Obstacle = refusal.Message
	}
	r := t.Rehearsal
	if r == nil || r.Passed() {
		return known
	}
	// A refusal may be due to the engine that met it, such as one that lacked the task's secrets.
	known.Outdated = r.Outcome == task.RehearsalRefused && r.Refusal.Code != task.CodeSecret && r.At.Before(s.started)
	known.Bar = s.Queue.BarOn(&t)
	known.Fallback = s.Tasks.LastTryLogin(t)
	return known
}

// premiseOf stands for all that can change the outcome of a try, except the commits under it.
func premiseOf(t task.Task, settings map[task.ProjectID]string) string {
	hash := sha256.New()
	fmt.Fprintln(hash, len(t.Attempts), t.Standing, t.Inclusion == task.Included)
	if checks := t.Last().Checks; len(checks) > 0 {
		fmt.Fprintln(hash, checks[len(checks)-1].Started.UnixNano())
	}
	// A real merge that fell out has met something that the rehearsal had not.
	if entry := t.InMergeQueue(); entry != nil && !entry.Pending() {
		fmt.Fprintln(hash, entry.Added.UnixNano())
	}
	for _, w := range t.Workspaces {
		fmt.Fprintln(hash, w.Checkpoint, w.Review.EditedTree, w.Target, w.Accepted, settings[w.Project])
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil))
}

// settingsOf returns text that changes whenever the user's settings of a project do. Those of the repository change with its commits.
func (s *Service) settingsOf(project task.ProjectID) string {
	choices, _ := s.Store.ProjectChoices(project) // A try reports a store that cannot be read.
	settings, _ := json.Marshal(choices.Settings)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(settings, choices.Approved, choices.Declined)))
}

// targetTips remembers each target's commit for as long as its position stays the same.
type targetTips struct {
	mu    sync.Mutex
	known map[rehearsal.Target]knownTip
}

type knownTip struct {
	rehearsal.Tip
	repo     *worktree.Repo
	position string
}

func (k *targetTips) get(target rehearsal.Target) knownTip {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.known[target]
}

func (k *targetTips) put(target rehearsal.Target, tip knownTip) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.known == nil {
		k.known = map[rehearsal.Target]knownTip{}
	}
	k.known[target] = tip
}

func (s *Service) tipOf(ctx context.Context, w task.Workspace) rehearsal.Tip {
	last := s.targets.get(rehearsal.TargetOf(w))
	now := knownTip{repo: last.repo}
	var err error
	if now.repo == nil || now.repo.Path() != w.Repo {
		if now.repo, err = s.Git.Open(ctx, w.Repo); err != nil {
			return rehearsal.Tip{Problem: err.Error()}
		}
	}
	if now.position, err = now.repo.Position(ctx, w.Target); err != nil {
		return rehearsal.Tip{Problem: err.Error()}
	}
	if now.repo == last.repo && now.position == last.position {
		return last.Tip
	}
	if now.Commit, err = now.repo.TargetTip(ctx, w); err != nil {
		now.Problem = err.Error()
	}
	// With no position the branch is gone, and an error lasts. Any other may pass.
	if err == nil || now.position == "" && ctx.Err() == nil {
		s.targets.put(rehearsal.TargetOf(w), now)
	}
	return now.Tip
}
