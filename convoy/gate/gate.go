// Package gate decides whether a task's work may leave its worktree, by a merge
// or by a push, and says why not. It is given the facts, and reads nothing itself.
package gate

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/task"
)

// Facts are all that a decision depends on.
type Facts struct {
	Task task.Task
	// Projects has an item for each of the task's workspaces, in order.
	Projects []Project
	// Merging is false for a push.
	Merging bool
	// Rival is another task of the same race whose work has already left, if there is one.
	Rival *Rival
}

// Project holds the facts of one workspace.
type Project struct {
	Workspace task.Workspace
	// Work is the tree of the worktree's files, and Leaving the tree that would
	// land or be pushed. Leaving is "" if a conflict leaves no such tree.
	Work, Leaving string
	// Due says that something of this project would leave. The checks of the others still count.
	Due bool
	// SetUp and Checks are the commands in force.
	SetUp  string
	Checks []string
	// Obstacle is why Git cannot do it, such as a conflict.
	Obstacle *task.Refusal
	// Edited are the files that have changed since the last turn, other than by a clean update.
	Edited []string
	// Unreviewed are the files that a turn has changed since the user's last review or,
	// with ReviewNamed, that differ from the tree which the request names.
	Unreviewed  []string
	ReviewNamed bool
	// Unready is an earlier task that is not ready, and whose work would land too.
	// Unmerged is one whose work this stands on, and would land without.
	Unready, Unmerged task.ID
	// Weakenings and Secrets are all that were found, accepted or not.
	Weakenings []task.Weakening
	Secrets    []task.Secret
	// SquashHelps says that every secret is only in commits which a squash would leave out.
	SquashHelps bool
}

// Found reports whether an id is that of one of the project's weakenings or secrets.
func (p Project) Found(id string) bool {
	return slices.ContainsFunc(p.Weakenings, func(w task.Weakening) bool { return w.ID == id }) ||
		slices.ContainsFunc(p.Secrets, func(s task.Secret) bool { return s.ID == id })
}

// Decision is the gate's answer.
type Decision struct {
	// Obstacles refuse the work even if the user accepts it as unproven.
	Obstacles []task.Refusal
	// Doubts refuse it unless the user does.
	Doubts []task.Refusal
	// Recheck is set if the checks must first pass on the files that would leave. It says why.
	Recheck string
	// Checked is false for work that has no checks at all.
	Checked bool
}

// Decide applies every rule to the facts.
func Decide(f Facts) (d Decision) {
	d.Checked = slices.ContainsFunc(f.Projects, func(p Project) bool { return len(p.Checks) > 0 })
	d.Obstacles = obstacles(f)
	// Work that is already on its target takes no proof: closing the task changes no branch.
	if !slices.ContainsFunc(f.Projects, func(p Project) bool { return p.Due }) {
		return d
	}
	d.Doubts = doubts(f, d.Checked)
	if d.Checked && !f.Proven() && !f.knownToFail() {
		d.Recheck = recheckReason(f)
	}
	return d
}

// Refusal returns why the work may not leave, or nil. With unproven, the user
// accepts the doubts. Unless they do, a Recheck still has to pass.
func (d Decision) Refusal(unproven bool) error {
	if len(d.Obstacles) > 0 {
		return &d.Obstacles[0]
	}
	if unproven || len(d.Doubts) == 0 {
		return nil
	}
	all := d.Doubts[0]
	for _, doubt := range d.Doubts[1:] {
		all.Message += " " + doubt.Message
	}
	all.Confirm = task.OverruleUnproven
	return &all
}

// Key names the trees that would leave, together with the commands that check them.
func (f Facts) Key() string {
	hash := sha256.New()
	for _, p := range f.Projects {
		fmt.Fprintf(hash, "%s %q %q\n", p.Leaving, p.SetUp, p.Checks)
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

// Proven reports whether the checks have passed on exactly what would leave.
func (f Facts) Proven() bool { return slices.Contains(f.Task.Proof.Passed, f.Key()) }

// Moved returns the targets that have commits which the work lacks, or "".
func (f Facts) Moved() string {
	var targets []string
	for _, p := range f.Projects {
		if p.Leaving != p.Work && !slices.Contains(targets, p.Workspace.Target) {
			targets = append(targets, p.Workspace.Target)
		}
	}
	return strings.Join(targets, " and ")
}

// knownToFail is true while nothing has changed that a failed trial depended on.
func (f Facts) knownToFail() bool {
	failure := f.Task.Proof.Failure
	if failure == nil {
		return false
	}
	// A pushed branch is meant for its target too, and a push cannot show that it has come to pass there.
	return failure.Key == f.Key() || !f.Merging && failure.Target != ""
}

func recheckReason(f Facts) string {
	if targets := f.Moved(); targets != "" {
		return "The checks have not run on top of " + targets + " as it is now."
	}
	for _, p := range f.Projects {
		if p.standing(f.Task) == task.StandingStale {
			return "The checks have not run on the files as they are now."
		}
	}
	for _, p := range f.Projects {
		if left := p.Workspace.LeftOut; left.Files > 0 {
			return p.Workspace.Say("The checks could see files that will not land: " + left.Names(3) + ".")[0]
		}
	}
	return "The checks have not run in a clean worktree."
}

// standing is what the checks said in the task's own worktree.
func (p Project) standing(t task.Task) task.Standing {
	_ = t.Choose(p.Workspace.Name) // The name is one of the task's own.
	return t.OwnStanding(p.Checks, p.Work)
}
