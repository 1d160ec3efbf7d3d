// Package rehearsal works out where each finished task stands on the private copy of its
// target, and what is to be tried next. It is given the facts, and reads nothing itself.
package rehearsal

import (
	"drover/convoy/autopilot"
	"drover/convoy/task"
)

// Standing is where a task stands in the rehearsal.
type Standing string

// The standings.
const (
	// Passed has landed on the private copy, after every task that is listed before it.
	Passed Standing = "passed"
	// Pending is being tried or is about to be, or is about to go back to its agent.
	Pending Standing = "pending"
	// Waiting can go on only after another task.
	Waiting   Standing = "waiting"
	Excluded  Standing = "excluded"
	Unchecked Standing = "unchecked"
	// Race has a rival, and the user has not chosen it.
	Race Standing = "race"
	// Pushed is leaving through a pull request.
	Pushed    Standing = "pushed"
	NeedsUser Standing = "needs_user"
)

// Line is one task's part in the rehearsal.
type Line struct {
	Task     task.Task
	Standing Standing
	// Why explains any standing but Passed and Pending, in whole sentences.
	Why string
	// Repair is set for a conflict or a failure that was left to the user. It says what a repair would take in.
	Repair *Job
}

// Target is a branch of a project.
type Target struct {
	Project task.ProjectID
	Branch  string
}

// TargetOf returns the branch that a workspace lands on.
func TargetOf(w task.Workspace) Target { return Target{w.Project, w.Target} }

// Tip is the commit of a target, or why it has none.
type Tip struct{ Commit, Problem string }

// Facts are all that a plan depends on.
type Facts struct {
	// Open holds every open task. Known has the facts of each that [TakesPart].
	Open  []task.Task
	Known map[task.ID]Known
	Tips  map[Target]Tip
}

// Known is what other services know of a task.
type Known struct {
	// Premise is what a [task.Rehearsal] must have to count.
	Premise string
	// Outdated says that the last one does not count, whatever its premise.
	Outdated bool
	// Obstacle is why the task stays out until the user acts, such as a weakened check, or "".
	Obstacle string
	// InTerminal says that the user is working in the worktree.
	InTerminal bool
	// Bar and Fallback are those of [autopilot.Facts].
	Bar      string
	Fallback task.Login
}

// TakesPart reports whether a task has a line: it is on autopilot, and is ready with something to land.
func TakesPart(t *task.Task) bool {
	return t.Autopilot.On() && t.State == task.Ready && t.Parent == "" && t.Stat().Files > 0
}

// Job is the next thing to do for some projects.
type Job struct {
	Task task.Task
	// Projects are all whose rehearsals the job may change. Linked tasks tie several together.
	Projects []task.ProjectID
	// Onto holds the commit to land on, for each workspace, and After the tasks that those hold.
	Onto  []string
	After []task.Task
	// Step is one of the autopilot's to take. With no Kind, the job is to try the task.
	Step task.AutopilotStep
	// KeepsPlace says that the task has passed before, and is tried again at its old place.
	KeepsPlace bool
	Known
}

// Facts returns what the autopilot needs to decide on an outcome whose failure, if any, has been looked into.
func (j Job) Facts(r *task.Rehearsal) autopilot.Facts {
	f := autopilot.Facts{Task: &j.Task, Rehearsal: r, Bar: j.Bar, Fallback: j.Fallback}
	if r.Failure != nil {
		f.Checks = autopilot.Checks{Failed: r.Failure.Failed(), Repairs: r.Repairs, RanAgain: true, BaseChecked: true, FailedOnBase: r.FailedOnBase}
	}
	return f
}

// Plan is the state of every rehearsal.
type Plan struct {
	// Lines has those that passed first, in the order that they land.
	Lines []Line
	// Jobs share no project, so they can run at once.
	Jobs []Job
}
