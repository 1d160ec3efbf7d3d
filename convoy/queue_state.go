package convoy

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

const defaultMinFreeMemoryMB = 200

func (k *keeper) settings() task.QueueSettings {
	return *cmp.Or(k.Settings, &task.QueueSettings{MinFreeMemoryMB: defaultMinFreeMemoryMB, KeepAwake: true})
}

// loadQueue reads what the last engine left, before anything runs.
func (e *Engine) loadQueue() (err error) {
	if e.keeper.Queue, err = e.store.Queue(); err != nil {
		return err
	}
	settled, _, err := e.store.Tasks(store.Query{Group: task.GroupNeedsYou})
	for _, t := range settled {
		if !t.Parked.IsZero() {
			e.keeper.parked[t.ID] = true
		}
	}
	return err
}

// requeue lines up the stored tasks as the user arranged them, and then by age.
func (e *Engine) requeue(queued []task.Task) {
	e.mu.Lock()
	rank := func(t task.Task) int {
		if at := slices.Index(e.keeper.Order, t.ID); at >= 0 && !t.Last().Queued.After(e.keeper.Arranged) {
			return at
		}
		return len(e.keeper.Order)
	}
	slices.SortStableFunc(queued, func(a, b task.Task) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Last().Queued.Compare(b.Last().Queued))
	})
	for _, t := range queued {
		e.lineUp(t.ID)
	}
	e.mu.Unlock()
	e.redispatch()
}

// changeQueue stores a change to the queue's record. The caller holds e.mu.
func (e *Engine) changeQueue(change func(*store.Queue)) error {
	next := e.keeper.Queue
	next.Pauses = slices.Clone(next.Pauses)
	change(&next)
	if err := e.store.PutQueue(next); err != nil {
		return err
	}
	e.keeper.Queue = next
	for id := range e.keeper.parked {
		e.feed.taskChanged(id)
	}
	e.feed.statusChanged()
	return nil
}

// changeQueueAndDispatch takes e.mu itself, and starts what the change lets start.
func (e *Engine) changeQueueAndDispatch(change func(*store.Queue)) error {
	defer e.redispatch()
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.changeQueue(change)
}

// queueStatus needs e.mu.
func (e *Engine) queueStatus() api.QueueStatus {
	s := api.QueueStatus{Paused: e.keeper.Paused, Order: []task.ID{}, QuotaPauses: []task.QuotaPause{}, Pending: len(e.keeper.parked) > 0}
	for _, t := range e.queue {
		if s.Pending = s.Pending || t.hold.timed || t.hold.why == ""; !t.opinion() {
			s.Order = append(s.Order, t.key)
		}
	}
	for _, pause := range e.keeper.Pauses {
		if pause.Until.After(e.keeper.now()) {
			s.QuotaPauses = append(s.QuotaPauses, pause)
		}
	}
	return s
}

// Queue describes the queue.
func (e *Engine) Queue() (q api.Queue, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	q = api.Queue{QueueStatus: e.queueStatus(), Settings: e.keeper.settings()}
	if q.Settings.KeepAwake {
		q.SleepProblem = e.keeper.sleepProblem
	}
	q.Today, err = e.today()
	return q, err
}

// today returns the day's budget and its use. The caller holds e.mu.
func (e *Engine) today() (task.Allowance, error) {
	year, month, day := e.keeper.now().Local().Date()
	spends, err := e.store.Spends(time.Date(year, month, day, 0, 0, 0, 0, time.Local))
	return e.keeper.settings().DayBudget.Against(spends), err
}

// SetQueueSettings replaces the queue's settings.
func (e *Engine) SetQueueSettings(s task.QueueSettings) error {
	numbers := []int{s.PerAgent, s.PerProject, s.ReviewLimit, s.MinFreeMemoryMB}
	agentLimits, fallbacks := map[task.AgentID]int{}, map[task.AgentID]task.Login{}
	// What is stored may name an agent or an account that has since been removed.
	e.mu.Lock()
	stored := e.keeper.settings()
	e.mu.Unlock()
	for id, limit := range s.AgentLimits {
		if stored.AgentLimits[id] != limit {
			adapter, err := e.adapter(id)
			if err != nil {
				return err
			}
			id = adapter.Info().ID
		}
		agentLimits[id], numbers = limit, append(numbers, limit)
	}
	for _, limit := range s.ProjectLimits {
		numbers = append(numbers, limit)
	}
	if slices.Min(numbers) < 0 {
		return task.Refuse(task.CodeInvalid, "A limit must be a whole number above zero, or 0 for none.")
	}
	for id, to := range s.Fallbacks {
		if known, ok := stored.Fallbacks[id]; !ok || known != to {
			from, errFrom := e.checkOptions(task.Options{Agent: id})
			options, err := e.checkOptions(task.Options{Agent: to.Agent, Account: to.Account})
			if err = cmp.Or(errFrom, err); err != nil {
				return err
			}
			if id, to = from.Agent, options.Login(); to == from.Login() {
				return task.Refuse(task.CodeInvalid, "The fallback of %s must be another agent, or one of its API-key accounts.", id)
			}
		}
		fallbacks[id] = to
	}
	if err := cmp.Or(s.TaskBudget.Check(), s.DayBudget.Check()); err != nil {
		return err
	}
	s.AgentLimits, s.Fallbacks = agentLimits, fallbacks
	return e.changeQueueAndDispatch(func(q *store.Queue) {
		q.Settings = &s
		clear(e.keeper.unfit)
	})
}

