package task

import "fmt"

// Code tells refusals apart, for programs.
type Code string

// The codes.
const (
	// CodeInvalid is bad input.
	CodeInvalid  Code = "invalid"
	CodeNotFound Code = "not_found"
	// CodeWrongState is a request that the task's state does not allow.
	CodeWrongState Code = "wrong_state"
	// CodeUnproven is a merge of a task that is not ready, without confirmation.
	CodeUnproven Code = "unproven"
	// CodeNoTarget is a merge that must be told its target branch.
	CodeNoTarget Code = "no_target"
	// CodeConflict is a merge that conflicts with its target.
	CodeConflict Code = "conflict"
	// CodeUncommitted is a merge that would overwrite the user's own changes.
	CodeUncommitted Code = "uncommitted"
	// CodeChanged is a merge of a worktree that changed after it was reviewed.
	CodeChanged Code = "changed"
	// CodeUnapproved is a command of the repository's that the user has yet to see.
	CodeUnapproved Code = "unapproved"
	// CodeNoProgram is an editor, terminal or file manager that is missing or did not start.
	CodeNoProgram Code = "no_program"
	// CodeKeychain is a keychain that is absent, locked or silent.
	CodeKeychain Code = "keychain"
)

// NamedFindings is how many of its Held or Secrets a refusal's message spells out.
const NamedFindings = 3

// Refusal is a request that was turned down, with nothing changed. Its message
// is written for the user: the cause, and the next step.
type Refusal struct {
	Code    Code     `json:"code"`
	Message string   `json:"message"`
	Files   []string `json:"files,omitempty"`
	// Confirm names the option of the request that overrules the refusal, if one does.
	Confirm Overrule `json:"confirm,omitempty"`
	// Action is the step most likely to help, if there is one.
	Action Action `json:"action,omitempty"`
	// Project is the one that it is about, in a linked task.
	Project ProjectID `json:"project,omitempty"`
	// Held and Secrets are what a [Confirmation] can accept, by id.
	Held    []Weakening `json:"held,omitempty"`
	Secrets []Secret    `json:"secrets,omitempty"`
	// Blocks are what the sandbox kept from a hook that refused.
	Blocks []Blocked `json:"blocks,omitempty"`
	// SquashHelps says that the work would carry none of Secrets out if it were squashed.
	SquashHelps bool `json:"squash_helps,omitempty"`
}

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a *Refusal with a formatted message.
func Refuse(code Code, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Overrule names the option of a request that overrules a refusal.
type Overrule string

// The options that overrule.
const (
	OverruleUnproven     Overrule = "unproven"
	OverruleMarkers      Overrule = "allow_markers"
	OverruleReplace      Overrule = "replace"
	OverruleLeaveSecrets Overrule = "leave_secrets"
)
