package task

import "slices"

// Proof is what a task's checks have shown about files that could leave it. Each
// result has a key, which stands for the exact trees and the commands that ran.
type Proof struct {
	// Passed holds the keys of the newest runs that passed with nothing but those trees to see.
	Passed []string `json:"passed,omitempty"`
	// Failure is the last trial, for as long as no later one has passed.
	Failure *Trial `json:"failure,omitempty"`
}

// Trial is a run of the checks in a clean worktree, on the files that would leave.
type Trial struct {
	Key string `json:"key"`
	// Target is the branch that the work was merged onto, or "" if it was checked by itself.
	Target string `json:"target,omitempty"`
	// Into is the branch that the user named in place of the task's own target.
	Into string `json:"into,omitempty"`
	// Work holds the tree of each of the task's worktrees at the time.
	Work []string `json:"work"`
	// Checks holds a failed set-up too, since then no check could run.
	Checks []Check `json:"checks"`
}

// Failed returns the commands that did not pass.
func (t *Trial) Failed() []Check {
	return slices.DeleteFunc(slices.Clone(t.Checks), func(c Check) bool { return c.Outcome == OutcomePassed })
}

// Where says where the trial ran, to end a sentence.
func (t *Trial) Where() string {
	if t.Target != "" {
		return "on top of " + t.Target
	}
	return "in a clean worktree"
}

// NotePass records that the checks passed.
func (p *Proof) NotePass(key string) {
	const kept = 16
	if !slices.Contains(p.Passed, key) {
		p.Passed = append(p.Passed[max(0, len(p.Passed)-kept+1):], key)
	}
}

// NoteTrial records the outcome of a trial.
func (p *Proof) NoteTrial(trial Trial) {
	if len(trial.Failed()) == 0 {
		p.NotePass(trial.Key)
		p.Failure = nil
		return
	}
	p.Passed = slices.DeleteFunc(slices.Clone(p.Passed), func(key string) bool { return key == trial.Key })
	p.Failure = &trial
}

// ActionFixMerge updates a task whose trial failed, and sends the agent that failure.
const ActionFixMerge Action = "fix_merge"

// TurnValid reports whether the turn itself was valid, whatever checks or conflicts have said since.
func (v Verdict) TurnValid() bool {
	return v.State == Ready || v.AwaitsChecks() || v.Reason == Conflict || v.Reason == CheckoutChanged
}

// Rejudge gives a settled task whose turn was valid the state and explanation of another verdict.
func (t *Task) Rejudge(by Verdict) error {
	verdict := t.Last().Verdict
	if !t.State.Settled() || !verdict.TurnValid() {
		return nil
	}
	verdict.State = Ready
	*verdict = t.HeedHarms(verdict.Overruled(by))
	if err := t.Become(Checking); err != nil {
		return err
	}
	return t.Become(verdict.State)
}

func (w Weakening) Sentence() string {
	place := Comment{Path: OneLine(w.Path, 300), Line: w.Line}.Place()
	if w.Task != "" {
		place += ", in task " + string(w.Task) + " which this one follows"
	}
	return place + ": " + w.Detail
}

// Held returns the weakened checks that the user has yet to look at.
func (t *Task) Held() (held []Weakening) {
	if !t.State.Settled() {
		return nil
	}
	for _, w := range t.Workspaces {
		held = append(held, w.Unaccepted(w.Weakened)...)
	}
	return held
}

// Unaccepted returns those of a workspace's weakenings that the user has not
// accepted, with their paths as they are named from the task's Folder.
func (w *Workspace) Unaccepted(all []Weakening) (left []Weakening) {
	for _, found := range all {
		if !slices.Contains(w.Accepted, found.ID) {
			found.Path = w.Paths(found.Path)[0]
			left = append(left, found)
		}
	}
	return left
}

// Accept records that the user has looked at a weakened check, or says that a likely secret is none.
func (w *Workspace) Accept(id string) {
	if !slices.Contains(w.Accepted, id) {
		w.Accepted = append(w.Accepted, id)
	}
}
