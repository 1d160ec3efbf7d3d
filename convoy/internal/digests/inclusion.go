package digests

import (
	"context"
	"slices"

	"drover/convoy/api"
	"drover/convoy/gate"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// SetInclusion leaves tasks out or takes them in. It changes none if any is refused.
func (s *Service) SetInclusion(_ context.Context, request api.SetInclusion) ([]api.Task, error) {
	tasks, err := s.findToInclude(request)
	if err != nil {
		return nil, err
	}
	if request.Inclusion == task.Included {
		// First, so that a race never has two winners.
		if err := s.unchooseRivals(tasks); err != nil {
			return nil, err
		}
	}
	var summaries []api.Task
	for _, t := range tasks {
		accepted := slices.DeleteFunc(s.acceptable(t), func(id string) bool { return !slices.Contains(request.Accept, id) })
		t, err := s.Ledger.Update(t.ID, func(t *task.Task) error {
			t.Inclusion = request.Inclusion
			for i := range t.Workspaces {
				for _, id := range accepted {
					t.Workspaces[i].Accept(id)
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		ledger.Log(t.ID).Info("the user's say on landing", "inclusion", request.Inclusion, "accepted", len(accepted))
		if len(accepted) > 0 {
			s.Ledger.AnnounceFollowers(t.ID)
		}
		summaries = append(summaries, s.Ledger.Summarize(t))
	}
	return summaries, nil
}

// findToInclude returns each of the named tasks once, or refuses them all.
func (s *Service) findToInclude(request api.SetInclusion) (tasks []task.Task, err error) {
	if !slices.Contains([]task.Inclusion{"", task.Excluded, task.Included}, request.Inclusion) {
		return nil, task.Refuse(task.CodeInvalid, "%q is neither %s nor %s.", task.OneLine(string(request.Inclusion), 40), task.Included, task.Excluded)
	}
	if len(request.Tasks) == 0 {
		return nil, task.Refuse(task.CodeInvalid, "No task was named; choose the tasks to leave out or take in.")
	}
	var known []string
	for _, name := range request.Tasks {
		t, err := s.Store.FindTask(task.ParseRef(name).ID)
		if err != nil {
			return nil, err
		}
		rival := slices.IndexFunc(tasks, func(other task.Task) bool { return gate.Rivals(t, other) })
		switch {
		case t.State.Closed():
			return nil, task.Refuse(task.CodeWrongState, "Task %s is %s, so it is not in the digest.", t.ID, t.State)
		case t.InMergeQueue().Pending():
			return nil, task.Refuse(task.CodeWrongState, "Task %[1]s is in the merge queue; `drover merge-queue remove %[1]s` takes it out.", t.ID)
		case rival >= 0 && request.Inclusion == task.Included:
			return nil, task.Refuse(task.CodeRace, "Only one task of a race lands; choose either %s or %s.", tasks[rival].ID, t.ID)
		case !slices.ContainsFunc(tasks, func(other task.Task) bool { return other.ID == t.ID }):
			tasks = append(tasks, t)
			known = append(known, s.acceptable(t)...)
		}
	}
	for _, id := range request.Accept {
		if !slices.Contains(known, id) {
			return nil, task.Refuse(task.CodeChanged, "These tasks have no weakened check or likely secret %q, or it has changed. Look at the digest again.", task.OneLine(id, 40))
		}
	}
	return tasks, nil
}

// acceptable returns the ids of what holds a task, and of what the user has accepted before.
func (s *Service) acceptable(t task.Task) (ids []string) {
	held := s.Ledger.Held(t)
	if t.Rehearsal != nil && t.Rehearsal.Refusal != nil {
		held = append(held, t.Rehearsal.Refusal.Held...)
		for _, found := range t.Rehearsal.Refusal.Secrets {
			ids = append(ids, found.ID)
		}
	}
	for _, found := range held {
		ids = append(ids, found.ID)
	}
	for _, w := range t.Workspaces {
		ids = append(ids, w.Accepted...)
	}
	return ids
}

func (s *Service) unchooseRivals(winners []task.Task) error {
	open, err := s.Store.OpenTasks()
	if err != nil {
		return err
	}
	for _, other := range open {
		if !isChosen(other) || !slices.ContainsFunc(winners, func(t task.Task) bool { return gate.Rivals(t, other) }) {
			continue
		}
		_, err := s.Ledger.Update(other.ID, func(t *task.Task) error {
			t.Inclusion = ""
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
