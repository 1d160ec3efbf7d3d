package rehearsal

import (
	"cmp"
	"slices"
	"time"

	"drover/convoy/autopilot"
	"drover/convoy/task"
)

// Make returns the plan. A stored outcome counts for as long as the task and the commits under it are
// the same, so a change costs only what follows it.
func Make(f Facts) (plan Plan) {
	open := map[task.ID]*task.Task{}
	var taking []task.Task
	for i, t := range f.Open {
		open[t.ID] = &f.Open[i]
		if TakesPart(&t) {
			taking = append(taking, t)
		}
	}
	slices.SortFunc(taking, func(a, b task.Task) int {
		return cmp.Or(a.Last().Ended.Compare(b.Last().Ended), cmp.Compare(a.ID, b.ID))
	})
	var others []Line
	for _, group := range groupByProject(taking) {
		c := chain{Facts: f, open: open, projects: group.projects, tips: map[Target][]string{}, standings: map[task.ID]Standing{}}
		// A task's checks and repairs run the work of those before it. So work from
		// a sandbox, which nobody has reviewed yet, never comes before a task that has none.
		c.build(slices.DeleteFunc(slices.Clone(group.tasks), func(t task.Task) bool { return t.Confined() }))
		c.build(slices.DeleteFunc(group.tasks, func(t task.Task) bool { return !t.Confined() }))
		plan.Lines = append(plan.Lines, c.passed...)
		others = append(others, c.others...)
		if job := cmp.Or(c.try, c.step); job != nil {
			plan.Jobs = append(plan.Jobs, *job)
		}
	}
	plan.Lines = append(plan.Lines, others...)
	return plan
}

// chain is the rehearsal of one project, or of several that linked tasks tie together.
type chain struct {
	Facts
	open     map[task.ID]*task.Task
	projects []task.ProjectID
	// tips holds the commits that passed tasks have added to each target, oldest first.
	tips           map[Target][]string
	passed, others []Line
	standings      map[task.ID]Standing
	// try is the first task to be tried, and step the first step to take once none is left to try.
	try, step *Job
	// growing says that a task before the rest has yet to be tried, so the last commits are not known.
	growing bool
}

// build adds tasks to the chain: first those that have passed before, in the same order.
func (c *chain) build(tasks []task.Task) {
	var placed, rest []task.Task
	for _, t := range tasks {
		switch standing, why := c.keptOut(t); {
		case standing != "":
			c.add(t, standing, why)
		case placeOf(t).IsZero():
			rest = append(rest, t)
		default:
			placed = append(placed, t)
		}
	}
	slices.SortStableFunc(placed, func(a, b task.Task) int { return placeOf(a).Compare(placeOf(b)) })
	var displaced []task.Task
	for _, t := range placed {
		if c.awaited(t) == nil {
			c.place(t, true)
		} else {
			displaced = append(displaced, t)
		}
	}
	c.buildRest(append(displaced, rest...))
}

// placeOf returns when a task took its place. A further turn gives that place up.
func placeOf(t task.Task) time.Time {
	if t.Rehearsal.Passed() && t.Rehearsal.Placed.After(t.Last().Started) {
		return t.Rehearsal.Placed
	}
	return time.Time{}
}

// buildRest adds the tasks that have no place yet. Those that were stopped come last, so that they meet the newest commits.
func (c *chain) buildRest(tasks []task.Task) {
	var stopped []task.Task
	for {
		// A task comes after those that it follows.
		at := slices.IndexFunc(tasks, func(t task.Task) bool { return c.awaited(t) == nil })
		if at < 0 {
			break
		}
		t := tasks[at]
		tasks = slices.Delete(tasks, at, at+1)
		if r := c.outcomeOf(t); r != nil && !r.Passed() {
			stopped = append(stopped, t)
		} else {
			c.place(t, false)
		}
	}
	for _, t := range stopped {
		c.decide(t)
	}
	for _, t := range tasks {
		c.add(t, Waiting, "It can only land after "+c.awaited(t).Named()+", which it follows.")
	}
}

// place puts a task at the end of the chain, if it is known to pass there.
func (c *chain) place(t task.Task, keepsPlace bool) {
	r := c.outcomeOf(t)
	if c.growing || !r.Passed() || !slices.Equal(r.Onto, c.onto(t)) {
		c.growing = c.needsTry(t, keepsPlace) || c.growing
		return
	}
	for i, w := range t.Workspaces {
		c.tips[TargetOf(w)] = append(c.tips[TargetOf(w)], r.Commits[i])
	}
	c.add(t, Passed, "")
}

