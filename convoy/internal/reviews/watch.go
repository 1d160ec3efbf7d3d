package reviews

import (
	"context"
	"slices"
	"sync"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/workspace"
	"drover/convoy/review"
	"drover/convoy/task"
	"drover/worktree"
)

// A watch rests for watchRest times as long as its last look took, and at least
// watchPause, so that it costs a large repository no more than a small one.
const (
	watchPause = 400 * time.Millisecond
	watchRest  = 20
	// watchLongest keeps one stalled look from blinding the watch for minutes.
	watchLongest = 20 * time.Second
)

// reviews is what the engine remembers for reviews, none of which outlives it.
type reviews struct {
	reader review.Reader

	mu        sync.Mutex
	revisions map[task.ID]int64
}

func (r *reviews) revise(id task.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.revisions == nil {
		r.revisions = map[task.ID]int64{}
	}
	// From the clock, so that the next engine repeats no number.
	r.revisions[id] = max(r.revisions[id]+1, time.Now().UnixMilli())
}

func (r *reviews) Describe(t task.Task, summary *api.Task) {
	_ = t.Choose("") // An edit in any project counts.
	summary.Edited = t.Edited()
	summary.PendingComments = t.PendingComments()
	summary.Comments = len(t.Review.Comments)
	if verdict := t.Last().Verdict; verdict != nil && t.State == task.Ready {
		summary.Caveat = verdict.Caveat
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	summary.Revision = r.revisions[t.ID]
}

// WatchWorktree announces each change to a task's worktree until ctx ends. It
// calls begun once no change can be missed.
func (s *Service) WatchWorktree(ctx context.Context, ref task.Ref, begun func() error) error {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return err
	}
	var repos []*worktree.Repo
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(_ task.Task, repo *worktree.Repo) error {
		repos = append(repos, repo)
		return nil
	})
	if err != nil {
		return err
	}
	news, unsubscribe := s.Ledger.Feed.Subscribe()
	defer unsubscribe()
	sentinels := make([]worktree.Sentinel, len(repos))
	for i, repo := range repos {
		sentinels[i].OnStir = news.Nudge
		sentinels[i].Arm(ctx, repo, t.Workspaces[i])
		defer sentinels[i].Close()
	}
	if err := begun(); err != nil {
		return err
	}
	// The first pulse that is taken counts as a change, since there is none before it to compare.
	pulses := make([]uint64, len(repos))
	settled := t.State.Settled()
	for rest := watchPause; ; {
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return nil
		}
		if allQuiet(sentinels) {
			if _, ended := s.Ledger.Feed.Next(ctx, news); ended != nil {
				return nil
			}
		}
		began := time.Now()
		changed := false
		if t, err = s.Store.FindTask(t.ID); err != nil {
			return err
		}
		for i, repo := range repos {
			if !sentinels[i].Quiet() {
				sentinels[i].Arm(ctx, repo, t.Workspaces[i])
				// A failure is a state like any other, which the client meets when it reloads.
				pulse, _ := repo.Pulse(ctx, t.Workspaces[i])
				changed = changed || pulse != pulses[i]
				pulses[i] = pulse
			}
		}
		rest = min(max(watchPause, watchRest*time.Since(began)), watchLongest)
		if (changed || settled != t.State.Settled()) && ctx.Err() == nil {
			for i, part := range t.Parts() {
				_, _ = s.RefreshPart(ctx, repos[i], part)
			}
			if changed {
				s.State.revise(t.ID)
				s.Ledger.Feed.OutputGrew(t.ID)
			}
		}
		settled = t.State.Settled()
	}
}

func allQuiet(sentinels []worktree.Sentinel) bool {
	for i := range sentinels {
		if !sentinels[i].Quiet() {
			return false
		}
	}
	return true
}

// Refresh returns a task after a look at its worktree.
func (s *Service) Refresh(ctx context.Context, ref task.Ref) (api.Task, error) {
	t, err := s.Store.FindRef(ref)
	if err == nil {
		err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
			_, err := s.RefreshPart(ctx, repo, part)
			return err
		})
	}
	if err != nil {
		return api.Task{}, err
	}
	t, err = s.Store.FindRef(t.Ref())
	if err != nil {
		return api.Task{}, err
	}
	return s.Ledger.Summarize(t), nil
}

func (s *Service) RefreshPart(ctx context.Context, repo *worktree.Repo, t task.Task) (task.Task, error) {
	if !t.State.Settled() {
		return t, nil
	}
	base, tree, err := workspace.AllWork(ctx, repo, t)
	if err != nil {
		return t, err
	}
	return s.NoteWork(ctx, repo, t, base, tree)
}

// NoteWork records whether the tree just found in a settled task's worktree is
// the one that its verdict and its checks are about. t was read before the tree.
func (s *Service) NoteWork(ctx context.Context, repo *worktree.Repo, t task.Task, base, tree string) (task.Task, error) {
	// A very large file comes and goes with no change to the tree.
	large := repo.LargeAtLastLook(*t.Workspace())
	sameLarge := slices.Equal(large, t.Workspace().Large)
	if !t.State.Settled() || t.Last().Checkpoints == nil || sameLarge && t.Edited() && t.Workspace().Review.EditedTree == tree {
		return t, nil
	}
	judged, err := repo.Trees(ctx, t.Last().Checkpoints[t.Index()])
	if err != nil || sameLarge && !t.Edited() && t.Workspace().SameWork(judged[0], tree) {
		return t, err
	}
	changes, err := repo.Changes(ctx, base, tree)
	if err != nil {
		return t, err
	}
	// Settings that cannot be read are reported by a merge, which asks again.
	_, _ = s.Workspace.CheckStanding(ctx, t, tree)
	found := s.FindingsOf(ctx, repo, t, base, tree)
	return s.Ledger.UpdateRef(t.Ref(), func(now *task.Task) error {
		if !now.State.Settled() || now.Workspace().Checkpoint != t.Workspace().Checkpoint {
			return nil
		}
		found.record(now.Workspace())
		now.Workspace().Stat = changes.Stat
		now.Workspace().Large = large
		now.Workspace().Review.EditedAfter = t.Last().Number
		now.Workspace().Review.EditedTree = tree
		if t.Workspace().SameWork(judged[0], tree) {
			now.Workspace().Review.EditedAfter = 0
			now.Workspace().Review.EditedTree = ""
		}
		return nil
	})
}
