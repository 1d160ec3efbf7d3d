package projects

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"drover/convoy/task"
	"drover/worktree"
)

// A fetch that took slowFailure to fail answers for the next ones during slowFailureLasts,
// so that a convoy does not wait for a silent remote once for each task.
const (
	slowFailure      = 10 * time.Second
	slowFailureLasts = time.Minute
)

type fetchKey struct {
	repo string
	worktree.Upstream
}

// fetch is one run of `git fetch`. Its other fields are set before done is closed.
type fetch struct {
	done   chan struct{}
	commit string
	err    error
	// abandoned says that its caller gave up, so err says nothing of the remote.
	abandoned bool
	// goodUntil is how long its outcome answers for later callers too.
	goodUntil time.Time
}

func (f *fetch) ended() bool {
	select {
	case <-f.done:
		return true
	default:
		return false
	}
}

// fetches has the latest fetch of each remote branch.
type fetches struct {
	mu     sync.Mutex
	latest map[fetchKey]*fetch
}

// join returns the fetch to wait for, or a new one that the caller must run.
func (all *fetches) join(key fetchKey) (f *fetch, isNew bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if f := all.latest[key]; f != nil && (!f.ended() || time.Now().Before(f.goodUntil)) {
		return f, false
	}
	if all.latest == nil {
		all.latest = map[fetchKey]*fetch{}
	}
	all.latest[key] = &fetch{done: make(chan struct{})}
	return all.latest[key], true
}

// failure returns the error of the latest fetch, if that has ended.
func (all *fetches) failure(key fetchKey) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	if f := all.latest[key]; f != nil && f.ended() && !f.abandoned {
		return f.err
	}
	return nil
}

// Fetch updates one remote-tracking branch, and returns its commit. Callers at the same time share one fetch.
func (s *Service) Fetch(ctx context.Context, repo *worktree.Repo, upstream worktree.Upstream) (string, error) {
	for {
		f, isNew := s.fetches.join(fetchKey{repo.Path(), upstream})
		if isNew {
			began := time.Now()
			f.commit, f.err = repo.Fetch(ctx, upstream)
			f.abandoned = ctx.Err() != nil
			if f.err != nil && !f.abandoned && time.Since(began) > slowFailure {
				f.goodUntil = time.Now().Add(slowFailureLasts)
			}
			close(f.done)
			slog.Info("fetched", "repo", repo.Path(), "branch", upstream.String(), "failed", f.err != nil)
			return f.commit, f.err
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-f.done:
		}
		if !f.abandoned {
			return f.commit, f.err
		}
	}
}

// FetchBase fetches a base if it names a branch on a remote. It returns a warning if that fails.
func (s *Service) FetchBase(ctx context.Context, repo *worktree.Repo, name string) (warning string) {
	upstream, onRemote := repo.RemoteBranch(ctx, name)
	if !onRemote {
		return ""
	}
	_, err := s.Fetch(ctx, repo, upstream)
	return staleWarning(upstream, err)
}

// lastFetchWarning returns what FetchBase last did for a base, and reaches no remote.
func (s *Service) lastFetchWarning(ctx context.Context, repo *worktree.Repo, base worktree.Base) string {
	if base.Local {
		return ""
	}
	upstream, _ := repo.RemoteBranch(ctx, base.Name)
	return staleWarning(upstream, s.fetches.failure(fetchKey{repo.Path(), upstream}))
}

func staleWarning(upstream worktree.Upstream, failure error) string {
	if failure == nil {
		return ""
	}
	return fmt.Sprintf("%s is used as it was last fetched, and may be out of date. %s", upstream, task.OneLine(failure.Error(), 400))
}

// FreshStartingPoint is StartingPoint after a fetch of a base that is on a remote. If the fetch
// fails, the base is what was last fetched, and its FetchWarning says so.
func (s *Service) FreshStartingPoint(ctx context.Context, repo *worktree.Repo, id task.ProjectID, name string) (worktree.Base, Settings, error) {
	base, settings, err := s.StartingPoint(ctx, repo, id, name)
	if base.Local {
		return base, settings, err
	}
	upstream, onRemote := repo.RemoteBranch(ctx, base.Name)
	if !onRemote {
		return base, settings, err
	}
	_, failure := s.Fetch(ctx, repo, upstream)
	if failure == nil {
		return s.StartingPoint(ctx, repo, id, name)
	}
	if refusal, refused := errors.AsType[*task.Refusal](err); refused && base.Commit == "" {
		refusal.Message += " " + task.OneLine(failure.Error(), 400)
	}
	base.FetchWarning = staleWarning(upstream, failure)
	base.Note = strings.TrimSpace(base.Note + " " + base.FetchWarning)
	return base, settings, err
}
