package task

import (
	"slices"
	"strings"
)

// Op is something that a user may ask Drover to do to a task. What an agent's
// tool does is an [Operation].
type Op string

// The operations.
const (
	OpStop Op = "stop"
	// OpEditQueued changes the prompt or the options of a turn that has not started.
	OpEditQueued Op = "edit"
	OpQueueDraft Op = "queue"
	OpMakeDraft  Op = "draft"
	OpContinue   Op = "continue"
	// OpMessage steers the running turn, or adds a follow-up.
	OpMessage     Op = "message"
	OpEditPlan    Op = "edit_plan"
	OpApprovePlan Op = "approve_plan"
	// OpTerminal opens the conversation in the user's terminal.
	OpTerminal   Op = "terminal"
	OpEndSession Op = "end_session"
	OpCheck      Op = "check"
	OpOpinion    Op = "opinion"
	OpRevert     Op = "revert"
	OpRewind     Op = "rewind"
	// OpUndoRollback takes back the last revert or rewind.
	OpUndoRollback Op = "undo_rollback"
	// OpTake brings a subtask's work into its parent.
	OpTake       Op = "take"
	OpUpdate     Op = "update"
	OpResolve    Op = "resolve"
	OpPush       Op = "push"
	OpMerge      Op = "merge"
	OpQueueMerge Op = "queue_merge"
	OpUnmerge    Op = "unmerge"
	OpDiscard    Op = "discard"
	OpRestore    Op = "restore"
	// OpPutBack undoes or accepts what the agent did to the user's checkout and stash.
	OpPutBack Op = "put_back"
	// OpUnblock allows what the sandbox kept from the task, and runs again what failed.
	OpUnblock Op = "unblock"
	// OpAutopilot switches the autopilot on or off.
	OpAutopilot Op = "autopilot"
	// OpForget erases a task for good.
	OpForget Op = "forget"
)

// Ops lists every operation.
func Ops() []Op {
	return []Op{
		OpStop, OpEditQueued, OpQueueDraft, OpMakeDraft, OpContinue, OpMessage, OpEditPlan, OpApprovePlan,
		OpTerminal, OpEndSession, OpCheck, OpOpinion, OpRevert, OpRewind, OpUndoRollback, OpTake, OpPutBack, OpUnblock, OpAutopilot,
		OpUpdate, OpResolve, OpPush, OpMerge, OpQueueMerge, OpUnmerge, OpDiscard, OpRestore, OpForget,
	}
}

// verb is the word that a refusal uses for the operation.
func (op Op) verb() string {
	switch op {
	case OpEditPlan:
		return "edit"
	case OpApprovePlan:
		return "approve"
	case OpTerminal:
		return "open"
	case OpEndSession:
		return "end the session of"
	case OpOpinion:
		return "review"
	case OpUndoRollback:
		return "undo"
	}
	return string(op)
}

// Allows returns nil if op may be done to the task now, and otherwise the refusal.
// inTerminal says that the user has the task's conversation open in a terminal.
//
// It judges only the record. An allowed operation can still be refused for its
// arguments, its budget, or what is found in the worktree.
func (t *Task) Allows(op Op, inTerminal bool) error {
	switch op {
	case OpStop:
		if !t.State.Active() {
			return wrongState("Task %s is not at work, so there is nothing to stop.", t.ID)
		}
		return nil
	case OpEditQueued, OpQueueDraft, OpMakeDraft:
		return t.allowsEdit(op)
	case OpMessage:
		return t.allowsMessage(inTerminal)
	case OpQueueMerge:
		return t.allowsQueueMerge()
	case OpPutBack:
		return t.allowsPutBack()
	case OpUnblock:
		return t.allowsUnblock(inTerminal)
	case OpAutopilot:
		if t.State.Closed() {
			return wrongState("Task %s is %s, so the autopilot has nothing to do for it.", t.ID, t.State)
		}
		return nil
	case OpUnmerge:
		if t.State != Merged {
			return wrongState("Task %s is not merged, so there is no merge to undo.", t.ID)
		}
		return nil
	case OpRestore:
		if t.State == Merged {
			return t.takeMergeBack()
		}
		if t.State != Discarded {
			return wrongState("Task %s was not discarded, so there is nothing to restore.", t.ID)
		}
		return nil
	case OpForget:
		if !t.State.Closed() {
			return wrongState("Task %s is still open; merge or discard it, then forget it.", t.ID)
		}
		return nil
	case OpDiscard:
		if t.State == Draft {
			return nil
		}
	}
	if err := t.requireIdle(op, inTerminal); err != nil {
		return err
	}
	return t.allowsWhenIdle(op)
}

