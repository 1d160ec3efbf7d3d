package task

import (
	"maps"
	"strconv"
	"time"
)

// Hold names the rule that keeps a turn in the queue.
type Hold string

// The holds.
const (
	HoldAfter Hold = "after"
	// HoldAfterFailed is a predecessor that needs attention, or was stopped or discarded.
	HoldAfterFailed  Hold = "after_failed"
	HoldPaused       Hold = "paused"
	HoldTaskBudget   Hold = "task_budget"
	HoldDayBudget    Hold = "day_budget"
	HoldQuota        Hold = "quota"
	HoldOutage       Hold = "outage"
	HoldSignIn       Hold = "sign_in"
	HoldReview       Hold = "review_limit"
	HoldDisk         Hold = "disk"
	HoldMemory       Hold = "memory"
	HoldAgentLimit   Hold = "agent_limit"
	HoldProjectLimit Hold = "project_limit"
	HoldSlots        Hold = "slots"
)

// FollowUp is a message that waits for the turn before it to end.
type FollowUp struct {
	// Number is never used twice in a task.
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// Cause says why Drover began an attempt by itself.
type Cause string

// The causes.
const (
	CauseFollowUp   Cause = "follow_up"
	CauseQuotaReset Cause = "quota_reset"
	CauseFallback   Cause = "fallback"
)

// Queueing is what the queue keeps on a task.
type Queueing struct {
	After  After  `json:"after,omitzero"`
	Budget Budget `json:"budget,omitzero"`
	// BuiltOn are the tasks whose work it started from, if that was the work of several or a commit
	// of the rehearsal. That work never lands with this task, which merges only after them.
	BuiltOn []ID `json:"built_on,omitempty"`
	// Floating marks a draft or a follower, whose base is fixed only when it starts.
	Floating bool `json:"floating,omitempty"`
	// FollowUps are sent in order, a turn each. Posted counts all that there have been.
	FollowUps []FollowUp `json:"follow_ups,omitempty"`
	Posted    int        `json:"posted,omitempty"`
	// Receipts follow the messages that the user sent, oldest first.
	Receipts []Receipt `json:"receipts,omitempty"`
	// Parked is when a usage limit or a failed sign-in stopped a task that is to go on by itself.
	// Any change of state clears it.
	Parked time.Time `json:"parked,omitzero"`
}

// QueueSettings are the user's rules for what may start. A zero limit is none.
type QueueSettings struct {
	// PerAgent and PerProject bound the turns at once of each agent and each
	// project. AgentLimits and ProjectLimits override them.
	PerAgent      int               `json:"per_agent"`
	PerProject    int               `json:"per_project"`
	AgentLimits   map[AgentID]int   `json:"agent_limits,omitempty"`
	ProjectLimits map[ProjectID]int `json:"project_limits,omitempty"`
	// ReviewLimit holds new tasks while this many are ready or on their way there.
	ReviewLimit int `json:"review_limit"`
	// MinFreeMemoryMB holds all but the first turn while less memory is available.
	MinFreeMemoryMB int `json:"min_free_memory_mb"`
	// TaskBudget applies to each task that has none of its own. DayBudget covers
	// all the turns that end on one local day.
	TaskBudget Budget `json:"task_budget"`
	DayBudget  Budget `json:"day_budget"`
	// Fallbacks says who takes over when an agent reaches a usage limit.
	Fallbacks map[AgentID]Login `json:"fallbacks,omitempty"`
	// KeepAwake keeps the computer from idle sleep while agents run.
	KeepAwake bool `json:"keep_awake"`
}

// Login is an agent with one of its accounts, or with its own sign-in.
type Login struct {
	Agent   AgentID `json:"agent"`
	Account string  `json:"account,omitempty"`
}

// Login returns who the options' turns are charged to.
func (o Options) Login() Login { return Login{o.Agent, o.Account} }

func (l Login) String() string {
	if l.Account == "" {
		return string(l.Agent)
	}
	return string(l.Agent) + " (" + l.Account + ")"
}

// Load is what the processes of a running task take.
type Load struct {
	// CPUPercent is 100 for one whole core.
	CPUPercent  int   `json:"cpu_percent"`
	MemoryBytes int64 `json:"memory_bytes"`
	Processes   int   `json:"processes"`
}

func (l Load) String() string {
	return strconv.Itoa(l.CPUPercent) + "% CPU, " + Bytes(l.MemoryBytes)
}

// Again queues a further attempt of a settled task, in its conversation and with its options.
func (t *Task) Again(cause Cause) error {
	last := t.Last()
	t.Attempts = append(t.Attempts, Attempt{Number: last.Number + 1, Options: last.Options, Resume: t.Conversation(), Cause: cause, Queued: time.Now().UTC()})
	return t.Become(Queued)
}

// SendFollowUp is Again for the oldest follow-up, whose text it returns.
func (t *Task) SendFollowUp(cause Cause) (string, error) {
	text := t.FollowUps[0].Text
	if receipt := t.Receipt(t.FollowUps[0].Number); receipt != nil {
		receipt.Attempt = t.Last().Number + 1
	}
	t.FollowUps = t.FollowUps[1:]
	return text, t.Again(cause)
}

// Reassign changes the options of an attempt that has not started. A conversation
// belongs to its login, and so is left behind with it.
func (t *Task) Reassign(o Options) {
	a := t.Last()
	if o.Login() != a.Login() {
		a.Resume = ""
		a.NewConversation = a.Number > 1
	}
	if o.Agent != a.Agent {
		t.Pinned = nil
	}
	a.Options = o
}

// With returns a copy of a map of settings with one of them changed. The zero value removes it.
func With[K, V comparable](settings map[K]V, key K, value V) map[K]V {
	changed := map[K]V{}
	maps.Copy(changed, settings)
	changed[key] = value
	if value == *new(V) {
		delete(changed, key)
	}
	return changed
}
