package land

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/gate"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
	"drover/worktree"
)

// Resolve updates a task, conflicts included, and asks its agent to put right
// what keeps it from landing.
func (s *Service) Resolve(ctx context.Context, ref task.Ref, request api.UpdateFromBase) (api.Task, error) {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpResolve)
	if err != nil {
		return api.Task{}, err
	}
	if request == (api.UpdateFromBase{}) {
		// What the task met in the rehearsal is not on its target yet.
		t, sent, err := s.SendBack(ctx, t)
		if err != nil {
			release()
			return api.Task{}, err
		}
		if sent {
			release()
			return s.Ledger.Summarize(t), nil
		}
	}
	var prompts []string
	t, u, err := s.updateEach(t, func(part task.Task) (update, error) {
		if request.Pushed {
			if err := t.RequireChoice(); err != nil {
				return update{}, err
			}
		}
		u, prompt, err := s.prepareResolution(ctx, part, request)
		if prompt != "" {
			prompts = append(prompts, part.Workspace().Say(prompt)...)
		}
		return u, err
	})
	release()
	if prompts == nil && t.Proof.Failure != nil {
		prompts = []string{gate.FixPrompt(t)}
	}
	switch {
	case err != nil:
		return api.Task{}, err
	case prompts != nil:
		return s.Tasks.Continue(ctx, t.ID.Whole(), api.Continuation{Prompt: strings.Join(prompts, "\n\n"), Repair: true})
	case !u.Needed():
		return api.Task{}, task.Refuse(task.CodeWrongState, "Task %s has no conflict to resolve, and is up to date with %s.", t.ID, u.From)
	}
	return s.afterUpdate(ctx, t, u), nil
}

func (s *Service) prepareResolution(ctx context.Context, t task.Task, request api.UpdateFromBase) (u update, prompt string, err error) {
	// No markers are left for an agent that cannot start.
	if err := s.Roster.Preflight(ctx, t.Last().Options); err != nil {
		return u, "", err
	}
	p, err := s.takeSnapshot(ctx, t, "")
	if err != nil {
		return u, "", err
	}
	if begun, err := p.repo.AdoptConflicts(ctx, p.w); err != nil || len(begun) > 0 {
		return u, gate.ResolvePrompt(begun, nil), cmp.Or(err, s.noteConflicts(t.Ref(), begun))
	}
	marked, err := p.repo.Markers(ctx, p.w, p.checkpoint.Commit)
	marked = Unresolved(p.w, marked)
	if err != nil || len(marked) > 0 {
		return u, gate.ResolvePrompt(marked, nil), err
	}
	if into := refusedTarget(t); request.From == "" && request.Onto == "" && !request.Pushed && into != p.w.Target {
		request.Onto = into
	}
	request.ByHand = true
	t, u, err = s.takeIn(ctx, t, updateRequest{UpdateFromBase: request})
	if u.Conflict() != nil {
		prompt = gate.ResolvePrompt(u.Conflicts, u.Causes)
	} else if t.Last().Verdict.Reason == task.Conflict && (!t.Linked() || p.w.Conflicted != nil) {
		prompt = gate.ResolvePrompt(p.w.Conflicted, nil)
	}
	return u, prompt, err
}

// refusedTarget returns the branch that a merge of the task was last refused for, or "".
func refusedTarget(t task.Task) string {
	if failure := t.Proof.Failure; failure != nil {
		return failure.Into
	}
	if entry := t.InMergeQueue(); entry != nil {
		return entry.Target
	}
	return ""
}

// JudgeResolution overrules a valid turn that left conflict markers in a task that had a conflict.
func (s *Service) JudgeResolution(ctx context.Context, t task.Task, checkpoints []worktree.Checkpoint, verdict task.Verdict) task.Verdict {
	for i, checkpoint := range checkpoints {
		verdict = s.judgeMarkers(ctx, t.Parts()[i], checkpoint, verdict)
	}
	return verdict
}

func (s *Service) judgeMarkers(ctx context.Context, t task.Task, checkpoint worktree.Checkpoint, verdict task.Verdict) task.Verdict {
	w := *t.Workspace()
	if verdict.State != task.Ready || len(w.Conflicted) == 0 {
		return verdict
	}
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return verdict.Overruled(ledger.SetupFailed(err))
	}
	files, err := repo.Markers(ctx, w, checkpoint.Commit)
	files = Unresolved(w, files)
	if err == nil && len(files) > 0 {
		return verdict.Overruled(ledger.InConflict("The turn left conflict markers in %s.", task.Names(w.Paths(files...), 5)))
	}
	if err == nil {
		_, err = s.Ledger.UpdateRef(t.Ref(), func(t *task.Task) error {
			t.Workspace().Conflicted = nil
			return nil
		})
	}
	if err != nil {
		return verdict.Overruled(ledger.SetupFailed(err))
	}
	return verdict
}

// Unresolved keeps those of some files with markers that an update left in conflict.
func Unresolved(w task.Workspace, marked []string) []string {
	return slices.DeleteFunc(marked, func(file string) bool { return !slices.Contains(w.Conflicted, file) })
}

// FixChecks continues a task with the output of its failed checks.
func (s *Service) FixChecks(ctx context.Context, ref task.Ref) (api.Task, error) {
	commands, err := s.Checks.Commands(ctx, ref, true)
	if err != nil {
		return api.Task{}, err
	}
	if commands.Trial != "" {
		// The agent needs the target's commits to see that failure.
		return s.Resolve(ctx, ref, api.UpdateFromBase{})
	}
	prompt := task.FixPrompt(commands.Checks)
	if prompt == "" {
		return api.Task{}, task.Refuse(task.CodeWrongState, "No check of this task has failed, so there is nothing to send; run the checks first.")
	}
	return s.Tasks.Continue(ctx, ref, api.Continuation{Prompt: prompt, Repair: true})
}
