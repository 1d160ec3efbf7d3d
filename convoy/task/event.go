package task

import (
	"strings"
	"time"
)

// EventKind tells events apart. Readers ignore kinds that they do not know.
type EventKind string

// What a CLI says, whatever its wire format. These kinds decide nothing.
const (
	// EventText is the agent's prose, in Markdown. Consecutive events with the
	// same non-empty Key are pieces of one message.
	EventText EventKind = "text"
	// EventThinking is reasoning, in pieces like EventText.
	EventThinking EventKind = "thinking"
	// EventTool is a tool call. A later event with the same Key in the same
	// attempt replaces it, and is complete in itself.
	EventTool EventKind = "tool"
	// EventRetry says that the CLI is retrying its provider.
	EventRetry EventKind = "retry"
	// EventNotice is a remark by the CLI or by Drover.
	EventNotice EventKind = "notice"
	// EventUnknown is a well-formed event of a type that Drover does not know.
	// Key is that type, and Text the event.
	EventUnknown EventKind = "unknown"
	// EventUsage reports Usage. A later event with the same Key replaces it;
	// different keys add up.
	EventUsage EventKind = "usage"
	// EventTotals reports the Usage of the whole conversation.
	EventTotals EventKind = "totals"
	// EventLimit reports a Limit.
	EventLimit EventKind = "limit"
	// EventPayer reports the Payer.
	EventPayer EventKind = "payer"
	// EventSteer is a message that the user sent into the turn, under its [Steer.ID].
	EventSteer EventKind = "steer"
	// EventDelivered says that the CLI's own record shows the Steer whose ID is Key.
	EventDelivered EventKind = "delivered"
)

// The kinds that decide a verdict.
const (
	// EventConversation names the conversation in Text.
	EventConversation EventKind = "conversation"
	// EventDenial is a refused operation, described in Denial. Events with the
	// same non-empty Key are one denial.
	EventDenial EventKind = "denial"
	// EventAsk is a Request that the CLI waits on, and EventDecision its answer,
	// under the same Key. One that is never answered counts as a denial.
	EventAsk      EventKind = "ask"
	EventDecision EventKind = "decision"
	// EventFailure is an error that the CLI reported, or a fault in its output.
	EventFailure EventKind = "failure"
	// EventFinal is the CLI's successful ending, with the result in Text.
	EventFinal EventKind = "final"
)

// The kinds that the engine puts around each attempt in a transcript.
const (
	// EventPrompt opens an attempt with the user's words.
	EventPrompt EventKind = "prompt"
	// EventVerdict closes an attempt. The verdict itself is on the Attempt.
	EventVerdict EventKind = "verdict"
)

// Event is one entry of a conversation.
type Event struct {
	Kind     EventKind `json:"kind"`
	Attempt  int       `json:"attempt,omitempty"`
	At       time.Time `json:"at,omitzero"`
	Key      string    `json:"key,omitempty"`
	Text     string    `json:"text,omitempty"`
	Tool     *Tool     `json:"tool,omitempty"`
	Denial   *Denial   `json:"denial,omitempty"`
	Failure  *Failure  `json:"failure,omitempty"`
	Usage    *Usage    `json:"usage,omitempty"`
	Limit    *Limit    `json:"limit,omitempty"`
	Payer    *Payer    `json:"payer,omitempty"`
	Request  *Request  `json:"request,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
	// Attachments came with a prompt.
	Attachments []Attachment `json:"attachments,omitempty"`
}

// Operation is the kind of thing that a tool does.
type Operation string

// The operations.
const (
	OpRead   Operation = "read"
	OpEdit   Operation = "edit"
	OpRun    Operation = "run"
	OpSearch Operation = "search"
	OpFetch  Operation = "fetch"
	OpOther  Operation = "other"
)

// ToolStatus is how far a tool call has come.
type ToolStatus string

// The statuses. A failed call does not fail the turn.
const (
	ToolRunning ToolStatus = "running"
	ToolDone    ToolStatus = "done"
	ToolFailed  ToolStatus = "failed"
	ToolDenied  ToolStatus = "denied"
)

// Tool is one tool call.
type Tool struct {
	// Name is the CLI's own name for the tool.
	Name      string    `json:"name"`
	Operation Operation `json:"operation"`
	// Target is the command, path, pattern or address.
	Target string `json:"target,omitempty"`
	// Folder is where a command ran, if the call names another place than the agent's own folder.
	Folder string     `json:"folder,omitempty"`
	Status ToolStatus `json:"status"`
	Output string     `json:"output,omitempty"`
}

// Summary returns the call in a few words, such as "Run go test ./...".
func (t Tool) Summary() string {
	verb := t.Name
	if t.Operation != OpOther && t.Operation != "" {
		verb = sentenceCase(string(t.Operation))
	} else if tool, bridged := strings.CutPrefix(verb, "mcp__drover__"); bridged {
		verb = "Drover: " + tool
	}
	if t.Target == "" {
		return verb
	}
	return verb + " " + t.Target
}

// Denial is an operation that was not allowed.
type Denial struct {
	Operation Operation `json:"operation"`
	// Permission is the CLI's own name for what must be allowed.
	Permission string `json:"permission"`
	Target     string `json:"target,omitempty"`
}

// Failure is an error that keeps an attempt from being ready.
type Failure struct {
	Reason  Reason `json:"reason"`
	Message string `json:"message"`
	// ResetsAt is when a spent quota returns, if the CLI said.
	ResetsAt time.Time `json:"resets_at,omitzero"`
	// LimitScope is the part of the login that a usage limit, an outage or a failed sign-in is about.
	LimitScope LimitScope `json:"limit_scope,omitzero"`
	// Outage says that the provider failed or could not be reached.
	Outage bool `json:"outage,omitempty"`
	// Unresumable says that this conversation cannot go on.
	Unresumable bool `json:"unresumable,omitempty"`
}
