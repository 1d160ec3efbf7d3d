package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/task"
)

// doubts lists the reasons why the work is unproven that a run of the checks would not remove.
func doubts(f Facts, checked bool) (all []task.Refusal) {
	t := f.Task
	verdict := t.Last().Verdict
	// Without checks, nothing can make up for what keeps a task from being ready.
	if t.State != task.Ready && (!checked || !verdict.TurnValid()) {
		why := strings.ToLower(cmp.Or(verdict.Reason.Label(), t.State.Label()))
		all = append(all, unproven("Task %s is not ready (%s).", t.ID, why))
	}
	if harms := task.DescribeHarms(t.Harms); harms != "" {
		all = append(all, task.Refusal{Code: task.CodeUnproven, Action: task.ActionPutBack, Message: harms})
	}
	if checked && f.knownToFail() {
		all = append(all, task.Refusal{Code: task.CodeUnproven, Action: task.ActionFixMerge, Message: Verdict(t).Detail})
	}
	for _, p := range f.Projects {
		for _, doubt := range p.doubts(t, checked) {
			all = append(all, *p.Workspace.About(&doubt))
		}
	}
	return all
}

func (p Project) doubts(t task.Task, checked bool) (all []task.Refusal) {
	// Checks that pass on the present files prove a hand edit.
	editUnproven := !checked && t.State == task.Ready && len(p.Edited) > 0
	if editUnproven {
		all = append(all, changedSince("its validated turn", p.Edited))
	}
	if len(p.Unreviewed) > 0 {
		all = append(all, changedSince("you last reviewed it", p.Unreviewed))
	}
	if p.Unready != "" {
		all = append(all, unproven("Task %s, which this one started from, is not ready, and its work would land too.", p.Unready))
	}
	if p.Unmerged != "" {
		all = append(all, unproven("This task started from unfinished work of task %s, and would land without it. Merge that task first.", p.Unmerged))
	}
	switch standing := p.standing(t); {
	case standing == task.StandingFailed:
		all = append(all, unproven("A check failed on these files."))
	case standing == task.StandingStale && len(p.leftByChecks(t)) > 0:
		all = append(all, unproven("A check left files that would land too: %s. Delete or ignore them, or run the checks again to take them in.", task.Names(p.leftByChecks(t), 5)))
	}
	return all
}

// leftByChecks returns the files that the last checks added to the work, and that are still there.
func (p Project) leftByChecks(t task.Task) (files []string) {
	for _, check := range t.Last().Checks {
		if check.Workspace == p.Workspace.Name {
			files = append(files, check.Added...)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return !slices.Contains(p.Edited, file) })
}

func unproven(format string, args ...any) task.Refusal {
	return task.Refusal{Code: task.CodeUnproven, Message: fmt.Sprintf(format, args...)}
}

func changedSince(event string, files []string) task.Refusal {
	return task.Refusal{Code: task.CodeChanged, Files: files, Message: fmt.Sprintf("The worktree has changed since %s: %s.", event, task.Names(files, 5))}
}

// explain says how a trial failed.
func explain(failure *task.Trial) string {
	where := failure.Where()
	return strings.ToUpper(where[:1]) + where[1:] + ", " + failure.Failed()[0].Summary()
}

// Verdict is what a failed trial makes of a task.
func Verdict(t task.Task) task.Verdict {
	v := task.Verdict{
		State: task.NeedsAttention, Reason: task.CheckFailed, Action: task.ActionFixMerge, Detail: explain(t.Proof.Failure),
		Advice: "Ask the agent to fix it, or update the task, fix it yourself and run the checks again.",
	}
	if t.Proof.Failure.Target == "" {
		v.Advice = "Ask the agent to fix it, or fix it yourself and run the checks again."
	}
	if files := leftOutWork(t); len(files) > 0 {
		v.Detail += " The work may need files that Git leaves out: " + task.Names(files, 3) + "."
	}
	return v
}

// FixPrompt asks an agent to put a failed trial right. It is "" if none failed.
func FixPrompt(t task.Task) string {
	failure := t.Proof.Failure
	if failure == nil {
		return ""
	}
	prompt := task.FixPrompt(failure.Checks) + "\n\nThey ran " + failure.Where() + ", on only the files that Git would commit."
	if files := leftOutWork(t); len(files) > 0 {
		prompt += fmt.Sprintf(" These files of your worktree were not there, because they are ignored, very large and untracked, or in a nested repository: %q.", files[:min(len(files), 20)])
	}
	return prompt
}

func leftOutWork(t task.Task) (files []string) {
	for _, w := range t.Workspaces {
		files = append(files, w.Paths(w.LeftOut.Work()...)...)
	}
	return files
}
