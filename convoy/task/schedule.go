package task

import "time"

// HoldScheduleBudget keeps back the turns of a schedule whose budget is spent.
const HoldScheduleBudget Hold = "schedule_budget"

// Plan is what the user chooses about a schedule.
type Plan struct {
	// Name is unique, and is taken from the prompt if empty.
	Name string `json:"name"`
	// Cron has five fields. Zone is an IANA name; empty means the computer's.
	Cron string `json:"cron"`
	Zone string `json:"zone"`

	Prompt string `json:"prompt"`
	// Repos are absolute paths. With several of them, or of Agents, a run is a
	// convoy, of which Limit tasks run at once. No agent means the project's default.
	Repos  []string  `json:"repos"`
	Agents []Options `json:"agents"`
	Limit  int       `json:"limit,omitempty"`
	Base   string    `json:"base,omitempty"`
	Checks []string  `json:"checks,omitempty"`
	// Autopilot, if set, overrides each project's choice.
	Autopilot *bool `json:"autopilot,omitempty"`

	// Fetch starts from the base as its remote has it now.
	Fetch bool `json:"fetch"`
	// IfChanged leaves out a repository whose base is that of its last good run.
	IfChanged bool `json:"if_changed"`
	// SkipMissed drops the runs that were missed, instead of making one for them all.
	SkipMissed bool `json:"skip_missed"`
	// FileUnchanged discards a task that is ready and changed nothing.
	FileUnchanged bool `json:"file_unchanged"`
	// Budget covers all the schedule's turns that end in one calendar month.
	Budget Budget `json:"budget,omitzero"`
}

// Convoy reports whether a run has more than one task.
func (p Plan) Convoy() bool { return len(p.Repos) > 1 || len(p.Agents) > 1 }

// Schedule is recurring work.
type Schedule struct {
	ID string `json:"id"`
	Plan
	// Projects has one entry for each of Repos, so that a move is followed.
	Projects []ProjectID `json:"projects"`
	Paused   bool        `json:"paused"`
	// TakesDefaultMode says that an agent with no mode gets the default at each run.
	// Before 0.4.0 it got the mode default, and a schedule saved then still does.
	TakesDefaultMode bool `json:"takes_default_mode,omitempty"`
	// Trouble says why the schedule paused itself.
	Trouble string `json:"trouble,omitempty"`
	// Failures counts the failed runs since the last good one.
	Failures int `json:"failures"`
	// Runs is the recent history, newest first.
	Runs []Run `json:"runs"`
	// Bases holds the commit that each project's last good run started from.
	Bases   map[ProjectID]string `json:"bases,omitempty"`
	Ledger  Ledger               `json:"ledger"`
	Created time.Time            `json:"created"`
}

// Ledger says which occurrences have been dealt with.
type Ledger struct {
	// Spans are in order and apart. No occurrence inside one is ever due again.
	Spans []Span `json:"spans"`
	// Written is the clock at the last entry, to tell when it has been set back.
	Written time.Time `json:"written"`
}

// Span is a stretch of time, with both its ends.
type Span struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// RunState is where a run stands.
type RunState string

// The states of a run.
const (
	// RunStarting is recorded, and may have no task yet.
	RunStarting  RunState = "starting"
	RunRunning   RunState = "running"
	RunReady     RunState = "ready"
	RunUnchanged RunState = "unchanged"
	RunFailed    RunState = "failed"
	RunStopped   RunState = "stopped"
	RunSkipped   RunState = "skipped"
	RunMissed    RunState = "missed"
)

// Live reports whether the run has yet to end.
func (s RunState) Live() bool { return s == RunStarting || s == RunRunning }

// Label returns the state in words.
func (s RunState) Label() string {
	if s == RunUnchanged {
		return "No changes"
	}
	return sentenceCase(string(s))
}

// Run is one entry of a schedule's history.
type Run struct {
	Number int      `json:"number"`
	State  RunState `json:"state"`
	// Due is the occurrence, or the moment at which a Manual run was asked for.
	Due    time.Time `json:"due"`
	Manual bool      `json:"manual,omitempty"`
	// Late marks the one run that makes up for missed ones.
	Late bool `json:"late,omitempty"`
	// Count is how many occurrences the entry stands for, from Due on. Only a
	// missed or skipped one stands for more than one.
	Count  int    `json:"count"`
	Reason string `json:"reason,omitempty"`
	// Task or Convoy is chosen before anything starts, so that it starts once.
	Task   ID       `json:"task,omitempty"`
	Convoy ConvoyID `json:"convoy,omitempty"`
	// Tries counts the fetches that failed, and Retry is when the next is made.
	Tries int       `json:"tries,omitempty"`
	Retry time.Time `json:"retry,omitzero"`
}

// Remark returns what there is to say of a run beside its state and time.
func (r Run) Remark() string {
	switch {
	case r.Count > 1:
		return Count(r.Count, "run") + ". " + r.Reason
	case r.Reason != "":
		return r.Reason
	case r.Manual:
		return "Started by hand."
	case r.Late:
		return "Started late, to catch up."
	}
	return ""
}
