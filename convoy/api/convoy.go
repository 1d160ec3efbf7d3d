package api

import (
	"fmt"
	"strings"

	"drover/convoy/task"
)

// NewConvoy asks for one task for each repository and agent.
type NewConvoy struct {
	// Prompt may hold {{project}}, {{base}} and {{agent}}. Other braces are left alone.
	Prompt string `json:"prompt"`
	// Repos, the saved Groups and every repository under Folders add up. A
	// repository that is named twice counts once.
	Repos   []ConvoyRepo `json:"repos,omitempty"`
	Groups  []string     `json:"groups,omitempty"`
	Folders []string     `json:"folders,omitempty"`
	// Agents each get every repository. With none, or with no Agent in the
	// options, each project's default agent does.
	Agents []task.Options `json:"agents,omitempty"`
	// Base and the fields down to AfterMerge are those of a [NewTask], for each task.
	Base         string      `json:"base,omitempty"`
	Folder       string      `json:"folder,omitempty"`
	Attach       []string    `json:"attach,omitempty"`
	Checks       []string    `json:"checks,omitempty"`
	CheckRetries *int        `json:"check_retries,omitempty"`
	Plan         bool        `json:"plan,omitempty"`
	Autopilot    *bool       `json:"autopilot,omitempty"`
	Budget       task.Budget `json:"budget,omitzero"`
	After        task.ID     `json:"after,omitempty"`
	AfterAlso    []task.ID   `json:"after_also,omitempty"`
	AfterMerge   bool        `json:"after_merge,omitempty"`
	// Limit is how many of the tasks run at once; 0 leaves that to the engine's limits.
	Limit int `json:"limit,omitempty"`
	// Canary runs the first task alone, and holds the rest until they are released.
	Canary bool `json:"canary,omitempty"`
	// Executables are those that a preflight showed. If an agent has another now,
	// the convoy is refused.
	Executables []task.Executable `json:"executables,omitempty"`
	// Skipped are those that a preflight showed as failing. They stay out even if they would pass now.
	Skipped []task.Skipped `json:"skipped,omitempty"`
}

// ConvoyRepo is one repository of a convoy.
type ConvoyRepo struct {
	// Path is an absolute path in the repository.
	Path string `json:"path"`
	// Folder is added to Path. It is set when Path has been replaced by the repository's top.
	Folder string `json:"folder,omitempty"`
	// Base overrides the convoy's. Commit, if set, is used wherever the base has moved since.
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// Preflight is what a convoy would do. Nothing of it is stored.
type Preflight struct {
	Tasks []Planned `json:"tasks"`
	Race  bool      `json:"race"`
	// Frozen starts just what Tasks shows: the same repositories, commits and executables.
	Frozen NewConvoy `json:"frozen"`
}

// Startable counts the tasks that passed.
func (p Preflight) Startable() int { return len(p.Tasks) - len(p.Frozen.Skipped) }

// OnAutopilot counts the tasks that would start on autopilot.
func (p Preflight) OnAutopilot() (n int) {
	for _, t := range p.Tasks {
		if t.Autopilot && t.Problem == "" {
			n++
		}
	}
	return n
}

// Planned is one task of a [Preflight].
type Planned struct {
	Repo string `json:"repo"`
	task.Options
	Title string `json:"title"`
	Base  Base   `json:"base"`
	// Executable and Version are the agent's.
	Executable string   `json:"executable"`
	Version    string   `json:"version"`
	Checks     []string `json:"checks,omitempty"`
	// Autopilot says that the task would be on autopilot.
	Autopilot bool `json:"autopilot,omitempty"`
	// Notes are sentences on the repository's state, such as its uncommitted changes.
	Notes []string `json:"notes,omitempty"`
	// Problem is why the task is left out. NoRepository says that the path leads to none.
	Problem      string `json:"problem,omitempty"`
	NoRepository bool   `json:"no_repository,omitempty"`
}

// Convoy is a convoy with the count of its tasks in each state.
type Convoy struct {
	task.Convoy
	Progress Progress `json:"progress"`
}

// Progress counts a convoy's tasks. Failed ones need attention or were stopped.
type Progress struct {
	Queued    int `json:"queued"`
	Working   int `json:"working"`
	Ready     int `json:"ready"`
	Failed    int `json:"failed"`
	Merged    int `json:"merged"`
	Discarded int `json:"discarded"`
}

// Add counts a task.
func (p *Progress) Add(state task.State) {
	switch {
	case state == task.Ready:
		p.Ready++
	case state.Settled():
		p.Failed++
	case state == task.Merged:
		p.Merged++
	case state == task.Discarded:
		p.Discarded++
	case state.Group() == task.GroupWorking, state == task.Waiting:
		p.Working++
	default:
		p.Queued++
	}
}

// Finished counts the tasks that are neither queued nor working.
func (p Progress) Finished() int { return p.Ready + p.Failed + p.Merged + p.Discarded }

func (p Progress) String() string {
	var parts []string
	words := []string{"ready", "failed", "working", "queued", "merged", "discarded"}
	for i, n := range []int{p.Ready, p.Failed, p.Working, p.Queued, p.Merged, p.Discarded} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", words[i]))
		}
	}
	return strings.Join(parts, ", ")
}

