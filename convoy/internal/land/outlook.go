package land

import (
	"context"
	"reflect"
	"slices"
	"time"

	"drover/convoy/task"
	"drover/worktree"
)

const (
	// outlookPause is how soon a commit made outside Drover is noticed.
	outlookPause = 2 * time.Second
	// outlookRest lets a burst of changes gather into one look.
	outlookRest = 200 * time.Millisecond
	// maxOutlooks bounds how many of the newest open tasks are looked at, and
	// maxRivals how many of one target's are compared in pairs.
	maxOutlooks = 200
	maxRivals   = 50
)

// outlook is true of a task for as long as it has this checkpoint.
type outlook struct {
	task.Outlook
	checkpoint string
}

// watchOutlooks keeps every open task's outlook true. While nothing moves, it starts no process.
func (s *Service) watchOutlooks() {
	ctx := s.state.ctx
	news, cancel := s.Ledger.Feed.Subscribe()
	defer cancel()
	forecasts := forecaster{service: s}
	var open []task.Task
	for stored := true; ctx.Err() == nil; {
		if stored {
			// Each merge would outdate the outlooks of all the tasks that wait behind it.
			open = s.mergeable(func(t task.Task) bool { return !t.InMergeQueue().Pending() })
		}
		if !s.Unmerging() {
			s.publishOutlooks(forecasts.look(ctx, open))
		}
		pause, done := context.WithTimeout(ctx, outlookPause)
		stored = s.Ledger.Feed.NextStored(pause, news) == nil
		done()
		select {
		case <-ctx.Done():
		case <-time.After(outlookRest):
		}
	}
}

// mergeable returns the newest of the wanted open tasks that have work and a target, once for each workspace.
func (s *Service) mergeable(wanted func(task.Task) bool) []task.Task {
	open := slices.DeleteFunc(s.Ledger.OpenParts(), func(t task.Task) bool {
		return t.Workspace().Checkpoint == "" || t.Workspace().Target == "" || !wanted(t)
	})
	slices.SortStableFunc(open, func(a, b task.Task) int { return b.Created.Compare(a.Created) })
	return open[:min(len(open), maxOutlooks)]
}

func (s *Service) publishOutlooks(now map[task.Ref]outlook) {
	s.state.mu.Lock()
	before := s.state.outlooks
	s.state.outlooks = now
	s.state.mu.Unlock()
	for ref, o := range now {
		if !reflect.DeepEqual(before[ref], o) {
			s.Ledger.Feed.OutputGrew(ref.ID)
		}
	}
	for ref := range before {
		if _, still := now[ref]; !still {
			s.Ledger.Feed.OutputGrew(ref.ID)
		}
	}
}

// forecaster works out outlooks, and remembers what the last look needed.
type forecaster struct {
	service   *Service
	repos     memo[string, *worktree.Repo]
	forecasts memo[premise, *worktree.Forecast]
	clashes   memo[[2]string, []string]
}

// premise is all that a forecast depends on.
type premise struct {
	checkpoint, target, position string
	mergedOnForge                bool
	// underlying counts the open tasks that the work stands on.
	underlying int
}

// memo keeps answers from one round to the next, and forgets those not asked for again.
type memo[K comparable, V any] struct{ last, now map[K]V }

func (m *memo[K, V]) nextRound() {
	m.last = m.now
	m.now = map[K]V{}
}

// get does not keep the answer of work that failed.
func (m *memo[K, V]) get(key K, work func() (V, error)) V {
	value, known := m.now[key]
	if !known {
		value, known = m.last[key]
	}
	if !known {
		var err error
		if value, err = work(); err != nil {
			return value
		}
	}
	m.now[key] = value
	return value
}

// forecastMerge is a task with its forecast.
type forecastMerge struct {
	snapshot
	worktree.Forecast
}

