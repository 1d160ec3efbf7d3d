package agents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/task"
)

// explain names the most useful cause of a turn that is not ready. It only
// chooses words: the evidence has already decided.
func (v *validator) explain(exit Exit) task.Verdict {
	if verdict, halted := v.explainHalt(exit); halted {
		return verdict
	}
	name := v.info.Name
	if v.wrongConversation() {
		return unresumable(task.Protocol, name+" started another conversation instead of resuming this one.")
	}
	if f, ok := v.failure(task.Protocol, task.Auth, task.Quota, task.Timeout, task.Interrupted); ok {
		return v.explainFailure(f)
	}
	if len(v.denials) > 0 {
		return v.explainDenial()
	}
	if len(v.failures) > 0 {
		return v.explainFailure(v.failures[0])
	}
	conversationOK, conversationSeen := v.conversationEvidence()
	switch {
	case v.finals == 0:
		return attention(task.Protocol, sentence("%s ended without a final result (%s)%s", name, exit, v.lastWords()), lookThenContinue)
	case v.finals > 1:
		return v.explainFailure(task.Failure{Reason: task.Protocol, Message: "it has more than one final result"})
	case !conversationOK:
		return v.explainFailure(task.Failure{Reason: task.Protocol, Message: conversationSeen})
	case exit.Halt == HaltLinger:
		return attention(task.ExitStatus, name+" gave its answer but did not exit, so Drover ended it.", reviewOrContinue)
	case exit.Code != 0 || exit.Halt != "":
		return attention(task.ExitStatus, sentence("%s gave its answer but did not end cleanly (%s)%s", name, exit, v.lastWords()), lookThenContinue)
	default:
		return attention(task.EmptyResult, name+" finished without an answer.", reviewOrContinue)
	}
}

const (
	lookThenContinue = "Its work is kept. Look at the raw output, then continue."
	reviewOrContinue = "Its work is kept. Review it, or continue."
)

func attention(reason task.Reason, detail, advice string) task.Verdict {
	return task.Verdict{State: task.NeedsAttention, Reason: reason, Detail: detail, Advice: advice, Action: task.ActionContinue}
}

func unresumable(reason task.Reason, detail string) task.Verdict {
	verdict := attention(reason, detail, "The work is kept. Start a new conversation in the same worktree; it gets your message and a digest of this one.")
	verdict.Action = task.ActionNewConversation
	return verdict
}

// Halted returns the verdict on an attempt whose context was cancelled.
func Halted(halt Halt) task.Verdict {
	if halt == HaltStop {
		return task.Verdict{State: task.Stopped, Detail: "The attempt was stopped.", Advice: reviewOrContinue, Action: task.ActionContinue}
	}
	if halt == HaltAway {
		verdict := attention(task.Unanswered, "The agent went on waiting for the answer to its question, so Drover ended its turn.", "Its work is kept. Your answer continues the task.")
		verdict.Action = task.ActionAnswer
		return verdict
	}
	return attention(task.Interrupted, "Drover went away during this attempt.", "Its work is kept. Continue to pick up from there.")
}

func (v *validator) explainHalt(exit Exit) (task.Verdict, bool) {
	name := v.info.Name
	switch exit.Halt {
	case HaltStop, HaltInterrupt, HaltAway:
		return Halted(exit.Halt), true
	case HaltJournal:
		return attention(task.Interrupted, sentence("Drover could not record the output of %s: %s", name, exit.Cause), "Free some disk space, then continue."), true
	case HaltTimeout:
		if v.retrying {
			return outage(task.Timeout, fmt.Sprintf("%s was still retrying a failed request after %s, its time limit.", name, v.turn.Timeout())), true
		}
		return attention(task.Timeout, fmt.Sprintf("%s was still working after %s, its time limit.", name, v.turn.Timeout()), "Its work is kept. Continue to give it more time."), true
	case HaltSilent:
		return attention(task.Timeout, sentence("%s was started, but never answered%s", name, v.lastWords()), exit.Cause+", then continue."), true
	case HaltOutputLimit:
		return attention(task.OutputLimit, fmt.Sprintf("%s printed more than %d MiB.", name, task.MaxOutput>>20), lookThenContinue), true
	case HaltEventLimit:
		return attention(task.OutputLimit, fmt.Sprintf("%s printed one event of more than %d MiB.", name, task.MaxEvent>>20), lookThenContinue), true
	}
	return task.Verdict{}, false
}

