package gate

import (
	"fmt"
	"slices"
	"strings"

	"drover/convoy/task"
)

// obstacles lists what refuses the work whatever its checks say.
func obstacles(f Facts) (all []task.Refusal) {
	var secrets []task.Secret
	var held []task.Weakening
	due := false
	squashHelps := true
	for _, p := range f.Projects {
		if p.Obstacle != nil {
			all = append(all, *p.Workspace.About(p.Obstacle))
		}
		if !p.Due {
			continue
		}
		due = true
		held = append(held, p.Workspace.Unaccepted(p.Weakenings)...)
		secrets = append(secrets, p.unacceptedSecrets()...)
		squashHelps = squashHelps && (p.SquashHelps || len(p.unacceptedSecrets()) == 0)
	}
	if due && f.Rival != nil {
		all = append(all, f.Rival.refusal())
	}
	if len(secrets) > 0 {
		all = append(all, secretsRefusal(secrets, squashHelps))
	}
	if len(held) > 0 {
		all = append(all, *heldRefusal(held))
	}
	return all
}

func (p Project) unacceptedSecrets() (left []task.Secret) {
	for _, found := range p.Secrets {
		if slices.Contains(p.Workspace.Accepted, found.ID) {
			continue
		}
		if found.Path != "" {
			found.Path = p.Workspace.Paths(found.Path)[0]
		}
		left = append(left, found)
	}
	return left
}

func secretsRefusal(secrets []task.Secret, squashHelps bool) task.Refusal {
	var sentences []string
	for _, found := range secrets[:min(len(secrets), task.NamedFindings)] {
		sentences = append(sentences, found.Sentence())
	}
	if more := len(secrets) - task.NamedFindings; more > 0 {
		sentences = append(sentences, "There are "+task.Count(more, "more place")+" too.")
	}
	sentences = append(sentences, waysOutOfSecrets(secrets, squashHelps)...)
	return task.Refusal{Code: task.CodeSecret, Secrets: secrets, SquashHelps: squashHelps,
		Message: "A likely secret would leave with this work. " + strings.Join(sentences, " ")}
}

func waysOutOfSecrets(secrets []task.Secret, squashHelps bool) (ways []string) {
	if squashHelps {
		return []string{"It is not in the files as they are now, so squashing leaves it out."}
	}
	switch {
	case slices.ContainsFunc(secrets, task.Secret.Revertible):
		ways = append(ways, "Revert or remove it, and squash if a commit holds it too.")
	case slices.ContainsFunc(secrets, func(s task.Secret) bool { return !s.InBase }):
		ways = append(ways, "Write that text without it.")
	}
	if slices.ContainsFunc(secrets, func(s task.Secret) bool { return s.InBase }) {
		ways = append(ways, "The task stands on your commit, so no change to the task leaves that out. "+
			"Merge the task into the branch that it started from, and take the secret out of that branch's history before you push it.")
	}
	return ways
}

func heldRefusal(held []task.Weakening) *task.Refusal {
	var sentences []string
	for _, found := range held[:min(len(held), task.NamedFindings)] {
		sentences = append(sentences, found.Sentence())
	}
	if more := len(held) - task.NamedFindings; more > 0 {
		sentences = append(sentences, "There are "+task.Count(more, "more such change")+" too.")
	}
	return &task.Refusal{Code: task.CodeHeld, Held: held,
		Message: "Held until you have looked, because this work may weaken its own checks. " + strings.Join(sentences, " ")}
}

// Rival is a task of the same race whose work has left.
type Rival struct {
	ID task.ID
	// Landed is false while it only has an open pull request.
	Landed bool
}

func (r Rival) refusal() task.Refusal {
	message := fmt.Sprintf("Only one task of a race lands, and the work of task %s already has. Undo that merge first, or discard this task.", r.ID)
	if !r.Landed {
		message = fmt.Sprintf("Only one task of a race lands, and task %s has an open pull request. Close that, or discard that task, first.", r.ID)
	}
	return task.Refusal{Code: task.CodeRace, Message: message}
}

// Rivals reports whether two tasks were given the same work in the same project.
func Rivals(a, b task.Task) bool {
	return a.ID != b.ID && a.Convoy != "" && a.Convoy == b.Convoy && a.Workspaces[0].Project == b.Workspaces[0].Project
}

// LeaveOut returns why a step on several tasks passes over one of them, or nil.
// Such a step accepts nothing for the user, and does not choose a race's winner.
// winner is the rival that has been merged, or "".
func LeaveOut(t task.Task, held []task.Weakening, winner task.ID, chosen []task.Task) *task.Refusal {
	if winner != "" {
		return new(Rival{ID: winner, Landed: true}.refusal())
	}
	rivals := 0
	for _, other := range chosen {
		if Rivals(t, other) {
			rivals++
		}
	}
	if rivals > 0 {
		return &task.Refusal{Code: task.CodeRace, Message: fmt.Sprintf("Only one task of a race lands, and %d were chosen. Choose one of them.", rivals+1)}
	}
	if len(held) > 0 {
		return heldRefusal(held)
	}
	return nil
}