// ConvoyDetail is a convoy with its table of results.
type ConvoyDetail struct {
	Convoy
	Results []Result `json:"results"`
}

// Result is one task of a convoy.
type Result struct {
	Task Task `json:"task"`
	// Patch names the task's changes by their content, so equal changes have equal
	// names. It is empty while the task is active, and if it changed nothing.
	Patch string `json:"patch,omitempty"`
	// Reviewed says that this patch was reviewed, in this task or in one that still has it too.
	Reviewed bool `json:"reviewed,omitempty"`
	// Seconds and Spent cover all the attempts that have ended.
	Seconds float64    `json:"seconds"`
	Spent   task.Usage `json:"spent"`
	// Unpriced counts those of them that reported no cost.
	Unpriced int `json:"unpriced,omitempty"`
	// Problem is why its changes could not be read.
	Problem string `json:"problem,omitempty"`
}

// Cost returns what [task.Cost] does, with a + if some attempts are not in it.
func (r Result) Cost() string {
	if r.Spent.CostUSD != nil && r.Unpriced > 0 {
		return task.Cost(r.Spent.CostUSD) + "+"
	}
	return task.Cost(r.Spent.CostUSD)
}

// CostInColumn is Cost under a heading that already says "cost".
func (r Result) CostInColumn() string {
	if r.Spent.CostUSD == nil {
		return "unknown"
	}
	return r.Cost()
}

// Step names something to do to several tasks of a convoy.
type Step string

// The steps.
const (
	// StepRetry continues tasks that need attention or were stopped.
	StepRetry    Step = "retry"
	StepContinue Step = "continue"
	StepStop     Step = "stop"
	// StepReview records that the user has reviewed the tasks' changes.
	StepReview      Step = "review"
	StepMerge       Step = "merge"
	StepPullRequest Step = "pull-request"
	StepDiscard     Step = "discard"
	StepRestore     Step = "restore"
	// StepKeep takes one task of a race, and stops and discards the others.
	StepKeep Step = "keep"
)

// ConvoyStep chooses the tasks for a [Step], and holds its options. With no choice,
// retry, continue, stop and restore take every task that they suit, and the rest are refused.
type ConvoyStep struct {
	// Tasks, the open tasks that have one of Patches now and, with Ready, all
	// ready tasks with changes add up. Prefixes will do.
	Tasks   []task.ID `json:"tasks,omitempty"`
	Patches []string  `json:"patches,omitempty"`
	Ready   bool      `json:"ready,omitempty"`
	// Seen holds the patch that the user saw for a task. If it has another now, it
	// is not reviewed, merged or pushed.
	Seen map[task.ID]string `json:"seen,omitempty"`
	// Prompt is the follow-up, with the variables of a [NewConvoy].
	Prompt string `json:"prompt,omitempty"`
	// Mode, if set, is that of a retry or a follow-up.
	Mode task.Mode `json:"mode,omitempty"`
	// Unproven and Method are those of a [Merge], and Draft that of a [NewPullRequest].
	Unproven bool        `json:"unproven,omitempty"`
	Method   task.Method `json:"method,omitempty"`
	Draft    bool        `json:"draft,omitempty"`
}

// Outcome is what a step did to one task.
type Outcome struct {
	Task Task `json:"task"`
	// Refusal is why the step was not taken for this task.
	Refusal *task.Refusal `json:"refusal,omitempty"`
	Notes   []string      `json:"notes,omitempty"`
}

// Release approves a convoy's canary.
type Release struct {
	// Unproven releases the rest although the canary is neither ready nor merged.
	Unproven bool `json:"unproven,omitempty"`
}
