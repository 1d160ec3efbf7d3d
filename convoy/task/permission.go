package task

// Request is an operation that a CLI asks leave for.
type Request struct {
	Operation Operation `json:"operation"`
	// Permission is the CLI's own name for what must be allowed.
	Permission string `json:"permission"`
	// Target is the exact command, path or address. It is never cut short,
	// because the user allows what it shows.
	Target string `json:"target,omitempty"`
	// Shell is set if Target is the whole of a command line that the agent wants to run.
	Shell Shell `json:"shell,omitempty"`
	// Folder is where that would run, if not where the agent started.
	Folder string `json:"folder,omitempty"`
	// LeavesSandbox says that leave would lift the limits of the CLI's own sandbox.
	LeavesSandbox bool `json:"leaves_sandbox,omitempty"`
	// MayStayInside says that the CLI does not tell whether it would. It changes only the wording.
	MayStayInside bool `json:"may_stay_inside,omitempty"`
	// Reason is why the agent asks, in its own words. It decides nothing.
	Reason string `json:"reason,omitempty"`
	// TakesReason says that the answer can carry the reason for a denial. If not, that goes as a message.
	TakesReason bool `json:"takes_reason,omitempty"`
}

// Shell is the language of a command line.
type Shell string

// The shells. Drover cannot parse ShellOther, which is such as PowerShell or cmd.
const (
	ShellPOSIX Shell = "posix"
	ShellOther Shell = "other"
)

// Subject returns what is asked for, without how and why it is asked.
func (r Request) Subject() Request {
	r.Reason = ""
	r.MayStayInside = false
	r.TakesReason = false
	return r
}

// Denial returns the record of the request's being refused.
func (r Request) Denial() Denial {
	return Denial{Operation: r.Operation, Permission: r.Permission, Target: r.Target}
}

// Decider says who answered a Request.
type Decider string

// The deciders. Only a [Decision.Deliberate] denial leaves a turn able to be ready.
const (
	ByUser Decider = "user"
	// ByGrant is something that the user allowed earlier.
	ByGrant Decider = "grant"
	// ByProject is one of the project's own set-up commands and checks, which need no leave.
	// If it is not allowed, it is [Decision.Redirected].
	ByProject Decider = "project"
	// ByAgent is the CLI itself, which stopped waiting. If it then refuses, it says so.
	ByAgent Decider = "agent"
	// ByNobody means that no answer came in time.
	ByNobody Decider = "nobody"
)

// Decision answers the EventAsk with the same Key.
type Decision struct {
	Key   string  `json:"key"`
	Allow bool    `json:"allow"`
	By    Decider `json:"by"`
	// ForTask also allows the same request for the rest of the task, and ForProject in every task of the project.
	ForTask    bool `json:"for_task,omitempty"`
	ForProject bool `json:"for_project,omitempty"`
	// Prefixes make that hold for the commands that start with one of them, instead.
	Prefixes []string `json:"prefixes,omitempty"`
	// Reason is why the user denied it.
	Reason string `json:"reason,omitempty"`
}

// Lasts reports whether the decision leaves a grant.
func (d Decision) Lasts() bool { return d.Allow && (d.ForTask || d.ForProject) }

// Redirected reports whether a set-up or check was kept from the CLI, which would run it
// outside the sandbox. The agent is to have Drover run it instead.
func (d Decision) Redirected() bool { return !d.Allow && d.By == ByProject }

// Deliberate reports whether a request got an answer that leaves the user nothing to decide.
func (d Decision) Deliberate() bool { return d.Allow || d.By == ByUser || d.Redirected() }

// RedirectAdvice tells an agent what to do about a request that was redirected.
const RedirectAdvice = "Drover ran nothing of that command line, because the project's set-up and checks must run in its sandbox. " +
	"Call Drover's tool run_check with the check, or with setup for the set-up; that needs no permission. Run any other part of the line by itself."

// Explain adds the reason, if there is one, to what an agent is told of a denial.
func (d Decision) Explain(denial string) string {
	if d.Redirected() {
		return denial + " " + RedirectAdvice
	}
	if d.Reason == "" {
		return denial
	}
	return denial + " The user says: " + d.Reason
}
