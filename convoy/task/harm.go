package task

import (
	"fmt"
	"slices"
	"strings"
)

// CheckoutChanged is the reason of a task that would be ready, had its agent left the user's checkout and stash alone.
const CheckoutChanged Reason = "checkout_changed"

// ActionPutBack undoes what the agent did to the user's checkout and stash.
const ActionPutBack Action = "put_back"

// Harm is what one turn did to the checkout and the stash of one project.
type Harm struct {
	// Saved names the saved copy, from the data folder's private part.
	Saved string `json:"saved"`
	// Workspace is the project's name in a linked task.
	Workspace string `json:"workspace,omitempty"`
	// Files names the first of the FileCount files that were changed, and Unsaved
	// the first of those whose earlier contents are not in the copy.
	Files     []string `json:"files,omitempty"`
	FileCount int      `json:"file_count,omitempty"`
	Unsaved   []string `json:"unsaved,omitempty"`
	// Stashes are the subjects of the entries that were dropped.
	Stashes []string `json:"stashes,omitempty"`
	// MovedFrom is where the checkout stood, if the agent committed or switched there.
	MovedFrom string `json:"moved_from,omitempty"`
	// Call is one of the tool calls that did it.
	Call string `json:"call"`
	// Accepted says that the user chose to leave things as they are. They can still be put back.
	Accepted bool `json:"accepted,omitempty"`
}

// Sentence says what happened.
func (h Harm) Sentence() string {
	const named = 5
	var deeds []string
	if h.FileCount > 0 {
		files := strings.Join(h.Files[:min(len(h.Files), named)], ", ")
		if h.FileCount > named {
			files += fmt.Sprintf(" and %d more", h.FileCount-named)
		}
		deeds = append(deeds, "changed "+files+" in your own checkout")
	}
	if h.Stashes != nil {
		deeds = append(deeds, "took “"+Names(h.Stashes, 2)+"” out of your stash")
	}
	if h.MovedFrom != "" {
		deeds = append(deeds, "moved your checkout away from "+h.MovedFrom)
	}
	sentence := fmt.Sprintf("The agent %s (%s).", strings.Join(deeds, ", and "), h.Call)
	if h.Stashes != nil {
		sentence += " What was stashed may now be among the task's changes."
	}
	if h.Unsaved != nil {
		sentence += " Drover has no copy of what was in " + Names(h.Unsaved, named) + "."
	}
	workspace := Workspace{Name: h.Workspace}
	return workspace.Say(sentence)[0]
}

// OpenHarms returns the harms that the user has neither put back nor accepted.
func OpenHarms(harms []Harm) []Harm {
	return slices.DeleteFunc(slices.Clone(harms), func(h Harm) bool { return h.Accepted })
}

// DescribeHarms says what the open harms are, or returns "".
func DescribeHarms(harms []Harm) string {
	var sentences []string
	for _, harm := range OpenHarms(harms) {
		sentences = append(sentences, harm.Sentence())
	}
	return strings.Join(sentences, " ")
}

// HeedHarms keeps a verdict from being ready while a harm is open.
func (t *Task) HeedHarms(v Verdict) Verdict {
	detail := DescribeHarms(t.Harms)
	if detail == "" {
		return v
	}
	return v.Overruled(Verdict{
		State: NeedsAttention, Reason: CheckoutChanged, Action: ActionPutBack, Detail: detail,
		Advice: "Drover saved your work before the turn. Put it back, or leave things as they are.",
	})
}

// RejudgeHarms brings the verdict of a task that is not at work in line with its harms.
func (t *Task) RejudgeHarms() error {
	verdict := t.Last().Verdict
	if t.State.Active() || verdict == nil || verdict.State != Ready && verdict.Reason != CheckoutChanged {
		return nil
	}
	if !t.State.Closed() {
		return t.Rejudge(Verdict{State: Ready})
	}
	verdict.State = Ready
	*verdict = t.HeedHarms(verdict.Overruled(Verdict{State: Ready}))
	t.Before = verdict.State
	return nil
}

func (t *Task) allowsPutBack() error {
	switch {
	case len(t.Harms) == 0:
		return wrongState("Task %s has left no change in your checkout or stash, so there is nothing to put back.", t.ID)
	case t.State.Active():
		return wrongState("Task %s is still %s; wait for it or stop it, then put your work back.", t.ID, t.State)
	}
	return nil
}
