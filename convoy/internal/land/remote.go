package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// How long a target is left alone after a fetch in the background, and after one that failed.
const (
	fetchRest       = 5 * time.Second
	fetchRestFailed = 5 * time.Minute
)

// targetKey names a branch of a repository.
type targetKey struct{ repo, branch string }

// backgroundFetch is the state of one target's fetches.
type backgroundFetch struct {
	// waiting says that a fetch is about to begin, and will serve every task that asks meanwhile.
	waiting   bool
	notBefore time.Time
	// commit is what the last one found.
	commit string
}

// FetchTargets fetches the upstream of each of a task's targets, and returns at once.
// Only the start of a turn asks for that, so an idle engine reaches no remote.
func (s *Service) FetchTargets(t task.Task) {
	b := &s.state
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, w := range t.Workspaces {
		key := targetKey{w.Repo, w.Target}
		fetch := b.fetches[key]
		pause := time.Until(fetch.notBefore)
		if b.ctx == nil || b.ctx.Err() != nil || w.Target == "" || fetch.waiting || pause > fetchRest {
			continue
		}
		fetch.waiting = true
		b.fetches[key] = fetch
		b.work.Go(func() { s.fetchTarget(t.ID, key, pause) })
	}
}

func (s *Service) fetchTarget(id task.ID, key targetKey, pause time.Duration) {
	ctx := s.TaskEnv.ForTask(s.state.ctx, id)
	select {
	case <-ctx.Done():
		return
	case <-time.After(pause):
	}
	var commit string
	repo, err := s.Git.Open(ctx, key.repo)
	if err == nil {
		_, commit, err = prefetchUpstream(ctx, repo, key.branch)
	}
	fetch := backgroundFetch{commit: commit}
	if err != nil {
		// Git's words may hold the remote's address, so they stay out of the log.
		ledger.Log(id).Info("the target could not be fetched", "target", key.branch)
		fetch.notBefore = time.Now().Add(fetchRestFailed)
	} else if commit != "" {
		fetch.notBefore = time.Now().Add(fetchRest)
	}
	s.state.mu.Lock()
	defer s.state.mu.Unlock()
	s.state.fetches[key] = fetch
}

// lastFetched returns the commit that a target's upstream had at the last fetch in the background.
func (s *Service) lastFetched(w task.Workspace) string {
	s.state.mu.Lock()
	defer s.state.mu.Unlock()
	return s.state.fetches[targetKey{w.Repo, w.Target}].commit
}

// prefetchUpstream prefetches what a branch follows, and returns its commit. That is "" if it follows nothing.
func prefetchUpstream(ctx context.Context, repo *worktree.Repo, branch string) (upstream worktree.Upstream, commit string, err error) {
	upstream, follows, err := repo.Followed(ctx, branch)
	if err != nil || !follows {
		return upstream, "", err
	}
	commit, err = repo.Prefetch(ctx, upstream)
	return upstream, commit, err
}

// fetchIfAhead fetches the upstream of a task's target. It moves the remote-tracking branch only
// if the task may be put on that, and so never for a target that the user has rewritten.
func (s *Service) fetchIfAhead(ctx context.Context, p snapshot) error {
	upstream, commit, err := prefetchUpstream(ctx, p.repo, p.w.Target)
	if err != nil || commit == "" {
		return err
	}
	behind, err := p.repo.IsBehind(ctx, p.w.Target, commit)
	if err != nil || !behind {
		return err
	}
	_, err = s.Projects.Fetch(ctx, p.repo, upstream)
	return err
}

// fetchSource fetches what an update takes in, and returns its name. A note tells of a fetch that failed.
func (s *Service) fetchSource(ctx context.Context, p snapshot, request api.UpdateFromBase) (from, note string, err error) {
	switch {
	case request.Pushed:
		if from, err = p.fetchPushed(ctx); err == nil {
			s.fetchTargetToo(ctx, p)
		}
		return from, "", err
	case request.Fetch:
		upstream, err := p.repo.UpstreamOf(ctx, worktree.Base{Name: p.w.Base, Target: p.w.Target})
		if err == nil {
			_, err = s.Projects.Fetch(ctx, p.repo, upstream)
		}
		return upstream.String(), "", err
	case request.From != "":
		note = s.Projects.FetchBase(ctx, p.repo, request.From)
		if _, onRemote := p.repo.RemoteBranch(ctx, request.From); onRemote && note == "" {
			s.fetchTargetToo(ctx, p)
		}
		return request.From, note, nil
	case p.w.Target == "":
		return "", s.Projects.FetchBase(ctx, p.repo, p.w.Base), nil
	}
	return "", s.Projects.FetchBase(ctx, p.repo, p.w.Target), nil
}

