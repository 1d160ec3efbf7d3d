package night

import (
	"context"
	"slices"

	"drover/convoy/gate"
	"drover/convoy/internal/queue"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
)

// Standing says whose move it is.
type Standing int

// The standings, which are those that [drover/convoy/api.Night] counts.
const (
	Working Standing = iota + 1
	Ready
	NeedsYou
	Held
	Stopped
)

var (
	// roomHolds end when other work does.
	roomHolds = []task.Hold{task.HoldSlots, task.HoldAgentLimit, task.HoldProjectLimit, task.HoldConvoyLimit}
	// lastingHolds keep the engine running, but are not waited for: a budget is spent, or the user has to free space.
	lastingHolds = []task.Hold{task.HoldDayBudget, task.HoldScheduleBudget, task.HoldDisk}
)

// judge works out one reading.
type judge struct {
	*Service
	open      map[task.ID]task.Task
	standings map[task.ID]Standing
	rehearsed map[task.ID]rehearsal.Standing
	paused    bool
	// anyRunning says that some turn or check is under way.
	anyRunning bool
}

func (s *Service) judgeAll(ctx context.Context) (entries []Entry, err error) {
	open, err := s.Store.OpenTasks()
	if err != nil {
		return nil, err
	}
	// The holds are then those of these very records, even in the instant after a turn has settled.
	s.Queue.Dispatch()
	j := judge{Service: s, open: map[task.ID]task.Task{}, standings: map[task.ID]Standing{}, paused: s.Queue.Status().Paused}
	if j.rehearsed, err = s.rehearsalOf(ctx, open); err != nil {
		return nil, err
	}
	open = slices.DeleteFunc(open, func(t task.Task) bool { return t.State == task.Draft })
	for _, t := range open {
		j.open[t.ID] = t
		j.anyRunning = j.anyRunning || t.State.Group() == task.GroupWorking
	}
	for _, t := range open {
		entries = append(entries, Entry{Task: t, Standing: j.standingOf(t.ID)})
	}
	return entries, nil
}

func (s *Service) rehearsalOf(ctx context.Context, open []task.Task) (map[task.ID]rehearsal.Standing, error) {
	if !slices.ContainsFunc(open, func(t task.Task) bool { return rehearsal.TakesPart(&t) }) {
		return nil, nil
	}
	plan, err := s.Rehearsals.Plan(ctx)
	standings := map[task.ID]rehearsal.Standing{}
	for _, line := range plan.Lines {
		standings[line.Task.ID] = line.Standing
	}
	// Handing a task over to the user is a job too.
	for _, job := range plan.Jobs {
		standings[job.Task.ID] = rehearsal.Pending
	}
	return standings, err
}

// standingOf returns 0 for a task that is closed, or a draft.
func (j *judge) standingOf(id task.ID) Standing {
	t, open := j.open[id]
	if standing, known := j.standings[id]; known || !open {
		return standing
	}
	// Tasks that wait for each other would wait for ever.
	j.standings[id] = Held
	j.standings[id] = j.decide(t)
	return j.standings[id]
}

func (j *judge) decide(t task.Task) Standing {
	switch {
	case j.goesOn(t):
		return Working
	case t.State == task.Queued, t.State == task.Running, t.State == task.Checking:
		return Held
	case t.State == task.Stopped:
		return Stopped
	case t.State == task.Ready && !j.leftToUser(t):
		return Ready
	}
	return NeedsYou
}

// leftToUser reports whether the rehearsal cannot land a ready task until the user acts. The loser of a race needs nobody.
func (j *judge) leftToUser(t task.Task) bool {
	switch j.rehearsed[t.ID] {
	case rehearsal.Unchecked:
		return true
	case rehearsal.Race:
		for _, other := range j.open {
			if other.Inclusion == task.Included && gate.Rivals(t, other) {
				return false
			}
		}
		return true
	case rehearsal.NeedsUser:
		r := t.Rehearsal
		return r == nil || r.Refusal == nil || r.Refusal.Code != task.CodeRace
	}
	return false
}

// goesOn reports whether something runs for a task, or will with nobody acting.
func (j *judge) goesOn(t task.Task) bool {
	if o := t.LastOpinion(); o != nil && o.State().Active() && j.getsItsTurn(t, queue.Key{Task: t.ID, Opinion: len(t.Opinions)}) {
		return true
	}
	switch {
	case t.State == task.Waiting:
		// On autopilot the wait is short, and the turn then goes on without an answer.
		return t.Autopilot.On()
	case t.State == task.Running && j.Queue.LendsSlot(t.ID):
		return j.subtasksWillEnd(t)
	case t.State.Active():
		return j.getsItsTurn(t, queue.Key{Task: t.ID})
	case !t.Parked.IsZero():
		at, _ := j.Queue.Resumption(&t)
		return !j.paused && !at.IsZero()
	}
	return j.rehearsed[t.ID] == rehearsal.Pending || t.InMergeQueue().Pending() || j.Checks.TrialOf(t.ID).Why != ""
}

// getsItsTurn reports whether work has started, or its hold will end with nobody acting.
func (j *judge) getsItsTurn(t task.Task, key queue.Key) bool {
	hold := j.Queue.HoldOn(key)
	switch {
	case hold.Why == "" || slices.Contains(roomHolds, hold.Rule):
		return true
	case slices.Contains(lastingHolds, hold.Rule):
		return false
	case hold.Timed:
		return !j.paused
	}
	switch hold.Rule {
	case task.HoldAfter, task.HoldAfterConflict:
		return j.anyWorking(append(t.Predecessors(), hold.On))
	case task.HoldSubtasks:
		return j.subtasksWillEnd(t)
	case task.HoldCanary:
		convoy, _ := j.Store.FindConvoy(t.Convoy) // The queue has just read it.
		return j.standingOf(convoy.Canary) == Working
	case task.HoldReview, task.HoldMemory:
		// A turn that ends frees its memory and, if it fails, its place on the pile.
		return j.anyRunning
	}
	return false
}

func (j *judge) anyWorking(ids []task.ID) bool {
	return slices.ContainsFunc(ids, func(id task.ID) bool { return j.standingOf(id) == Working })
}

// subtasksWillEnd is false while all the subtasks that have yet to end wait for the user.
func (j *judge) subtasksWillEnd(t task.Task) bool {
	var unsettled []task.ID
	for _, subtask := range t.Subtasks {
		if child, open := j.open[subtask.ID]; open && queue.Unsettled([]task.Task{child}) > 0 {
			unsettled = append(unsettled, child.ID)
		}
	}
	return len(unsettled) == 0 || j.anyWorking(unsettled)
}