// PauseQueue lets no further turn start. Those that run go on.
func (e *Engine) PauseQueue() error {
	return e.changeQueueAndDispatch(func(q *store.Queue) { q.Paused = true })
}

// ResumeQueue ends the user's pause and every pause for a usage limit.
func (e *Engine) ResumeQueue(ctx context.Context) error {
	err := e.changeQueueAndDispatch(func(q *store.Queue) {
		q.Paused = false
		for i := range q.Pauses {
			q.Pauses[i].Until = e.keeper.now()
		}
	})
	for _, t := range e.parkedTasks() {
		err = cmp.Or(err, e.unpark(ctx, t, t.Last().Options, ""))
	}
	return err
}

// MoveTask reorders the queue.
func (e *Engine) MoveTask(prefix task.ID, m api.Move) error {
	t, err := e.store.FindTask(prefix)
	var before task.Task
	if err == nil && m.Before != "" {
		before, err = e.store.FindTask(m.Before)
	}
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, id := range []task.ID{t.ID, cmp.Or(before.ID, t.ID)} {
		if e.place(id) < 0 {
			return task.Refuse(task.CodeWrongState, "Task %s is not in the queue; `drover queue` shows those that are.", id)
		}
	}
	if t.ID == before.ID {
		return nil
	}
	from := e.place(t.ID)
	moved := e.queue[from]
	e.queue = slices.Delete(e.queue, from, from+1)
	to := len(e.queue)
	if before.ID != "" {
		to = e.place(before.ID)
	}
	e.queue = slices.Insert(e.queue, to, moved)
	return e.changeQueue(func(q *store.Queue) { q.Order, q.Arranged = e.queueStatus().Order, time.Now() })
}

// describeQueueing adds what the queue knows of a task to its summary.
func (e *Engine) describeQueueing(t task.Task, summary *api.Task) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if r := e.runs[t.ID]; r != nil && r.live != nil && (t.State == task.Running || t.State == task.Waiting) {
		summary.Steerable = r.live.Steers()
	}
	if summary.FollowUps, summary.Receipts = t.FollowUps, t.Receipts; t.After.Task != "" {
		summary.After = &t.After
	}
	if a := e.allowance(&t); a.Budget != (task.Budget{}) {
		summary.Allowance = &a
	}
	if load, measured := e.keeper.loads[t.ID]; measured && t.State.Group() == task.GroupWorking {
		summary.Load = &load
	}
	if !t.Parked.IsZero() {
		at, to := e.keeper.resumption(&t)
		summary.ResumesAt, summary.Advice = at, "It goes on by itself "+e.keeper.moment(at)+"."
		if to != t.Last().Login() {
			summary.Advice = "It is handed to " + to.String() + " " + e.keeper.moment(at) + "."
		}
		summary.Advice = strings.TrimSpace(summary.Advice + " " + e.keeper.unfit[t.Last().Login()])
	}
}

// withinBudget refuses a further turn of a task whose budget is spent.
func (e *Engine) withinBudget(t *task.Task, further ...task.Spend) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if a := e.allowance(t, further...); a.Spent() {
		return task.Refuse(task.CodeWrongState, "Task %s has spent its budget (%s); raise it in the task's menu, or with `drover queue edit %[1]s`.", t.ID, a)
	}
	return nil
}

// moment returns "at 15:04", with the date if that is not today.
func (k *keeper) moment(at time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) != k.now().Local().Format(time.DateOnly) {
		return at.Format("on 2 Jan at 15:04")
	}
	return at.Format("at 15:04")
}