func (v *validator) explainFailure(f task.Failure) task.Verdict {
	name := v.info.Name
	switch {
	case f.Unresumable:
		return unresumable(f.Reason, sentence("%s cannot go on with this conversation: %s", name, f.Message))
	case f.Reason == task.Protocol:
		return attention(f.Reason, sentence("The output of %s is not valid: %s", name, f.Message), lookThenContinue)
	case f.Reason == task.Auth && v.turn.OutOfReach != "":
		verdict := attention(f.Reason, sentence("%s could not sign in: its sign-in %s", name, v.turn.OutOfReach),
			"Continue in the mode edit, or add a named account to stay in the sandbox.")
		verdict.Action = task.ActionAllowEdits
		return verdict
	case f.Reason == task.Auth:
		verdict := attention(f.Reason, sentence("%s was not let in: %s", name, f.Message), v.info.SignInHelp+", then continue.")
		verdict.LimitScope = f.LimitScope
		return verdict
	case f.Reason == task.Quota:
		verdict := attention(f.Reason, sentence("%s reached a usage limit: %s", name, f.Message), "Continue when the limit has reset.")
		verdict.ResetsAt = f.ResetsAt
		verdict.LimitScope = f.LimitScope
		return verdict
	case f.Reason == task.AgentError && f.Outage, f.Reason == task.Timeout && v.retrying:
		verdict := outage(f.Reason, sentence("%s reported an error: %s", name, f.Message))
		verdict.LimitScope = f.LimitScope
		return verdict
	default:
		return attention(f.Reason, sentence("%s reported an error: %s", name, f.Message), lookThenContinue)
	}
}

func (v *validator) explainDenial() task.Verdict {
	verdict := attention(task.PermissionDenied, sentence("%s was not allowed to %s", v.info.Name, v.denied()),
		"Its edits are kept. "+v.info.PermissionHelp+", then continue.")
	if v.denials[0].Denial.Operation == task.OpConnect {
		verdict.Advice = "Its edits are kept. List the host in the project's settings, then continue."
	}
	edits := slices.ContainsFunc(v.denials, func(e task.Event) bool { return e.Denial.Operation == task.OpEdit })
	if edits && cmp.Or(v.turn.Mode, task.ModeDefault) == task.ModeDefault && slices.Contains(v.info.Modes, task.ModeEdit) {
		verdict.Advice = "Allow it to edit its worktree, and continue."
		verdict.Action = task.ActionAllowEdits
	}
	return verdict
}

// denied completes "It was not allowed to …".
func (v *validator) denied() string {
	const shown = 3
	var phrases []string
	for _, event := range v.denials[:min(shown, len(v.denials))] {
		phrases = append(phrases, describeDenial(*event.Denial))
	}
	if len(v.denials) > shown {
		phrases = append(phrases, "more")
	}
	return strings.Join(phrases, ", and ")
}

func describeDenial(d task.Denial) string {
	permission := task.OneLine(d.Permission, 60)
	target := task.OneLine(d.Target, 160)
	switch {
	case target == "":
		return fmt.Sprintf("use the `%s` permission", permission)
	case d.Operation == task.OpConnect:
		return fmt.Sprintf("connect to `%s`", target)
	case d.Operation == task.OpOther || d.Operation == task.OpConnection || d.Operation == "":
		return fmt.Sprintf("use `%s` on `%s`", permission, target)
	default:
		return fmt.Sprintf("%s `%s` (permission `%s`)", d.Operation, target, permission)
	}
}

func (v *validator) lastWords() string {
	if v.lastStderr == "" {
		return ""
	}
	return ": " + v.lastStderr
}

// sentence formats text that ends in someone else's words with one full stop.
func sentence(format string, args ...any) string {
	return strings.TrimRight(fmt.Sprintf(format, args...), ". ") + "."
}
