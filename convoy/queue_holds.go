package convoy

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"drover/convoy/task"
)

// turn is an attempt or a second opinion, in the queue or in a slot.
type turn struct {
	// key is the task's id, or the key of its opinion.
	key task.ID
	// task is the record as it was when the turn was queued or last edited.
	task task.Task
	// attempt is the task's last, or its opinion's.
	attempt *task.Attempt
	hold    hold
	// waits counts the calls in which a running turn waits for its subtasks.
	waits int
}

func turnOf(key task.ID, t task.Task) *turn {
	if key != t.ID {
		return &turn{key: key, task: t, attempt: &t.LastOpinion().Attempt}
	}
	return &turn{key: key, task: t, attempt: t.Last()}
}

func (t *turn) opinion() bool { return t.key != t.task.ID }

// hold is why a turn waits. The zero value lets it start.
type hold struct {
	rule task.Hold
	// why is a sentence with no full stop.
	why string
	// timed says that the hold can end with nothing running and nobody acting,
	// so the engine must stay for it.
	timed bool
}

// round is one pass over the queue.
type round struct {
	*Engine
	now time.Time
	// running holds the turns that have a slot, those started in this round included.
	running []*turn
	// convoys holds those that this round has read.
	convoys map[task.ConvoyID]task.Convoy
	// scheduleHolds holds what this round has found of each schedule's budget.
	scheduleHolds map[string]string
	// day is read once a round, if there is a budget for it.
	day *task.Allowance
}

// count returns how many running turns meet a condition.
func (r *round) count(met func(*turn) bool) (n int) {
	for _, t := range r.running {
		if met(t) {
			n++
		}
	}
	return n
}

// holdOf asks each rule in order, and the first that holds gives the reason. So
// what lasts longest comes first. Rules run under Engine.mu, after every change
// to a task: they may read the store, and must wait for nothing else.
func (r *round) holdOf(t *turn) hold {
	r = r.seenBy(t)
	for _, rule := range []func(*turn) hold{
		r.storeInTrouble,
		r.predecessor,
		r.environment,
		r.subtasksAtWork,
		r.canary,
		r.pausedByUser,
		r.taskBudget,
		r.scheduleBudgetSpent,
		r.dayBudget,
		r.quota,
		r.reviewLimit,
		r.disk,
		r.memory,
		r.agentLimit,
		r.projectLimit,
		r.convoyLimit,
		r.slotsFull,
	} {
		if h := rule(t); h.why != "" {
			return h
		}
	}
	return hold{}
}

func (r *round) slotsFull(*turn) hold {
	if len(r.running) < r.slots {
		return hold{}
	}
	return hold{rule: task.HoldSlots, why: "Waiting for one of " + task.Count(r.slots, "slot")}
}

func (r *round) pausedByUser(*turn) hold {
	if !r.keeper.Paused {
		return hold{}
	}
	return hold{rule: task.HoldPaused, why: "The queue is paused"}
}

func (r *round) taskBudget(t *turn) hold {
	if a := r.allowance(&t.task); a.Spent() && !t.opinion() {
		return hold{rule: task.HoldTaskBudget, why: "Its budget is spent (" + a.String() + ")"}
	}
	return hold{}
}

func (r *round) dayBudget(*turn) hold {
	if r.keeper.settings().DayBudget == (task.Budget{}) {
		return hold{}
	}
	if r.day == nil {
		day, _ := r.today() // What cannot be read is unknown, and unknown holds nothing.
		r.day = &day
	}
	if !r.day.Spent() {
		return hold{}
	}
	return hold{rule: task.HoldDayBudget, why: "Waiting for tomorrow: today's budget is spent (" + r.day.String() + ")", timed: true}
}

// quota lets through what the user asked of a task that exists: they may know better.
func (r *round) quota(t *turn) hold {
	a := t.attempt
	pause, _ := r.keeper.pauseOf(a.Login())
	if asked := t.opinion() || a.Number > 1 && a.Cause == "" && a.CheckRetry == 0; asked || !pause.Until.After(r.now) {
		return hold{}
	}
	return hold{rule: task.HoldQuota, why: "Usage limit: " + a.Login().String() + " goes on " + r.keeper.moment(pause.Until), timed: true}
}

// reviewLimit holds only new tasks, since a further turn or a subtask adds no result to the pile.
func (r *round) reviewLimit(t *turn) hold {
	limit := r.keeper.settings().ReviewLimit
	if limit == 0 || t.opinion() || t.attempt.Number > 1 || t.task.Parent != "" {
		return hold{}
	}
	results := r.count(func(other *turn) bool { return !other.opinion() })
	for tally, tasks := range r.store.Counts() {
		if tally.Group == task.GroupReady {
			results += tasks
		}
	}
	if results < limit {
		return hold{}
	}
	return hold{rule: task.HoldReview, why: "Waiting for your review: at most " + task.Count(limit, "result") + " may pile up"}
}

// disk holds a turn whose worktree's disk is nearly full, where it could lose its work.
func (r *round) disk(t *turn) hold {
	free, measured := r.keeper.freeDisk[diskFolder(t)]
	if !measured {
		return hold{rule: task.HoldDisk, why: "Measuring the free space", timed: true}
	}
	settings, err := r.diskSettings()
	if err != nil || free == nil || *free/1e6 >= int64(settings.MinFreeMB) {
		return hold{}
	}
	return hold{rule: task.HoldDisk, why: "Waiting for disk space: less than " + task.Bytes(int64(settings.MinFreeMB)*1e6) + " is free", timed: true}
}

// memory never holds the only turn, so that a small computer still gets through its queue.
func (r *round) memory(*turn) hold {
	free, least := r.keeper.freeMemory, int64(r.keeper.settings().MinFreeMemoryMB)
	if len(r.running) == 0 || free == nil || *free/1e6 >= least {
		return hold{}
	}
	return hold{rule: task.HoldMemory, why: "Waiting for memory: less than " + task.Bytes(least*1e6) + " is available"}
}

func (r *round) agentLimit(t *turn) hold {
	s, agent := r.keeper.settings(), t.attempt.Agent
	limit := cmp.Or(s.AgentLimits[agent], s.PerAgent)
	if limit == 0 || r.count(func(other *turn) bool { return other.attempt.Agent == agent }) < limit {
		return hold{}
	}
	return hold{rule: task.HoldAgentLimit, why: fmt.Sprintf("Waiting for %s, which runs %d at once", agent, limit)}
}

func (r *round) projectLimit(t *turn) hold {
	s := r.keeper.settings()
	for _, w := range t.task.Workspaces {
		limit := cmp.Or(s.ProjectLimits[w.Project], s.PerProject)
		shares := func(other *turn) bool { return workspaceIn(other.task, w.Project) != nil }
		if limit > 0 && r.count(shares) >= limit {
			return hold{rule: task.HoldProjectLimit, why: fmt.Sprintf("Waiting for %s, which runs %d at once", filepath.Base(w.Repo), limit)}
		}
	}
	return hold{}
}
