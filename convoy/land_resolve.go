package convoy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/gate"
	"drover/convoy/task"
	"drover/worktree"
)

// Resolve updates a task, conflicts included, and asks its agent to put right
// what keeps it from landing.
func (e *Engine) Resolve(ctx context.Context, prefix task.ID, request api.UpdateFromBase) (api.Task, error) {
	t, release, err := e.claimSettled(ctx, prefix, task.OpResolve)
	if err != nil {
		return api.Task{}, err
	}
	var prompts []string
	t, u, err := e.updateEach(t, func(part task.Task) (worktree.Update, error) {
		if request.Pushed {
			if err := t.RequireChoice(); err != nil {
				return worktree.Update{}, err
			}
		}
		u, prompt, err := e.prepareResolution(ctx, part, request)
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
		return e.Continue(ctx, t.ID, api.Continuation{Prompt: strings.Join(prompts, "\n\n")})
	case u.Commits == 0:
		return api.Task{}, task.Refuse(task.CodeWrongState, "Task %s has no conflict to resolve, and is up to date with %s.", t.ID, u.From)
	}
	return e.afterUpdate(ctx, t, u), nil
}

func (e *Engine) prepareResolution(ctx context.Context, t task.Task, request api.UpdateFromBase) (u worktree.Update, prompt string, err error) {
	// No markers are left for an agent that cannot start.
	if err := e.preflight(ctx, t.Last().Options); err != nil {
		return u, "", err
	}
	p, err := e.takeSnapshot(ctx, t, "")
	if err != nil {
		return u, "", err
	}
	if begun, err := p.repo.AdoptConflicts(ctx, p.w); err != nil || len(begun) > 0 {
		return u, resolvePrompt(begun, nil), cmp.Or(err, e.noteConflicts(t.Ref(), begun))
	}
	marked, err := p.repo.Markers(ctx, p.w, p.checkpoint.Commit)
	if marked = unresolved(p.w, marked); err != nil || len(marked) > 0 {
		return u, resolvePrompt(marked, nil), err
	}
	if into := refusedTarget(t); request.From == "" && into != p.w.Target {
		request.From = into
	}
	request.ByHand = true
	if t, u, err = e.takeIn(ctx, t, request); u.Conflict() != nil {
		prompt = resolvePrompt(u.Conflicts, u.Causes)
	} else if t.Last().Verdict.Reason == task.Conflict && (!t.Linked() || p.w.Conflicted != nil) {
		prompt = resolvePrompt(p.w.Conflicted, nil)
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

func resolvePrompt(files, causes []string) string {
	const most = 200
	var prompt strings.Builder
	prompt.WriteString("Resolve the merge conflicts in your worktree. Another branch was merged into it, and these files conflicted:\n")
	for _, file := range files[:min(len(files), most)] {
		fmt.Fprintf(&prompt, "- %q\n", file)
	}
	if len(files) > most {
		fmt.Fprintf(&prompt, "- and %d more, which a search for the markers finds\n", len(files)-most)
	}
	if len(causes) > 0 {
		prompt.WriteString("\nGit said:\n")
	}
	for _, cause := range causes[:min(len(causes), most)] {
		prompt.WriteString("- " + task.OneLine(cause, 1000) + "\n")
	}
	prompt.WriteString("\nEdit each file so that it keeps the intent of both sides, and remove every marker line (`<<<<<<<`, `|||||||`, `=======`, `>>>>>>>`). " +
		"The side labelled this-task is yours. Where a file has no markers, decide whether it should stay as it is.\n" +
		"Do not run Git: there is nothing to stage or commit, and the merge will be finished for you.")
	return prompt.String()
}

// judgeResolution overrules a valid turn that left conflict markers in a task that had a conflict.
func (e *Engine) judgeResolution(ctx context.Context, t task.Task, checkpoints []worktree.Checkpoint, verdict task.Verdict) task.Verdict {
	for i, checkpoint := range checkpoints {
		verdict = e.judgeMarkers(ctx, t.Parts()[i], checkpoint, verdict)
	}
	return verdict
}

func (e *Engine) judgeMarkers(ctx context.Context, t task.Task, checkpoint worktree.Checkpoint, verdict task.Verdict) task.Verdict {
	w := *t.Workspace()
	if verdict.State != task.Ready || len(w.Conflicted) == 0 {
		return verdict
	}
	repo, err := e.git.Open(ctx, w.Repo)
	if err != nil {
		return verdict.Overruled(setupFailed(err))
	}
	files, err := repo.Markers(ctx, w, checkpoint.Commit)
	if files = unresolved(w, files); err == nil && len(files) > 0 {
		return verdict.Overruled(inConflict("The turn left conflict markers in %s.", task.Names(w.Paths(files...), 5)))
	}
	if err == nil {
		_, err = e.update(t.Ref(), func(t *task.Task) error {
			t.Workspace().Conflicted = nil
			return nil
		})
	}
	if err != nil {
		return verdict.Overruled(setupFailed(err))
	}
	return verdict
}

// unresolved keeps those of some files with markers that an update left in conflict.
func unresolved(w task.Workspace, marked []string) []string {
	return slices.DeleteFunc(marked, func(file string) bool { return !slices.Contains(w.Conflicted, file) })
}
