// Package night answers one question: will anything more happen without the user?
package night

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"drover/convoy/api"
	"drover/convoy/claim"
	"drover/convoy/internal/checks"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/rehearsals"
	"drover/convoy/task"
	"drover/store"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store      *store.Store
	Ledger     *ledger.Ledger
	Queue      *queue.Queue
	Checks     *checks.Service
	Rehearsals *rehearsals.Service

	// reading keeps an older reading from replacing a newer one.
	reading claim.One
	latest  atomic.Pointer[Reading]
}

// Reading is where every open task stood at one moment.
type Reading struct {
	// Tasks leaves out drafts.
	Tasks []Entry
	// nights has the key "" for all projects.
	nights map[task.ProjectID]api.Night
	// counts are the store's at that moment.
	counts map[store.Tally]int
	// torn says that the store kept changing while it was read.
	torn bool
}

// Entry is a task with its standing.
type Entry struct {
	task.Task
	Standing Standing
}

// Of returns the night of one project or, for "", that of all.
func (r *Reading) Of(project task.ProjectID) api.Night {
	if night, found := r.nights[project]; found {
		return night
	}
	return api.Night{Project: project, Done: true}
}

// Latest returns the last reading, which may be a moment old. It reads nothing.
func (s *Service) Latest() *Reading {
	if latest := s.latest.Load(); latest != nil {
		return latest
	}
	return &Reading{}
}

// Describe adds the nights to a status. It reads only memory.
func (s *Service) Describe(status *api.Status) {
	latest := s.Latest()
	nights := map[task.ProjectID]api.Night{"": latest.Of("")}
	maps.Copy(nights, latest.nights)
	// Work that has come since that reading must not be shown beside a night that is done.
	for tally, tasks := range s.Store.Counts() {
		if tasks <= latest.counts[tally] || tally.Group != task.GroupQueued && tally.Group != task.GroupWorking {
			continue
		}
		for _, project := range append(tally.LinkedProjects(), tally.Project, "") {
			night := latest.Of(project)
			night.Done = false
			nights[project] = night
		}
	}
	status.Night = nights[""]
	for _, project := range slices.Sorted(maps.Keys(nights))[1:] {
		status.Nights = append(status.Nights, nights[project])
	}
}

// mostTries bounds how often a reading begins again because the store has changed under it.
const mostTries = 3

// Read takes a new reading. The store, the queue and the rehearsal cannot be read in one step, so
// it counts only if nothing was stored meanwhile. Otherwise it finds no night done that was not before.
func (s *Service) Read(ctx context.Context) (*Reading, error) {
	release, err := s.reading.Take(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	r := &Reading{torn: true}
	for try := 0; r.torn && try < mostTries; try++ {
		revision := s.Store.Revision()
		r.counts = s.Store.Counts()
		if r.Tasks, err = s.judgeAll(ctx); err != nil {
			return nil, err
		}
		r.torn = s.Store.Revision() != revision
	}
	before := s.Latest()
	r.nights = count(r.Tasks)
	for project, night := range r.nights {
		night.Done = night.Working == 0 && (!r.torn || before.Of(project).Done)
		r.nights[project] = night
	}
	s.latest.Store(r)
	if !reflect.DeepEqual(r.nights, before.nights) || !maps.Equal(r.counts, before.counts) {
		s.Ledger.Feed.StatusChanged()
	}
	return r, nil
}

func count(tasks []Entry) map[task.ProjectID]api.Night {
	nights := map[task.ProjectID]api.Night{"": {}}
	for _, t := range tasks {
		projects := []task.ProjectID{""}
		for _, w := range t.Workspaces {
			projects = append(projects, w.Project)
		}
		for _, project := range projects {
			night := nights[project]
			night.Project = project
			switch t.Standing {
			case Working:
				night.Working++
			case Ready:
				night.Ready++
			case NeedsYou:
				night.NeedsYou++
			case Held:
				night.Held++
			case Stopped:
				night.Stopped++
			}
			nights[project] = night
		}
	}
	return nights
}

// Night returns the night of one project or, for "", that of all. With wait, it does so once that is done.
func (s *Service) Night(ctx context.Context, project task.ProjectID, wait bool) (night api.Night, err error) {
	if project != "" {
		if _, err := s.Store.Project(project); err != nil {
			return night, err
		}
	}
	err = s.follow(ctx, func(r *Reading, err error) bool {
		if err != nil {
			return true
		}
		night = r.Of(project)
		night.Done = night.Done && !r.torn
		return night.Done || !wait && (!r.torn || night.Working > 0)
	})
	return night, err
}

// Keep takes a reading after every change, until ctx ends.
func (s *Service) Keep(ctx context.Context) {
	// A store that cannot be read is reported in the status.
	_ = s.follow(ctx, func(*Reading, error) bool { return false })
}

// leastPause lets the changes of a busy engine gather into one reading.
const leastPause = 20 * time.Millisecond

// follow hands over a reading now and after each change, until enough says so.
func (s *Service) follow(ctx context.Context, enough func(*Reading, error) bool) error {
	changes, unsubscribe := s.Ledger.Feed.Subscribe()
	defer unsubscribe()
	for {
		began := time.Now()
		r, err := s.Read(ctx)
		if enough(r, err) {
			return err
		}
		// With very many tasks, reading takes no more than a tenth of one core.
		pause := min(max(leastPause, 9*time.Since(began)), time.Second)
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
		// Not every write to the store is announced, so a torn reading does not wait for that.
		if err == nil && r.torn {
			continue
		}
		if err := s.Ledger.Feed.NextStored(ctx, changes); err != nil {
			return err
		}
	}
}
