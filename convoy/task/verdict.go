package task

import (
	"strings"
	"time"
)

// Reason says why a task needs attention.
type Reason string

// The reasons.
const (
	PermissionDenied Reason = "permission_denied"
	Auth             Reason = "auth"
	Quota            Reason = "quota"
	AgentError       Reason = "agent_error"
	Protocol         Reason = "protocol"
	EmptyResult      Reason = "empty_result"
	ExitStatus       Reason = "exit_status"
	Timeout          Reason = "timeout"
	OutputLimit      Reason = "output_limit"
	Interrupted      Reason = "interrupted"
	Unavailable      Reason = "unavailable"
	SetupFailed      Reason = "setup_failed"
	CheckFailed      Reason = "check_failed"
	Conflict         Reason = "conflict"
)

// Label returns the reason in a few words.
func (r Reason) Label() string {
	switch r {
	case Auth:
		return "Sign-in failed"
	case Quota:
		return "Usage limit reached"
	case Protocol:
		return "Output not valid"
	case ExitStatus:
		return "Agent exited with an error"
	case Timeout:
		return "Timed out"
	case OutputLimit:
		return "Too much output"
	case Unavailable:
		return "Agent unavailable"
	case Unanswered:
		return "Question not answered"
	case PlanHeld:
		return "Plan to approve"
	case SetupFailed:
		return "Set-up failed"
	default:
		return sentenceCase(string(r))
	}
}

func sentenceCase(word string) string {
	if word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + strings.ReplaceAll(word[1:], "_", " ")
}

// Action is the one step most likely to fix what needs attention.
type Action string

// The actions.
const (
	// ActionContinue continues the conversation, once Advice has been followed.
	ActionContinue Action = "continue"
	// ActionAllowEdits continues in ModeEdit.
	ActionAllowEdits Action = "allow_edits"
	// ActionNewConversation continues in the same worktree with a new conversation.
	ActionNewConversation Action = "new_conversation"
	// ActionFixChecks continues with the output of the failed checks.
	ActionFixChecks Action = "fix_checks"
	// ActionRunChecks runs the checks again.
	ActionRunChecks Action = "run_checks"
	// ActionOpenProject leads to the project's settings.
	ActionOpenProject Action = "open_project"
	// ActionOpenAgents leads to the Agents page.
	ActionOpenAgents Action = "open_agents"
)

// Verdict is what validation concluded about an attempt.
type Verdict struct {
	// State is Ready, NeedsAttention or Stopped.
	State  State  `json:"state"`
	Reason Reason `json:"reason"`
	// Detail says what happened, and Advice what to do about it.
	Detail string `json:"detail"`
	Advice string `json:"advice,omitempty"`
	Action Action `json:"action,omitempty"`
	// ActionProject is the project whose settings ActionOpenProject leads to, in a linked task.
	ActionProject ProjectID `json:"action_project,omitempty"`
	Conversation  string    `json:"conversation"`
	Result        string    `json:"result"`
	Usage         Usage     `json:"usage"`
	PaidBy        Payer     `json:"paid_by,omitzero"`
	// Totals covers the whole conversation, where a CLI counts that way.
	Totals *Usage `json:"totals,omitempty"`
	// Limits are the allowances that the CLI reported during the turn.
	Limits []Limit `json:"limits,omitempty"`
	// ResetsAt is when a spent quota returns, if the CLI said.
	ResetsAt time.Time `json:"resets_at,omitzero"`
	// LimitScope is the part of the login that a usage limit, an outage or a failed sign-in is about.
	LimitScope LimitScope `json:"limit_scope,omitzero"`
	// Outage says that the provider failed or could not be reached, so the same request may work later.
	// Reason is then AgentError or Timeout.
	Outage bool `json:"outage,omitempty"`
	// Caveat is set on a ready turn whose evidence could not have shown every bad ending.
	Caveat string `json:"caveat,omitempty"`
	// Evidence is empty when the agent never started.
	Evidence []Condition `json:"evidence"`
}

// Condition is one thing that a ready attempt must show.
type Condition struct {
	// Name is stable, for scripts; Label is for people.
	Name  string `json:"name"`
	Label string `json:"label"`
	Met   bool   `json:"met"`
	// Seen is what the attempt showed.
	Seen string `json:"seen"`
}

// Overruled returns v with the state and explanation of by, if v is Ready.
// What the turn itself showed is kept.
func (v Verdict) Overruled(by Verdict) Verdict {
	if v.State == Ready {
		v.State = by.State
		v.Reason = by.Reason
		v.Detail = by.Detail
		v.Advice = by.Advice
		v.Action = by.Action
		v.ActionProject = by.ActionProject
	}
	return v
}
