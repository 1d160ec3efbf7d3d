package agents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/task"
)

// maxKept bounds the denials and the failures of one reason that are kept,
// however many a CLI prints. One is enough to decide.
const maxKept = 20

// validator gathers the deciding events of one turn.
type validator struct {
	info Info
	turn Turn

	// conversation is the first id seen, and other the first that differs from it.
	conversation, other string
	finals              int
	result              string
	denials             []task.Event
	requests            requests
	failures            []task.Failure
	usageKeys           map[string]int
	usages              []task.Usage
	totals              *task.Usage
	limits              []task.Limit
	payer               task.Payer
	lastStderr          string
	caveat              string
	// retrying says that the model has not been heard since a request to it failed.
	retrying bool
}

func newValidator(info Info, turn Turn) validator {
	return validator{info: info, turn: turn, caveat: info.Caveat, payer: turn.Payer, usageKeys: map[string]int{}, requests: newRequests()}
}

// observe takes an event, and reports whether a transcript should show it.
func (v *validator) observe(e task.Event) bool {
	v.noteRetries(e)
	switch e.Kind {
	case task.EventConversation:
		if v.conversation == "" {
			v.conversation = e.Text
		} else if v.other == "" && e.Text != v.conversation {
			v.other = e.Text
		}
		return false
	case task.EventUsage:
		if at, seen := v.usageKeys[e.Key]; seen {
			v.usages[at] = *e.Usage
		} else {
			v.usageKeys[e.Key] = len(v.usages)
			v.usages = append(v.usages, *e.Usage)
		}
		return false
	case task.EventTotals:
		v.totals = e.Usage
		return false
	case task.EventPayer:
		v.payer = *e.Payer
		return false
	case task.EventLimit:
		v.limits = slices.DeleteFunc(v.limits, func(l task.Limit) bool { return l.Group == e.Limit.Group && l.Window == e.Limit.Window })
		if len(v.limits) < maxKept {
			v.limits = append(v.limits, *e.Limit)
		}
		return false
	case task.EventFinal:
		v.finals++
		v.result = e.Text
	case task.EventAsk:
		v.requests.ask(e)
	case task.EventDecision:
		v.requests.close(e.Key)
	case task.EventDenial:
		if v.requests.declined[e.Key] {
			return false
		}
		v.requests.close(e.Key)
		repeat := e.Key != "" && slices.ContainsFunc(v.denials, func(d task.Event) bool { return d.Key == e.Key })
		if !repeat && len(v.denials) < maxKept {
			v.denials = append(v.denials, e)
		}
		return !repeat
	case task.EventFailure:
		return v.keepFailure(*e.Failure)
	}
	return true
}

func (v *validator) keepFailure(f task.Failure) bool {
	alike := 0
	for _, kept := range v.failures {
		if kept == f {
			return false
		}
		if kept.Reason == f.Reason {
			alike++
		}
	}
	if alike < maxKept {
		v.failures = append(v.failures, f)
	}
	return alike < maxKept
}

// failure returns the first failure with one of the reasons.
func (v *validator) failure(reasons ...task.Reason) (task.Failure, bool) {
	for _, reason := range reasons {
		if at := slices.IndexFunc(v.failures, func(f task.Failure) bool { return f.Reason == reason }); at >= 0 {
			return v.failures[at], true
		}
	}
	return task.Failure{}, false
}

func (v *validator) wrongConversation() bool {
	return v.turn.Resume != "" && v.conversation != "" && v.conversation != v.turn.Resume
}

// verdict is Ready only when every condition of the evidence is met.
func (v *validator) verdict(exit Exit) task.Verdict {
	verdict := task.Verdict{State: task.Ready, Evidence: v.evidence(exit), Caveat: v.caveat}
	if slices.ContainsFunc(verdict.Evidence, func(c task.Condition) bool { return !c.Met }) {
		evidence := verdict.Evidence
		verdict = v.explain(exit)
		verdict.Evidence = evidence
	}
	if usableID(v.conversation) {
		verdict.Conversation = v.conversation
	}
	verdict.Result = v.result
	verdict.PaidBy = v.paidBy()
	verdict.Totals = v.totals
	verdict.Limits = v.limits
	for _, usage := range v.usages {
		verdict.Usage = verdict.Usage.Plus(usage)
	}
	return verdict
}

func (v *validator) paidBy() task.Payer {
	payer := v.payer
	switch {
	case payer.Known():
	case v.turn.Account != "":
		payer.Kind = task.PayerKey
	default:
		payer.Kind = task.PayerUnknown
	}
	// A project's settings may have given the CLI that variable after all.
	if payer.Variable != v.turn.Payer.Withheld {
		payer.Withheld = v.turn.Payer.Withheld
	}
	return payer
}

// usableID reports whether id can go back to the CLI as an argument.
func usableID(id string) bool {
	return id != "" && len(id) <= 256 && id[0] != '-' &&
		!strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"%&<>^|`, r) })
}

func (v *validator) evidence(exit Exit) []task.Condition {
	conversationOK, conversationSeen := v.conversationEvidence()
	wellFormed, formSeen := v.formEvidence(exit)
	noError, errorSeen := v.errorEvidence()
	result := strings.TrimSpace(v.result)
	return []task.Condition{
		{Name: "final_event", Label: "One valid final success event", Met: v.finals == 1, Seen: task.Count(v.finals, "final success event")},
		{Name: "result", Label: "A result that is not empty", Met: result != "", Seen: cmp.Or(task.OneLine(result, 120), "none")},
		{Name: "conversation", Label: "One consistent conversation id", Met: conversationOK, Seen: conversationSeen},
		{Name: "exit_status", Label: "Exit status 0", Met: exit.Code == 0 && exit.Halt == "", Seen: exit.String()},
		{Name: "no_denial", Label: "No permission denial", Met: len(v.denials) == 0, Seen: cmp.Or(v.denied(), "none")},
		{Name: "well_formed", Label: "Well-formed output", Met: wellFormed, Seen: formSeen},
		{Name: "no_error", Label: "No error from the agent", Met: noError, Seen: errorSeen},
	}
}

func (v *validator) formEvidence(exit Exit) (met bool, seen string) {
	if fault, faulty := v.failure(task.Protocol); faulty {
		return false, fault.Message
	}
	if exit.Halt == HaltEventLimit || exit.Halt == HaltOutputLimit {
		return false, "the output passed its size limit"
	}
	return true, "every line was a valid event"
}

func (v *validator) errorEvidence() (met bool, seen string) {
	for _, f := range v.failures {
		if f.Reason != task.Protocol {
			return false, f.Message
		}
	}
	return true, "none"
}

func (v *validator) conversationEvidence() (met bool, seen string) {
	id := task.OneLine(v.conversation, 80)
	switch {
	case v.conversation == "":
		return false, "no conversation id was given"
	case v.wrongConversation():
		return false, fmt.Sprintf("conversation %s was asked for, but %s answered", v.turn.Resume, id)
	case v.other != "":
		return false, fmt.Sprintf("it named two conversations, %s and %s", id, task.OneLine(v.other, 80))
	case !usableID(v.conversation):
		return false, fmt.Sprintf("%q is not a usable conversation id", id)
	case v.turn.Resume != "":
		return true, id + ", as asked"
	default:
		return true, id
	}
}
