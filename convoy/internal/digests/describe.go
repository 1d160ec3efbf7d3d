package digests

import (
	"cmp"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/closing"
	"drover/convoy/task"
)

// describe returns all that the digest says of a task, wherever it stands.
func (s *Service) describe(t task.Task, names projectNames) (api.DigestTask, error) {
	report := closing.Read(closing.Answer(t))
	shown := api.DigestTask{
		Task: s.Ledger.Summarize(t), ProjectName: names.of(t.Workspaces[0]),
		Summary: report.Summary, Assumptions: report.Assumptions,
		Flags: flagsOf(t), Repairs: repairsOf(t), Reviewed: shownWork(t),
	}
	for _, spend := range t.Spends() {
		shown.Used = shown.Used.Plus(spend.Usage)
	}
	if t.Mail.ForUser == 0 {
		return shown, nil
	}
	messages, err := s.Store.Messages(t.ID)
	shown.Unread = slices.DeleteFunc(messages, func(m task.Message) bool { return !m.Awaits(task.User) })
	return shown, err
}

// shownWork names the files of each worktree as Drover last saw them.
func shownWork(t task.Task) string {
	if !t.State.Settled() {
		return ""
	}
	var works []string
	for _, w := range t.Workspaces {
		work := w.Checkpoint
		if w.Review.EditedAfter == t.Last().Number {
			work = w.Review.EditedTree
		}
		works = append(works, work)
	}
	return strings.Join(works, ",")
}

func stepsOf(t task.Task) []task.AutopilotStep {
	if t.Autopilot == nil {
		return nil
	}
	return t.Autopilot.Steps
}

func repairsOf(t task.Task) int {
	repairs := retriesWithoutAutopilot(t)
	for _, step := range stepsOf(t) {
		if step.Kind.Repairs() {
			repairs++
		}
	}
	return repairs
}

// retriesWithoutAutopilot counts the failed checks that a setting sent back, which leaves no step.
func retriesWithoutAutopilot(t task.Task) (retries int) {
	for _, a := range t.Attempts {
		if a.CheckRetry > 0 && a.Cause == "" && !a.Repeats {
			retries++
		}
	}
	return retries
}

// flagsOf lists first what the user should read.
func flagsOf(t task.Task) []api.DigestFlag {
	flags := append(reviewFlags(t), repairFlags(t)...)
	if n := t.PendingComments(); n > 0 {
		flags = append(flags, api.DigestFlag{Kind: api.FlagComments, Label: task.Count(n, "comment") + " not sent"})
	}
	if t.State == task.Ready && t.Stat().Files > 0 && t.CheckStanding() == task.StandingNone {
		flags = append(flags, api.DigestFlag{Kind: api.FlagUnchecked, Label: task.StandingNone.Label()})
	}
	if entry := t.InMergeQueue(); entry != nil && !entry.Pending() {
		flags = append(flags, api.DigestFlag{Kind: api.FlagNotMerged, Label: "its last merge was refused"})
	}
	return flags
}

// reviewFlags has one flag of each kind that a review gives.
func reviewFlags(t task.Task) (flags []api.DigestFlag) {
	files := map[task.FlagKind][]string{}
	for _, w := range t.Workspaces {
		for _, found := range w.Weakened {
			files[found.Kind] = append(files[found.Kind], w.Paths(found.Path)...)
		}
		for _, found := range w.Review.Flagged {
			files[found.Kind] = append(files[found.Kind], w.Paths(found.Path)...)
		}
	}
	for kind, paths := range files {
		paths = distinct(paths)
		flags = append(flags, api.DigestFlag{Kind: api.DigestFlagKind(kind), Label: kind.Label() + ": " + someFiles(paths), Files: paths, Review: true})
	}
	slices.SortFunc(flags, func(a, b api.DigestFlag) int { return cmp.Compare(a.Kind, b.Kind) })
	return flags
}

// repairFlags says what was put right. A repair that has not succeeded is told by the task's need.
func repairFlags(t task.Task) (flags []api.DigestFlag) {
	if t.State != task.Ready {
		return nil
	}
	taken := map[task.StepKind]bool{}
	var conflicted []string
	for _, step := range stepsOf(t) {
		taken[step.Kind] = true
		if step.Kind.Repairs() {
			conflicted = append(conflicted, step.Files...)
		}
	}
	// These come from the rehearsal, and the last try there says whether they helped.
	unresolved := t.Rehearsal != nil && t.Rehearsal.Outcome == task.RehearsalConflict
	stillFails := t.Rehearsal != nil && t.Rehearsal.Outcome == task.RehearsalFailed
	if conflicted = distinct(conflicted); len(conflicted) > 0 && !unresolved {
		flags = append(flags, api.DigestFlag{Kind: api.FlagResolved, Label: "resolved a conflict in " + someFiles(conflicted), Files: conflicted, Review: true})
	}
	if taken[task.StepFixTogether] && !stillFails {
		flags = append(flags, api.DigestFlag{Kind: api.FlagResolved, Label: "changed to pass with other work", Review: true})
	}
	if taken[task.StepFixChecks] || retriesWithoutAutopilot(t) > 0 {
		flags = append(flags, api.DigestFlag{Kind: api.FlagFixed, Label: "fixed a failed check"})
	}
	if taken[task.StepFlaky] {
		flags = append(flags, api.DigestFlag{Kind: api.FlagFlaky, Label: "a check passed only when run again"})
	}
	if taken[task.StepFallback] || slices.ContainsFunc(t.Attempts, func(a task.Attempt) bool { return a.Cause == task.CauseFallback }) {
		flags = append(flags, api.DigestFlag{Kind: api.FlagFallback, Label: "finished by the fallback, " + t.Last().Login().String()})
	}
	return flags
}

func distinct(files []string) []string { return slices.Compact(slices.Sorted(slices.Values(files))) }

func someFiles(files []string) string { return task.OneLine(task.Names(files, 2), 120) }