// fetchTargetToo follows the fetch of another branch, which may have newer commits of the target.
// Those are not the task's work. After a failure they count as that, and show in the review.
func (s *Service) fetchTargetToo(ctx context.Context, p snapshot) {
	if p.w.Target == "" {
		_ = s.Projects.FetchBase(ctx, p.repo, p.w.Base)
		return
	}
	_, _, _ = prefetchUpstream(ctx, p.repo, p.w.Target)
}

// fastForwardTarget moves the user's branch on to what was fetched, where that harms nothing, and says what it did.
func (p snapshot) fastForwardTarget(ctx context.Context, upstream string) (notes []string) {
	if p.w.Target == "" {
		return nil
	}
	commits, err := p.repo.FastForward(ctx, p.w.Target, upstream)
	ledger.Log(p.ID).Info("catching the target up", "target", p.w.Target, "commits", commits, "refused", err != nil)
	if err != nil {
		return []string{fmt.Sprintf("Your branch %s was left where it is. %v", p.w.Target, err)}
	}
	if commits > 0 {
		return []string{fmt.Sprintf("Your branch %s moved on by %s, to %s.", p.w.Target, task.Count(commits, "commit"), upstream)}
	}
	return nil
}

// moveBeforePush updates a task that stands on commits which its target no longer has, or which
// the branch of its pull request lacks, so that they are not published. into may be "".
func (s *Service) moveBeforePush(ctx context.Context, ref task.Ref, into string) (notes []string, err error) {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpPush)
	if err != nil {
		return nil, err
	}
	defer release()
	p, err := s.takeSnapshot(ctx, t, "")
	if err != nil {
		return nil, err
	}
	var request api.UpdateFromBase
	// A branch that is unknown here is for the forge to judge.
	if name, err := p.repo.TargetName(ctx, p.w, into); err == nil && name != p.w.Target {
		request.Onto = name
		p.w.Target = name
	}
	// A base on a remote may have been rewritten there. If that cannot be reached, the push says so.
	_ = s.Projects.FetchBase(ctx, p.repo, cmp.Or(p.w.Target, p.w.Base))
	if request.From, err = p.updateBeforePush(ctx); err != nil || request.From == "" {
		return nil, err
	}
	// The commits may have been merged on the remote. If it cannot be reached, the push says so.
	_ = s.fetchIfAhead(ctx, p)
	if request.From, err = p.updateBeforePush(ctx); err != nil || request.From == "" {
		return nil, err
	}
	_, u, err := s.takeIn(ctx, t, updateRequest{UpdateFromBase: request})
	if refusal, refused := errors.AsType[*task.Refusal](err); refused && refusal.Code == task.CodeConflict && request.From != p.w.Target {
		refusal.Action = task.ActionCatchUp
	}
	if err != nil {
		return nil, err
	}
	notes = []string{fmt.Sprintf("The task stood on %s that %s lacks, so its own change was moved onto that branch first.", task.Count(u.Omitted, "commit"), u.From)}
	if p.w.Pushed != nil {
		notes = append(notes, "Drover never forces a push, so what you pushed before stays in the branch's history. A squash merge leaves that out.")
	}
	return notes, nil
}

func (p snapshot) updateBeforePush(ctx context.Context) (string, error) {
	return p.repo.UpdateBeforePush(ctx, p.withEarlierWork(), p.checkpoint.Commit)
}

// checkStillOnTarget refuses a push whose target was rewritten after moveBeforePush had looked.
func (p snapshot) checkStillOnTarget(ctx context.Context) error {
	from, err := p.updateBeforePush(ctx)
	if from != "" {
		return task.Refuse(task.CodeChanged, "%s was rewritten while the checks ran, so nothing was pushed. Push again.", from)
	}
	return err
}