func (s *forecaster) look(ctx context.Context, open []task.Task) map[task.Ref]outlook {
	rivals := s.forecastAll(ctx, open)
	outlooks := map[task.Ref]outlook{}
	for _, p := range rivals {
		o := p.Outlook()
		o.Clashes = s.clashesOf(s.service.TaskEnv.ForTask(ctx, p.ID), p, rivals)
		outlooks[p.Ref()] = outlook{o, p.checkpoint.Commit}
	}
	return outlooks
}

func (s *forecaster) forecastAll(ctx context.Context, open []task.Task) (found []*forecastMerge) {
	s.repos.nextRound()
	s.forecasts.nextRound()
	s.clashes.nextRound()
	positions := memo[[2]string, string]{now: map[[2]string]string{}}
	for _, t := range open {
		// Another Git than the one on the task's PATH may be too old for the repository.
		ctx := s.service.TaskEnv.ForTask(ctx, t.ID)
		w := *t.Workspace()
		repo := s.repos.get(w.Repo, func() (*worktree.Repo, error) { return s.service.Git.Open(ctx, w.Repo) })
		if repo == nil {
			continue
		}
		p := snapshot{Task: t, w: w, repo: repo, checkpoint: worktree.Checkpoint{Commit: w.Checkpoint}}
		position := positions.get([2]string{w.Repo, w.Target}, func() (string, error) { return repo.Position(ctx, w.Target) })
		given := premise{
			checkpoint: w.Checkpoint, target: w.Target, position: position + s.service.lastFetched(w),
			mergedOnForge: w.PullRequest != nil && w.PullRequest.State == task.PullMerged,
			underlying:    len(s.service.Ledger.Underlying(t, w.Project)) + len(s.service.openUnder(t)),
		}
		f := s.forecasts.get(given, func() (*worktree.Forecast, error) {
			p.earlierWork = s.service.findEarlierWork(ctx, p)
			if f, err := p.foresee(ctx, p.withEarlierWork(), ""); err == nil {
				// The target may have been renamed.
				return &f, s.service.storeTarget(t, f.Target)
			}
			// Such as a deleted target. A merge says so, and asking again would not help.
			return nil, nil
		})
		if f != nil {
			found = append(found, &forecastMerge{p, *f})
		}
	}
	return found
}

func (s *forecaster) clashesOf(ctx context.Context, p *forecastMerge, all []*forecastMerge) (clashes []task.Clash) {
	rivals := slices.DeleteFunc(slices.Clone(all), func(other *forecastMerge) bool {
		return other.w.Repo != p.w.Repo || other.Target != p.Target || other.LandedIn != ""
	})
	rivals = rivals[:min(len(rivals), maxRivals)]
	if !slices.Contains(rivals, p) {
		return nil
	}
	for _, other := range rivals {
		if other.ID == p.ID || slices.Contains(p.BuiltOn, other.ID) || slices.Contains(other.BuiltOn, p.ID) {
			continue
		}
		a := p.checkpoint.Commit
		b := other.checkpoint.Commit
		files := s.clashes.get([2]string{min(a, b), max(a, b)}, func() ([]string, error) {
			files, _ := p.repo.Clash(ctx, p.Forecast, other.Forecast) // Tasks with no history in common do not clash.
			return files, nil
		})
		if files != nil {
			clashes = append(clashes, task.Clash{Task: other.ID, Title: other.Title, Files: files})
		}
	}
	return clashes
}

// clashesOf compares a worktree as it is now with the other open tasks.
func (s *Service) clashesOf(ctx context.Context, p snapshot, f worktree.Forecast) []task.Clash {
	open := s.mergeable(func(t task.Task) bool {
		return t.ID != p.ID && t.Workspace().Repo == p.w.Repo && t.Workspace().Target == f.Target
	})
	forecasts := forecaster{service: s}
	mine := &forecastMerge{p, f}
	return forecasts.clashesOf(ctx, mine, append([]*forecastMerge{mine}, forecasts.forecastAll(ctx, open[:min(len(open), maxRivals)])...))
}