// Allowed lists the operations that [Task.Allows] accepts.
func (t *Task) Allowed(inTerminal bool) []Op {
	return slices.DeleteFunc(Ops(), func(op Op) bool { return t.Allows(op, inTerminal) != nil })
}

// EverStarted reports whether the task has had a worktree.
func (t *Task) EverStarted() bool { return t.Workspaces[0].Checkpoint != "" || t.Last().From != nil }

// Begun reports whether any attempt has left the queue.
func (t *Task) Begun() bool {
	return slices.ContainsFunc(t.Attempts, func(a Attempt) bool { return !a.Started.IsZero() })
}

func wrongState(format string, args ...any) error { return Refuse(CodeWrongState, format, args...) }

func (t *Task) allowsEdit(op Op) error {
	switch {
	case t.State != Draft && t.State != Queued:
		return t.LeftQueue()
	case op == OpQueueDraft && t.State == Queued:
		return wrongState("Task %s is already queued.", t.ID)
	case op == OpMakeDraft && t.State == Draft:
		return wrongState("Task %s is already a draft.", t.ID)
	case op == OpMakeDraft && t.Begun():
		return t.AlreadyRun()
	}
	return nil
}

// LeftQueue refuses an edit that comes too late.
func (t *Task) LeftQueue() error {
	return wrongState("Task %s has left the queue, so only its budget can be changed; send it a follow-up instead.", t.ID)
}

// AlreadyRun refuses an edit that only a task with no worktree can take.
func (t *Task) AlreadyRun() error {
	return wrongState("Task %s has already run, so it cannot become a draft or follow another task.", t.ID)
}

// takeMergeBack refuses a step that a user may mistake for undoing a merge.
func (t *Task) takeMergeBack() error {
	return wrongState("Task %[1]s is merged; `drover unmerge %[1]s` undoes that, and brings the task back.", t.ID)
}

func (t *Task) allowsMessage(inTerminal bool) error {
	switch {
	case t.State.Closed():
		return wrongState("Task %s is %s, so it takes no message; start a new task.", t.ID, t.State)
	case inTerminal:
		return wrongState("Task %s is open in a terminal; type the message there, or leave the agent first.", t.ID)
	}
	return nil
}

func (t *Task) allowsQueueMerge() error {
	// A task that failed on top of its target may pass now that the target has moved.
	failedOnTarget := t.State.Settled() && t.Last().Verdict != nil && t.Last().Verdict.Action == ActionFixMerge
	if t.State != Ready && !failedOnTarget {
		return wrongState("Task %s is not ready (%s), and the merge queue takes only ready tasks; leave it out.", t.ID, strings.ToLower(t.State.Label()))
	}
	return nil
}

// requireIdle refuses a task unless its turn is over and nobody else works in its worktree.
func (t *Task) requireIdle(op Op, inTerminal bool) error {
	switch {
	case t.State == Draft:
		return wrongState("Task %[1]s is a draft; queue it first, with `drover queue add %[1]s`.", t.ID)
	case t.State == Merged && op == OpUndoRollback:
		return t.takeMergeBack()
	case t.State == Merged:
		return wrongState("Task %s is already merged, so there is nothing to %s; start a new task.", t.ID, op.verb())
	case t.State == Discarded:
		return wrongState("Task %s was discarded; restore it to work on it again.", t.ID)
	case !t.State.Settled():
		return wrongState("Task %s is still %s; wait for it or stop it, then %s it.", t.ID, t.State, op.verb())
	case inTerminal:
		return wrongState("Task %s is open in a terminal; leave the agent there, then %s it.", t.ID, op.verb())
	}
	return nil
}

// allowsWhenIdle holds what some operations need besides an idle task.
func (t *Task) allowsWhenIdle(op Op) error {
	switch op {
	case OpEditPlan, OpApprovePlan:
		if t.HeldPlan() == nil {
			return NoPlan(t.ID)
		}
	case OpCheck:
		if !t.EverStarted() {
			return wrongState("Task %s has no work to check yet; continue it first.", t.ID)
		}
	case OpRevert, OpRewind, OpUndoRollback:
		if !t.EverStarted() {
			return wrongState("Task %s has no work yet, so there is nothing to %s.", t.ID, op.verb())
		}
	case OpOpinion:
		if t.Linked() {
			return Refuse(CodeInvalid, "Task %s links several projects, and a second opinion covers only one; hand it to another agent with a request to review it.", t.ID)
		}
		if last := t.LastOpinion(); last != nil && last.State().Active() {
			return wrongState("A second opinion on task %s is under way; wait for it, or stop it.", t.ID)
		}
	}
	return nil
}
