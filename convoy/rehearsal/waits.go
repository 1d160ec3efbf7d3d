package rehearsal

import (
	"slices"

	"drover/convoy/gate"
	"drover/convoy/task"
)

// keptOut returns the standing of a task that is not tried at all, or "".
func (c *chain) keptOut(t task.Task) (Standing, string) {
	if t.Inclusion == task.Excluded {
		return Excluded, "You left it out."
	}
	if obstacle := c.Known[t.ID].Obstacle; obstacle != "" {
		return NeedsUser, obstacle
	}
	for _, w := range t.Workspaces {
		if w.PullRequest.Live() {
			return Pushed, "It has an open pull request."
		}
		if problem := c.Tips[TargetOf(w)].Problem; problem != "" {
			return NeedsUser, problem
		}
	}
	if c.hasRival(t) {
		return Race, "Only one task of a race lands. Choose it."
	}
	return "", ""
}

// hasRival reports a task of a race that is neither the user's one choice nor the only one left.
func (c *chain) hasRival(t task.Task) bool {
	if t.Convoy == "" {
		return false
	}
	return slices.ContainsFunc(c.Open, func(other task.Task) bool {
		outranked := t.Inclusion == task.Included && other.Inclusion != task.Included
		return gate.Rivals(t, other) && other.Inclusion != task.Excluded && !outranked
	})
}

// awaited returns a task whose work t started from, and which is not before it in the chain, or nil.
func (c *chain) awaited(t task.Task) *task.Task {
	for _, id := range slices.Concat(t.Predecessors(), t.BuiltOn) {
		before := c.open[id]
		if before == nil || !shareTarget(before, &t) {
			continue
		}
		if before.State == task.Ready && before.Stat().Files == 0 {
			// It adds nothing, but may itself follow a task that does.
			if earlier := c.awaited(*before); earlier != nil {
				return earlier
			}
		} else if standing := c.standings[id]; standing != Passed && standing != Pending {
			return before
		}
	}
	return nil
}

// awaitedRepair returns a task that should come back before t goes to its agent, or nil.
// Repairs of the same lines that ran at once would only conflict again.
func (c *chain) awaitedRepair(t task.Task) *task.Task {
	for i := range c.Open {
		other := &c.Open[i]
		atWork := other.State.Active() && other.State != task.Waiting || !other.Parked.IsZero()
		comesBack := atWork && other.Autopilot.On() && other.Inclusion != task.Excluded
		if !comesBack && c.standings[other.ID] != Waiting || !shareTarget(other, &t) {
			continue
		}
		if slices.Contains(t.FittedTo, other.ID) || comesBack && resolvesAny(other, conflictsOf(t)) {
			return other
		}
	}
	return nil
}

func conflictsOf(t task.Task) []string {
	if t.Rehearsal.Refusal == nil {
		return nil
	}
	return t.Rehearsal.Refusal.Files
}

// resolvesAny reports whether a task has been sent a conflict in any of some files, since its last try.
func resolvesAny(t *task.Task, files []string) bool {
	return slices.ContainsFunc(t.Autopilot.Steps, func(step task.AutopilotStep) bool {
		current := t.Rehearsal != nil && !step.At.Before(t.Rehearsal.At)
		return current && slices.ContainsFunc(step.Files, func(file string) bool { return slices.Contains(files, file) })
	})
}

func shareTarget(a, b *task.Task) bool {
	return slices.ContainsFunc(a.Workspaces, func(w task.Workspace) bool {
		return slices.ContainsFunc(b.Workspaces, func(other task.Workspace) bool { return TargetOf(w) == TargetOf(other) })
	})
}
