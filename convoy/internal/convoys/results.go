package convoys

import (
	"context"

	"drover/convoy/api"
	"drover/convoy/fleet"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
)

// Convoys lists the newest convoys. A limit of 0 is none.
func (s *Service) Convoys(_ context.Context, limit int) ([]api.Convoy, error) {
	stored, err := s.Store.Convoys()
	if limit > 0 {
		stored = stored[:min(limit, len(stored))]
	}
	convoys := make([]api.Convoy, len(stored))
	for i := 0; err == nil && i < len(stored); i++ {
		convoys[i], err = s.describeConvoy(stored[i])
	}
	return convoys, err
}

func (s *Service) describeConvoy(c task.Convoy) (api.Convoy, error) {
	tasks, err := s.Store.Members(c)
	described := api.Convoy{Convoy: c}
	for _, t := range tasks {
		described.Progress.Add(t.State)
	}
	return described, err
}

// Convoy returns a convoy's results. With fresh it looks at every worktree.
func (s *Service) Convoy(ctx context.Context, prefix task.ConvoyID, fresh bool) (d api.ConvoyDetail, err error) {
	if d.Convoy.Convoy, err = s.Store.FindConvoy(prefix); err != nil {
		return d, err
	}
	tasks, err := s.Store.Members(d.Convoy.Convoy)
	if err != nil {
		return d, err
	}
	for _, m := range s.inspect(ctx, tasks, fresh) {
		result := api.Result{Task: s.Ledger.Summarize(m.Task), Patch: m.patch.Name, Reviewed: m.reviewed}
		if m.unread != nil {
			result.Problem = m.unread.Error()
		}
		for _, attempt := range m.Attempts {
			if attempt.Verdict != nil && !attempt.Started.IsZero() {
				result.Seconds += attempt.Ended.Sub(attempt.Started).Seconds()
				result.Spent = result.Spent.Plus(attempt.Verdict.Usage)
				if attempt.Verdict.Usage.CostUSD == nil {
					result.Unpriced++
				}
			}
		}
		d.Progress.Add(m.State)
		d.Results = append(d.Results, result)
	}
	return d, ctx.Err()
}

// member is a task of a convoy, with its work.
type member struct {
	task.Task
	patch    fleet.Patch
	reviewed bool
	unread   error
}

// inspect finds each task's patch. A patch is reviewed for as long as some task
// both has it and was last reviewed with just those files.
func (s *Service) inspect(ctx context.Context, tasks []task.Task, fresh bool) []member {
	members := make([]member, len(tasks))
	fleet.Each(len(tasks), func(i int) {
		m := &members[i]
		m.Task = tasks[i]
		if !m.State.Active() && m.EverStarted() {
			m.unread = s.readPatch(ctx, m, fresh)
		}
	})
	reviewed := map[string]bool{}
	for _, m := range members {
		if seen := m.Workspace().Review.Reviewed; m.patch.Name != "" && seen.Base == m.patch.From && seen.Tree == m.patch.To {
			reviewed[m.patch.Name] = true
		}
	}
	for i, m := range members {
		members[i].reviewed = reviewed[m.patch.Name]
	}
	return members
}

func (s *Service) readPatch(ctx context.Context, m *member, fresh bool) error {
	last, current := s.patches.Last(m.Task)
	if current && (!fresh || m.State.Closed()) {
		m.patch = last
		return nil
	}
	repo, err := s.Git.Open(ctx, m.Workspaces[0].Repo)
	if err != nil {
		return err
	}
	from, to, err := workspace.AllWork(ctx, repo, m.Task)
	if err != nil {
		return err
	}
	if from != last.From || to != last.To {
		last = fleet.Patch{From: from, To: to}
		if last.Name, err = repo.Fingerprint(ctx, from, to); err != nil {
			return err
		}
	}
	t, err := s.Reviews.NoteWork(ctx, repo, m.Task, from, to)
	if err != nil || t.Workspaces[0].Checkpoint != m.Workspaces[0].Checkpoint || t.State.Active() {
		// It has moved on meanwhile, and that is announced.
		return err
	}
	m.Task = t
	m.patch = last
	s.patches.Remember(t, last)
	return nil
}
