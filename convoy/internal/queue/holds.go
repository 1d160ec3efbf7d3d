package queue

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/store"
)

// Hold is why work waits. The zero value lets it start.
type Hold struct {
	Rule task.Hold
	// Why is a sentence with no full stop.
	Why string
	// On is the predecessor that the hold is about, if there is one.
	On task.ID
	// Timed says that the hold can end with nothing running and nobody acting,
	// so the engine must stay for it.
	Timed bool
}

// round is one pass over the queue. It reads each fact from the store at most once.
type round struct {
	queue *Queue
	limits
	room room
	now  time.Time
	// running holds the work that has a slot, that which this round started included.
	running []*entry
	// aside holds the running turns that have none, oldest task first.
	aside []*entry
	// mayOverrun is set while the rules judge a turn that returns from waiting for a person.
	mayOverrun bool

	convoys   map[task.ConvoyID]task.Convoy
	batches   map[task.BatchID]BatchStanding
	schedules map[string]Hold
	today     func() (task.Allowance, error)
	minFreeMB func() int
}

func (q *Queue) newRound() *round {
	r := &round{queue: q, limits: q.limits, now: q.Now(), convoys: map[task.ConvoyID]task.Convoy{}, schedules: map[string]Hold{}}
	q.mu.Lock()
	r.room = q.room
	q.mu.Unlock()
	for _, s := range q.running {
		if s.aside {
			r.aside = append(r.aside, s.entry)
		} else {
			r.running = append(r.running, s.entry)
		}
	}
	slices.SortFunc(r.aside, func(a, b *entry) int { return a.task.Created.Compare(b.task.Created) })
	r.batches = map[task.BatchID]BatchStanding{}
	r.today = sync.OnceValues(q.today)
	r.minFreeMB = sync.OnceValue(func() int {
		settings, _ := q.Ledger.DiskSettings() // What cannot be read holds nothing.
		return settings.MinFreeMB
	})
	return r
}

type rule func(*round, *entry) Hold

// The first rule that holds gives the reason, so what lasts longest comes first.
var (
	agentRules = []rule{
		(*round).storeInTrouble,
		(*round).predecessor,
		(*round).subtasksAtWork,
		(*round).canary,
		(*round).environment,
		(*round).pausedByUser,
		(*round).batchLimits,
		(*round).taskBudget,
		(*round).scheduleBudget,
		(*round).dayBudget,
		(*round).loginPause,
		(*round).reviewLimit,
		(*round).disk,
		(*round).memory,
		(*round).agentLimit,
		(*round).projectLimit,
		(*round).convoyLimit,
		(*round).slotsFull,
	}
	// Checks spend nothing at a provider, so only the computer's limits hold them.
	checkRules = []rule{
		(*round).storeInTrouble,
		(*round).memory,
		(*round).projectLimit,
		(*round).convoyLimit,
		(*round).slotsFull,
	}
)

func (r *round) holdOf(e *entry) Hold {
	rules := agentRules
	if e.isChecks() {
		rules = checkRules
	}
	return r.seenBy(e).firstHold(rules, e)
}

func (r *round) firstHold(rules []rule, e *entry) Hold {
	for _, rule := range rules {
		if hold := rule(r, e); hold.Why != "" {
			return hold
		}
	}
	return Hold{}
}

// seenBy returns the round as an entry's limits count it. A subtask may use the slot
// of any parent that waits, or two parents could each hold what the other's
// subtask needs. Other tasks may not, so that the parent has it back afterwards.
func (r *round) seenBy(e *entry) *round {
	if e.task.Parent == "" {
		return r
	}
	seen := *r
	seen.running = slices.DeleteFunc(slices.Clone(r.running), func(other *entry) bool { return other.lent > 0 })
	return &seen
}

// count returns how much running work meets a condition.
func (r *round) count(met func(*entry) bool) (n int) {
	for _, e := range r.running {
		if met(e) {
			n++
		}
	}
	return n
}

func (r *round) storeInTrouble(*entry) Hold {
	if trouble := r.queue.Store.Trouble(); trouble != nil && !errors.Is(trouble, store.ErrDamaged) {
		return Hold{Rule: task.HoldDisk, Why: "Waiting until Drover's data folder can be written to"}
	}
	return Hold{}
}

func (r *round) environment(e *entry) Hold { return r.queue.EnvironmentHold(e.task) }

