package task

import "time"

// Limits on one attempt. Past one, the attempt needs attention and keeps its
// partial work and history.
const (
	MaxPrompt      = 1 << 20
	MaxEvent       = 16 << 20
	MaxOutput      = 256 << 20
	DefaultTimeout = 30 * time.Minute
)

// AgentID names a coding CLI, such as "claude".
type AgentID string

// Mode says what an agent may do without asking.
type Mode string

// The modes, from the CLI's own settings to no limit at all.
const (
	ModeDefault        Mode = "default"
	ModeMCPOnly        Mode = "mcp_only"
	ModeHybrid         Mode = "hybrid"
	ModeEdit           Mode = "edit"
	ModeFull           Mode = "full"
	ModeFullUnconfined Mode = "full_unconfined"
)

// Modes lists every mode. An agent offers only those that it can enforce.
func Modes() []Mode {
	return []Mode{ModeDefault, ModeMCPOnly, ModeHybrid, ModeEdit, ModeFull, ModeFullUnconfined}
}

// Restricted reports whether the mode denies native writes, the shell and subagents.
func (m Mode) Restricted() bool { return m == ModeMCPOnly || m == ModeHybrid }

// SkipsPrompts reports whether the mode is one of the two full ones.
func (m Mode) SkipsPrompts() bool { return m == ModeFull || m == ModeFullUnconfined }

// Options are the user's choices for an attempt. Continue inherits them.
type Options struct {
	Agent AgentID `json:"agent"`
	// Account is empty for the CLI's own sign-in.
	Account string `json:"account,omitempty"`
	Mode    Mode   `json:"mode"`
	// Model and Effort are empty for the CLI's own setting.
	Model          string  `json:"model,omitempty"`
	Effort         string  `json:"effort,omitempty"`
	TimeoutSeconds float64 `json:"timeout_seconds,omitempty"`
	// MCP says how the agent meets the tools of connections.
	MCP ToolAccess `json:"mcp,omitempty"`
	// Live runs the turn in the CLI's own screen, which is kept for the next.
	Live bool `json:"live,omitempty"`
	// Schema is a JSON schema that the result must follow.
	Schema string `json:"schema,omitempty"`
}

// Timeout returns how long the attempt may run.
func (o Options) Timeout() time.Duration {
	if o.TimeoutSeconds <= 0 {
		return DefaultTimeout
	}
	return time.Duration(o.TimeoutSeconds * float64(time.Second))
}

// Attempt is one turn in one CLI process. Its prompt is stored apart, so that
// listing tasks never reads prompts.
type Attempt struct {
	// Number counts from 1.
	Number int `json:"number"`
	Options
	Attachments []Attachment `json:"attachments,omitempty"`
	// PlanMode is set on a turn that was only to plan: the mode that it ran in, instead of Mode.
	PlanMode Mode `json:"plan_mode,omitempty"`
	// Resume is the conversation that the attempt asked for.
	Resume string `json:"resume,omitempty"`
	// NewConversation marks an attempt that left the task's conversation behind.
	NewConversation bool      `json:"new_conversation,omitempty"`
	Executable      string    `json:"executable,omitempty"`
	Version         string    `json:"version,omitempty"`
	Queued          time.Time `json:"queued"`
	Started         time.Time `json:"started,omitzero"`
	Ended           time.Time `json:"ended,omitzero"`
	// Verdict is nil until the attempt has been judged.
	Verdict *Verdict `json:"verdict"`
	// From and Checkpoints hold one commit a workspace: what the attempt found,
	// and what it left.
	From        []string `json:"from,omitempty"`
	Checkpoints []string `json:"checkpoints,omitempty"`
	// Unchanged marks a valid turn that left every file as it found it.
	Unchanged bool `json:"unchanged,omitempty"`
	// Setup is nil unless the worktree had to be set up. Checks are the newest
	// results on the attempt's work.
	Setup  *Execution `json:"setup,omitempty"`
	Checks []Check    `json:"checks,omitempty"`
	// Blocks are read through [Task.OpenBlocks].
	Blocks []Blocked `json:"blocks,omitempty"`
	// CheckRetry counts the attempts in a row, up to this one, that Drover began
	// by itself because checks had failed.
	CheckRetry int `json:"check_retry,omitempty"`
	// Cause is set if the queue began the attempt. Repeats marks one that takes up
	// a request which a usage limit, an outage or a failed sign-in interrupted.
	Cause   Cause `json:"cause,omitempty"`
	Repeats bool  `json:"repeats,omitempty"`
	// TakesIn holds, for each workspace, the commit of the rehearsal that is merged into it before the turn.
	TakesIn []string `json:"takes_in,omitempty"`
	// Repair marks a turn that the user began only to have a conflict or a failed check put right.
	Repair bool `json:"repair,omitempty"`
	// HandedOff marks an attempt after which the conversation was opened in a
	// terminal, where it may have gone on unseen.
	HandedOff bool `json:"handed_off,omitempty"`
	// Unmounted marks a turn whose CLI was given the bridge as an MCP server, and never connected to it.
	Unmounted bool `json:"unmounted,omitempty"`
	// Restarts counts how often a new engine has begun the attempt's preparation or its checks again.
	Restarts int `json:"restarts,omitempty"`
	// Notices are what the agent was told ahead of the prompt.
	Notices []string `json:"notices,omitempty"`
	// Warnings are things to know that decide nothing, such as a Git hook's output.
	Warnings []string `json:"warnings,omitempty"`
}

// Usage is what an attempt spent. A nil field was not reported, which is not
// the same as zero. Input includes Cached, and Output includes thinking.
type Usage struct {
	Input   *int64   `json:"input"`
	Output  *int64   `json:"output"`
	Cached  *int64   `json:"cached"`
	CostUSD *float64 `json:"cost_usd"`
}

// Plus sums what is known. A field stays unknown only when both sides lack it.
func (u Usage) Plus(v Usage) Usage {
	return Usage{sum(u.Input, v.Input), sum(u.Output, v.Output), sum(u.Cached, v.Cached), sum(u.CostUSD, v.CostUSD)}
}

// Minus returns what was spent since an earlier total. A field is unknown if
// either side lacks it, or if the total has shrunk.
func (u Usage) Minus(earlier Usage) Usage {
	return Usage{less(u.Input, earlier.Input), less(u.Output, earlier.Output), less(u.Cached, earlier.Cached), less(u.CostUSD, earlier.CostUSD)}
}

func less[N int64 | float64](a, b *N) *N {
	if a == nil || b == nil || *a < *b {
		return nil
	}
	return new(*a - *b)
}

func sum[N int64 | float64](a, b *N) *N {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return new(*a + *b)
}
