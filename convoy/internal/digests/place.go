package digests

import (
	"cmp"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
)

// place puts a task in one of the page's lists. It reports true, and leaves that
// to its caller, for one that has passed the rehearsal.
func (p *page) place(t task.Task, shown api.DigestTask) (rehearsed bool) {
	switch {
	case t.State == task.Draft:
		p.addOther(shown, "It is a draft.")
	case t.State.Active() || !t.Parked.IsZero():
		p.placeActive(t, shown)
	case shown.MergeQueue.Pending():
		p.addWorking(shown, shown.MergeQueue.Label())
	case shown.LostTo != "":
		p.addOther(shown, "It lost its race to task "+string(shown.LostTo)+".")
	case t.Inclusion == task.Excluded:
		p.LeftOut = append(p.LeftOut, shown)
	case p.lostToChoice(t):
		p.addOther(shown, "You chose another task of its race.")
	case t.State != task.Ready:
		p.addUnready(t, shown)
	case t.Parent != "":
		p.addOther(shown, "It is a subtask of task "+string(t.Parent)+", and lands with that.")
	case t.Stat().Files == 0:
		p.Answered = append(p.Answered, shown)
	case slices.ContainsFunc(t.Workspaces, func(w task.Workspace) bool { return w.PullRequest.Live() }):
		p.addOther(shown, "It has an open pull request.")
	default:
		return p.placeReady(t, shown)
	}
	return false
}

func (p *page) placeActive(t task.Task, shown api.DigestTask) {
	pause := slices.IndexFunc(p.pauses, func(pause task.QuotaPause) bool {
		return pause.NeedsUser() && pause.Covers(t.Last().Options) && (shown.Hold == pause.Rule() || !t.Parked.IsZero())
	})
	switch {
	case t.State == task.Waiting && p.addAsk(shown):
	case pause >= 0:
		p.addPaused(shown, p.pauses[pause])
	case shown.Hold == task.HoldTaskBudget:
		p.addNeed(shown, api.Need{Kind: api.NeedBudget, Sentence: sentence(shown.Activity)})
	case shown.Hold == task.HoldBatchBudget || shown.Hold == task.HoldBatchDeadline:
		p.addBatchLimit(shown)
	case shown.Hold == task.HoldCanary && p.addCanary(shown):
	case shown.Hold == task.HoldEnvironment:
		p.addNeed(shown, api.Need{Kind: api.NeedAttention, Sentence: sentence(shown.Activity)})
	case t.State.Active():
		p.addWorking(shown, cmp.Or(shown.Activity, t.State.Label()))
	default:
		p.addWorking(shown, shown.Detail+" "+shown.Advice)
	}
}

// placeReady is place for a ready task that has a change of its own to land.
func (p *page) placeReady(t task.Task, shown api.DigestTask) (rehearsed bool) {
	line := p.lines[t.ID]
	switch {
	case p.awaitsChoice(t):
		p.addRival(t, shown)
	case len(shown.Held) > 0:
		p.addNeed(shown, heldNeed(shown.Held))
	case shown.InTerminal:
		p.addNeed(shown, api.Need{Kind: api.NeedAttention, Sentence: "It is open in a terminal. Leave the agent there, and it can land."})
	case !rehearsal.TakesPart(&t):
		p.placeUnrehearsed(t, shown)
	case line.Standing == rehearsal.Passed:
		return true
	case line.Standing == rehearsal.Unchecked:
		p.addNeed(shown, noChecksNeed())
	case line.Standing == rehearsal.NeedsUser:
		p.addHandedOver(t, shown, line.Why)
	case line.Standing == rehearsal.Pending || line.Standing == "":
		p.Counts.Rehearsing++
		p.addWorking(shown, "It is being rehearsed.")
	default:
		p.addWorking(shown, line.Why)
	}
	return false
}

// placeUnrehearsed is placeReady for a task that is not on autopilot.
func (p *page) placeUnrehearsed(t task.Task, shown api.DigestTask) {
	// The outlook of a task that builds on others is about a target that lacks their work.
	conflicts := shown.Outlook != nil && len(shown.Outlook.Conflicts) > 0 && len(p.prerequisites(t)) == 0
	switch {
	case slices.ContainsFunc(t.Workspaces, func(w task.Workspace) bool { return w.Target == "" }):
		p.addNeed(shown, api.Need{Kind: api.NeedAttention, Sentence: "It did not start from a local branch. Merge it by itself, and choose the branch."})
	case shown.Outlook != nil && len(shown.Outlook.LandsAfter) > 0:
		p.addNeed(shown, api.Need{Kind: api.NeedAttention, Sentence: "It was fitted to other tasks in the rehearsal. Merge those first, or switch its autopilot on again."})
	case conflicts:
		files := shown.Outlook.Conflicts
		p.addNeed(shown, api.Need{Kind: api.NeedConflict, Files: files, Sentence: "It conflicts with " + shown.Outlook.Target + " in " + someFiles(files) + "."})
	case shown.Checks.Unproven():
		shown.Action = task.ActionRunChecks
		p.addNeed(shown, api.Need{Kind: api.NeedAttention, Sentence: "The checks have not passed on its files as they are now. Run them again."})
	case shown.Checks != task.StandingPassed && t.Inclusion != task.Included:
		p.addNeed(shown, noChecksNeed())
	default:
		shown.Flags = append(shown.Flags, api.DigestFlag{Kind: api.FlagNotRehearsed, Label: "not rehearsed"})
		p.unrehearsed = append(p.unrehearsed, shown)
	}
}