// needsTry reports false for a task that cannot be tried now.
func (c *chain) needsTry(t task.Task, keepsPlace bool) bool {
	if c.Known[t.ID].InTerminal {
		c.add(t, NeedsUser, "It is open in a terminal. Leave the agent there, and it is rehearsed.")
		return false
	}
	if c.try == nil {
		c.try = c.job(t)
		c.try.KeepsPlace = keepsPlace
	}
	c.add(t, Pending, "")
	return true
}

// decide finds what follows a try that did not pass.
func (c *chain) decide(t task.Task) {
	r := t.Rehearsal
	job := c.job(t)
	job.Step = autopilot.Decide(job.Facts(r))
	repairs := autopilot.BeginsTurn(job.Step)
	awaited := c.awaitedRepair(t)
	atEnd := !c.growing && slices.Equal(r.Onto, job.Onto)
	// More tasks on top seldom help one that was given up, and its checks would run again for each.
	// The exception conflicts for want of a task that it was fitted to.
	mayHelp := r.Outcome == task.RehearsalConflict && len(t.FittedTo) > 0
	stillHolds := atEnd || !repairs && !mayHelp && c.passedThrough(t, r.Onto)
	switch {
	case repairs && awaited != nil:
		c.add(t, Waiting, "It waits for the repair of "+awaited.Named()+".")
	case repairs && c.step != nil:
		// It may have to wait for that step's repair, so a try could be for nothing.
		c.add(t, Pending, "")
	case !stillHolds && dependsOnOtherWork(r) || repairs && c.Known[t.ID].InTerminal:
		c.needsTry(t, false)
	case repairs:
		c.step = job
		c.add(t, Pending, "")
	default:
		c.leaveToUser(job, stillHolds)
	}
}

// dependsOnOtherWork is false for an outcome that other commits seldom change, such as a secret.
func dependsOnOtherWork(r *task.Rehearsal) bool {
	return r.Outcome == task.RehearsalConflict || r.Outcome == task.RehearsalFailed
}

// leaveToUser keeps a task among those that need the user, even while it is tried on newer commits.
func (c *chain) leaveToUser(job *Job, stillHolds bool) {
	t := job.Task
	if t.Rehearsal.Outcome == task.RehearsalUnchecked {
		c.add(t, Unchecked, "It has no checks, so nothing proves it.")
	} else {
		c.add(t, NeedsUser, job.Step.Why)
	}
	if dependsOnOtherWork(t.Rehearsal) {
		c.others[len(c.others)-1].Repair = job
	}
	if job.Step.Kind != "" && !recorded(t, job.Step) {
		c.step = cmp.Or(c.step, job)
	} else if !stillHolds && !job.InTerminal {
		c.try = cmp.Or(c.try, c.job(t))
	}
}

func recorded(t task.Task, step task.AutopilotStep) bool {
	return slices.ContainsFunc(t.Autopilot.Steps, func(taken task.AutopilotStep) bool {
		return taken.Attempt == t.Last().Number && taken.Kind == step.Kind && taken.Why == step.Why
	})
}

// outcomeOf returns the task's last outcome, or nil if the task has changed since.
func (c *chain) outcomeOf(t task.Task) *task.Rehearsal {
	known := c.Known[t.ID]
	if t.Rehearsal == nil || known.Outdated || t.Rehearsal.Premise != known.Premise {
		return nil
	}
	return t.Rehearsal
}

// onto returns the newest commit of each of a task's targets.
func (c *chain) onto(t task.Task) (commits []string) {
	for _, w := range t.Workspaces {
		commit := c.Tips[TargetOf(w)].Commit
		if added := c.tips[TargetOf(w)]; len(added) > 0 {
			commit = added[len(added)-1]
		}
		commits = append(commits, commit)
	}
	return commits
}

// passedThrough reports whether each of a task's targets has been at its commit.
func (c *chain) passedThrough(t task.Task, commits []string) bool {
	for i, w := range t.Workspaces {
		if commits[i] != c.Tips[TargetOf(w)].Commit && !slices.Contains(c.tips[TargetOf(w)], commits[i]) {
			return false
		}
	}
	return true
}

func (c *chain) job(t task.Task) *Job {
	job := &Job{Task: t, Projects: c.projects, Onto: c.onto(t), Known: c.Known[t.ID]}
	for _, line := range c.passed {
		if shareTarget(&line.Task, &t) {
			job.After = append(job.After, line.Task)
		}
	}
	return job
}

func (c *chain) add(t task.Task, standing Standing, why string) {
	c.standings[t.ID] = standing
	if standing == Passed {
		c.passed = append(c.passed, Line{Task: t, Standing: Passed})
	} else {
		c.others = append(c.others, Line{Task: t, Standing: standing, Why: why})
	}
}
