package api

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"drover/convoy/task"
)

// Shown lists the tasks that would land, for [LandAll]. It is never nil.
func (d Digest) Shown() []ShownTask {
	shown := []ShownTask{}
	for _, project := range d.Projects {
		for _, t := range project.Tasks {
			shown = append(shown, ShownTask{Task: t.ID, Reviewed: t.Reviewed})
		}
	}
	return shown
}

// Heading returns "Since yesterday, 19:10", in the time zone of now.
func (d Digest) Heading(now time.Time) string {
	if d.Since.IsZero() {
		return "No open tasks"
	}
	since := d.Since.In(now.Location())
	switch since.Format(time.DateOnly) {
	case now.Format(time.DateOnly):
		return "Since " + since.Format("15:04")
	case now.AddDate(0, 0, -1).Format(time.DateOnly):
		return "Since yesterday, " + since.Format("15:04")
	}
	return "Since " + since.Format("2 January, 15:04")
}

// Totals returns "40 tasks in 3 projects · 9 repaired themselves · $31.40 of $50.00".
func (d Digest) Totals() string {
	parts := []string{task.Count(d.Counts.Tasks, "task") + " in " + task.Count(d.Counts.Projects, "project")}
	if n := d.Counts.Repaired; n > 0 {
		parts = append(parts, counted(n, "repaired itself", "repaired themselves"))
	}
	cost := d.Used.CostUSD
	switch {
	case d.Budget == nil && cost != nil:
		parts = append(parts, task.Cost(cost))
	case d.Budget == nil:
	// A cost that the budget does not show is that of other tasks, or of a budget in tokens.
	case cost != nil && (d.Budget.Budget.CostUSD == 0 || d.Budget.Used.CostUSD == nil || *cost > *d.Budget.Used.CostUSD+0.005):
		parts = append(parts, task.Cost(cost), "batches: "+d.Budget.String())
	default:
		parts = append(parts, d.Budget.String())
	}
	return strings.Join(parts, " · ")
}

func counted(n int, one, several string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, several)
}

// DigestPart names one of a digest's lists.
type DigestPart string

// The parts, in the order that a digest counts them.
const (
	PartRehearsed    DigestPart = "rehearsed"
	PartNotRehearsed DigestPart = "not_rehearsed"
	PartNeeds        DigestPart = "needs"
	PartWorking      DigestPart = "working"
	PartLeftOut      DigestPart = "left_out"
	PartAnswered     DigestPart = "answered"
	PartOthers       DigestPart = "others"
)

// Heading returns the words above a part's list.
func (p DigestPart) Heading() string {
	return map[DigestPart]string{
		PartNeeds: "Needs you", PartWorking: "Still at work", PartLeftOut: "Left out",
		PartAnswered: "Answered without changes", PartOthers: "Other open tasks",
	}[p]
}

// Tally counts a part of a digest, as in "3 need you".
type Tally struct {
	Part  DigestPart
	Count int
	Label string
}

// Tallies returns one for each part that is not empty.
func (d Digest) Tallies() (tallies []Tally) {
	add := func(part DigestPart, n int, one, several string) {
		if n > 0 {
			tallies = append(tallies, Tally{Part: part, Count: n, Label: counted(n, one, several)})
		}
	}
	c := d.Counts
	add(PartRehearsed, c.Rehearsed, "passes on top of "+d.targets(), "pass together on top of "+d.targets())
	add(PartNotRehearsed, c.ToMerge-c.Rehearsed, "is ready, and not rehearsed", "are ready, and not rehearsed")
	add(PartNeeds, c.NeedYou, "needs you", "need you")
	add(PartWorking, c.Working, "still at work", "still at work")
	add(PartLeftOut, c.LeftOut, "left out", "left out")
	add(PartAnswered, c.Answered, "answered without changes", "answered without changes")
	add(PartOthers, c.Others, "other", "others")
	return tallies
}

// targets names the branch that everything would land on, if there is only one such name.
func (d Digest) targets() string {
	if len(d.Projects) == 0 || slices.ContainsFunc(d.Projects, func(p DigestProject) bool { return p.Target != d.Projects[0].Target }) {
		return "their branches"
	}
	return d.Projects[0].Target
}

// Heading returns "api · 12 to merge into main, in this order".
func (p DigestProject) Heading() string {
	heading := fmt.Sprintf("%s · %d to merge into %s", p.Name, len(p.Tasks), p.Target)
	if len(p.Tasks) > 1 {
		heading += ", in this order"
	}
	return heading
}

// Proof returns "make test passes after each", or "" if no check ran in a rehearsal.
func (p DigestProject) Proof() string {
	after := " after each"
	if slices.ContainsFunc(p.Tasks, func(t DigestTask) bool { return !t.Rehearsed }) {
		after = " after each rehearsed task"
	}
	switch len(p.Checks) {
	case 0:
		return ""
	case 1:
		return task.OneLine(p.Checks[0], 60) + " passes" + after
	}
	return fmt.Sprintf("%d checks pass%s", len(p.Checks), after)
}

// Sentence returns "Merged 34 tasks. Left out 2."
func (l LandedAll) Sentence() string {
	tasks := task.Count(len(l.Landed), "task")
	var said string
	switch {
	case len(l.Landed) == 0 && l.PullRequests:
		said = "There is nothing to push."
	case len(l.Landed) == 0:
		said = "There is nothing to merge."
	case l.DryRun && l.PullRequests:
		said = "Would open " + task.Count(len(l.Landed), "pull request") + "."
	case l.DryRun:
		said = "Would merge " + tasks + "."
	case l.PullRequests:
		said = "Pushed " + tasks + ", each for a pull request."
	default:
		said = "Merged " + tasks + "."
	}
	left := 0
	for _, group := range l.LeftOut {
		left += len(group.Tasks)
	}
	switch {
	case left == 0:
		return said
	case l.DryRun:
		return said + " Would leave out " + task.Count(left, "task") + "."
	case len(l.Landed) == 0 && l.PullRequests:
		return "No pull request was opened. Left out " + task.Count(left, "task") + "."
	case len(l.Landed) == 0:
		return "Nothing was merged. Left out " + task.Count(left, "task") + "."
	}
	return said + " Left out " + task.Count(left, "task") + "."
}

// Undone says that the merge was taken back.
func (m LastMerge) Undone() string {
	return "Took back the merge of " + task.Count(len(m.Tasks), "task") + "."
}