// rivals returns the other tasks of a race that the user has not left out.
func (p *page) rivals(t task.Task) []task.Task {
	return slices.DeleteFunc(slices.Clone(p.races[raceOf(t)]), func(other task.Task) bool {
		return other.ID == t.ID || other.Inclusion == task.Excluded
	})
}

func isChosen(t task.Task) bool { return t.Inclusion == task.Included }

func (p *page) lostToChoice(t task.Task) bool {
	return !isChosen(t) && slices.ContainsFunc(p.rivals(t), isChosen)
}

func (p *page) awaitsChoice(t task.Task) bool {
	rivals := p.rivals(t)
	return len(rivals) > 0 && (!isChosen(t) || slices.ContainsFunc(rivals, isChosen))
}

func (p *page) addWorking(shown api.DigestTask, why string) {
	shown.Why = sentence(why)
	p.Working = append(p.Working, shown)
}

func (p *page) addOther(shown api.DigestTask, why string) {
	shown.Why = why
	p.Others = append(p.Others, shown)
}

// sentence ends a text with a full stop.
func sentence(text string) string {
	text = task.OneLine(text, 1000)
	if text == "" || strings.HasSuffix(text, "…") || strings.HasSuffix(text, "?") {
		return text
	}
	return strings.TrimSuffix(text, ".") + "."
}

// prerequisites returns the open tasks whose changes t started from. Without them it cannot land, or would take their work along.
func (p *page) prerequisites(t task.Task) (before []task.Task) {
	seen := map[task.ID]bool{}
	for waiting := slices.Concat(t.Predecessors(), t.BuiltOn); len(waiting) > 0; waiting = waiting[1:] {
		other, open := p.open[waiting[0]]
		shares := slices.ContainsFunc(t.Workspaces, func(w task.Workspace) bool { return ledger.WorkspaceIn(other, w.Project) != nil })
		if !open || !shares || seen[other.ID] {
			continue
		}
		seen[other.ID] = true
		if other.Stat().Files > 0 {
			before = append(before, other)
		} else {
			waiting = append(waiting, other.Predecessors()...)
		}
	}
	return before
}

// missing returns a prerequisite of a task that is not among those that land.
func (p *page) missing(id task.ID, lands map[task.ID]bool) (task.Task, bool) {
	for _, before := range p.prerequisites(p.open[id]) {
		if !lands[before.ID] {
			return before, true
		}
	}
	return task.Task{}, false
}

func (p *page) addRehearsed(shown api.DigestTask) {
	r := p.open[shown.ID].Rehearsal
	shown.Rehearsed = true
	shown.Reviewed = strings.Join(r.Work, ",")
	project := p.addLanding(shown)
	p.Counts.Rehearsed++
	if len(project.Tasks) == 1 {
		project.Checks = slices.Clone(r.Commands)
	}
	project.Checks = slices.DeleteFunc(project.Checks, func(check string) bool { return !slices.Contains(r.Commands, check) })
}

// addUnrehearsed puts those tasks after the rehearsed ones, and each after the tasks that it started from.
func (p *page) addUnrehearsed() {
	lands := map[task.ID]bool{}
	for _, shown := range p.landing {
		lands[shown.ID] = true
	}
	for waiting := 0; waiting != len(p.unrehearsed); {
		waiting = len(p.unrehearsed)
		p.unrehearsed = slices.DeleteFunc(p.unrehearsed, func(shown api.DigestTask) bool {
			if _, waits := p.missing(shown.ID, lands); waits {
				return false
			}
			lands[shown.ID] = true
			p.addLanding(shown)
			return true
		})
	}
	for _, shown := range p.unrehearsed {
		before, _ := p.missing(shown.ID, lands)
		p.addWorking(shown, landsAfter(before))
	}
}

func landsAfter(before task.Task) string {
	return "It started from the work of " + before.Named() + ", and lands only after that."
}

func (p *page) addLanding(shown api.DigestTask) *api.DigestProject {
	p.landing = append(p.landing, shown)
	at := slices.IndexFunc(p.Projects, func(project api.DigestProject) bool {
		return project.Project == shown.Project && project.Target == shown.Target
	})
	if at < 0 {
		at = len(p.Projects)
		p.Projects = append(p.Projects, api.DigestProject{Project: shown.Project, Name: shown.ProjectName, Target: shown.Target})
	}
	project := &p.Projects[at]
	project.Tasks = append(project.Tasks, shown)
	return project
}
