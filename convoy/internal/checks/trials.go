package checks

import (
	"drover/convoy/task"
)

// RunningTrial says where a trial is running, and why.
type RunningTrial struct{ Where, Why string }

// ShowTrial puts a trial in its task's summary, until hide is called.
func (s *Service) ShowTrial(id task.ID, trial RunningTrial) (hide func()) {
	s.mu.Lock()
	if s.trials == nil {
		s.trials = map[task.ID]RunningTrial{}
	}
	s.trials[id] = trial
	s.mu.Unlock()
	s.Ledger.Feed.TaskChanged(id)
	return func() {
		s.mu.Lock()
		delete(s.trials, id)
		s.mu.Unlock()
		s.Ledger.Feed.TaskChanged(id)
	}
}

func (s *Service) TrialOf(id task.ID) RunningTrial {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trials[id]
}