func (r *round) slotsFull(*entry) Hold {
	if r.hasRoom(len(r.running), r.slots) {
		return Hold{}
	}
	return Hold{Rule: task.HoldSlots, Why: "Waiting for one of " + task.Count(r.slots, "slot")}
}

func (r *round) pausedByUser(*entry) Hold {
	if !r.Paused {
		return Hold{}
	}
	return Hold{Rule: task.HoldPaused, Why: "The queue is paused"}
}

func (r *round) taskBudget(e *entry) Hold {
	if a := r.queue.Allowance(&e.task); a.Spent() && e.isTurn() {
		return Hold{Rule: task.HoldTaskBudget, Why: "Its budget is spent (" + a.String() + ")"}
	}
	return Hold{}
}

func (r *round) scheduleBudget(e *entry) Hold {
	id := e.task.Schedule
	if _, known := r.schedules[id]; !known && id != "" {
		r.schedules[id] = r.queue.ScheduleHold(id)
	}
	return r.schedules[id]
}

func (r *round) dayBudget(*entry) Hold {
	if r.settings().DayBudget == (task.Budget{}) {
		return Hold{}
	}
	day, _ := r.today() // What cannot be read is unknown, and unknown holds nothing.
	if !day.Spent() {
		return Hold{}
	}
	return Hold{Rule: task.HoldDayBudget, Why: "Waiting for tomorrow: today's budget is spent (" + day.String() + ")", Timed: true}
}

// reviewLimit holds only new tasks, since a further turn or a subtask adds no result to the pile.
func (r *round) reviewLimit(e *entry) Hold {
	limit := r.settings().ReviewLimit
	if limit == 0 || e.isOpinion() || e.attempt().Number > 1 || e.task.Parent != "" {
		return Hold{}
	}
	results := len(r.aside) + r.count(func(other *entry) bool { return !other.isOpinion() && !other.key.Trial })
	for tally, tasks := range r.queue.Store.Counts() {
		if tally.Group == task.GroupReady {
			results += tasks
		}
	}
	if results < limit {
		return Hold{}
	}
	return Hold{Rule: task.HoldReview, Why: "Waiting for your review: at most " + task.Count(limit, "result") + " may pile up"}
}

// disk holds a turn that would write to a disk which is nearly full, where it could lose its work.
func (r *round) disk(e *entry) Hold {
	least := int64(r.minFreeMB()) * 1e6
	for _, folder := range diskFolders(e.task) {
		free, measured := r.room.disk[folder]
		if !measured {
			return Hold{Rule: task.HoldDisk, Why: "Measuring the free space", Timed: true}
		}
		if free != nil && *free < least {
			return Hold{Rule: task.HoldDisk, Why: "Waiting for disk space: less than " + task.Bytes(least) + " is free at " + folder, Timed: true}
		}
	}
	return Hold{}
}

// memory never holds the only work, so that a small computer still gets through its queue.
// The CLIs that wait for a person hold further turns, which bounds their number, but never checks.
func (r *round) memory(e *entry) Hold {
	alone := len(r.running) == 0 && (len(r.aside) == 0 || e.isChecks())
	least := int64(r.settings().MinFreeMemoryMB) * 1e6
	if alone || r.room.memory == nil || *r.room.memory >= least {
		return Hold{}
	}
	return Hold{Rule: task.HoldMemory, Why: "Waiting for memory: less than " + task.Bytes(least) + " is available"}
}

func (r *round) agentLimit(e *entry) Hold {
	agent := e.attempt().Agent
	limit := cmp.Or(r.settings().AgentLimits[agent], r.settings().PerAgent)
	uses := func(other *entry) bool { return !other.isChecks() && other.attempt().Agent == agent }
	if limit == 0 || r.hasRoom(r.count(uses), limit) {
		return Hold{}
	}
	return Hold{Rule: task.HoldAgentLimit, Why: fmt.Sprintf("Waiting for %s, which runs %d at once", agent, limit)}
}

func (r *round) projectLimit(e *entry) Hold {
	for _, w := range e.task.Workspaces {
		limit := cmp.Or(r.settings().ProjectLimits[w.Project], r.settings().PerProject)
		shares := func(other *entry) bool { return ledger.WorkspaceIn(other.task, w.Project) != nil }
		if limit > 0 && !r.hasRoom(r.count(shares), limit) {
			return Hold{Rule: task.HoldProjectLimit, Why: fmt.Sprintf("Waiting for %s, which runs %d at once", task.ProjectName(w.Repo), limit)}
		}
	}
	return Hold{}
}
