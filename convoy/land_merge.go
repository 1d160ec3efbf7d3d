package convoy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/worktree"
)

// Merge lands a settled task's work, and then clears its worktree away. A
// refusal leaves the task and the repository as they were.
func (e *Engine) Merge(ctx context.Context, prefix task.ID, m api.Merge) (api.Closed, error) {
	method, err := task.ReadMethod(m.Method)
	if err != nil {
		return api.Closed{}, err
	}
	t, release, err := e.claimSettled(ctx, prefix, "merge")
	if err != nil {
		return api.Closed{}, err
	}
	defer release()
	if m.Method = method; t.Linked() {
		return e.mergeLinked(ctx, t, m)
	}
	p, err := e.pack(ctx, t, "closed")
	if err != nil {
		return api.Closed{}, err
	}
	f, err := p.foresee(ctx, m.Into)
	if err != nil {
		return api.Closed{}, err
	}
	var notes []string
	// Work that is already there takes no confirmation: closing the task changes no branch.
	if f.LandedIn == "" {
		if err := p.repo.CheckLandable(ctx, p.w, f, m.AllowMarkers); err != nil {
			return api.Closed{}, err
		}
		if err := e.confirm(ctx, p, e.unvouched(p, f), api.Confirmation{Unproven: m.Unproven, Reviewed: m.Reviewed}); err != nil {
			return api.Closed{}, err
		}
		if _, uncommitted, err := p.repo.Commits(ctx, f); err == nil && !uncommitted && method == task.Rebase && m.Message != "" {
			notes = append(notes, "The task's commits kept their own messages.")
		}
	}
	closed, err := e.land(ctx, p, f, worktree.Landing{Message: m.Message, Method: method, AllowMarkers: m.AllowMarkers})
	closed.Notes = append(notes, closed.Notes...)
	return closed, err
}

// land merges a claimed task whose work has been accepted, and closes it.
func (e *Engine) land(ctx context.Context, p parcel, f worktree.Forecast, l worktree.Landing) (closed api.Closed, err error) {
	// A client that goes away must not leave the merge half done.
	ctx = context.WithoutCancel(ctx)
	defer e.rearranging(p.ID)()
	landed := f.Landed
	if f.LandedIn == "" {
		if landed, err = p.repo.Merge(ctx, p.w, p.landing(f, l)); err != nil {
			return closed, err
		}
	}
	t, err := e.update(p.ID, func(t *task.Task) error {
		p.record(t.Workspace(), landed, f.Target)
		return t.Become(task.Merged)
	})
	if err != nil {
		return closed, err
	}
	closed.Notes = e.afterLanding(ctx, p, t, f, landed)
	closed.Notes = append(closed.Notes, e.tidySubtasks(ctx, t)...)
	closed.Task = e.summarize(t)
	return closed, nil
}

// afterLanding clears a merged task's chosen worktree away, and returns notes for the user.
func (e *Engine) afterLanding(ctx context.Context, p parcel, merged task.Task, f worktree.Forecast, landed worktree.Landed) (notes []string) {
	if landed.Method == "" && landed.Commit != "" {
		notes = []string{fmt.Sprintf("These changes were already in %s, so no commit was made.", cmp.Or(f.LandedIn, f.Target))}
	}
	if landed.Method != "" && f.Extra > 0 && len(p.carries) > 0 {
		notes = []string{fmt.Sprintf("The work of task %s, which this one started from, landed with it.", p.After.Task)}
	}
	// Hooks and signing can take long enough for someone to save a file.
	if _, now, err := p.repo.Current(ctx, p.w); err != nil || now != p.checkpoint.Tree {
		return append(notes, "The worktree changed during the merge, so it was kept at "+p.w.Worktree+".")
	}
	return append(notes, e.clearAway(ctx, p.repo, merged)...)
}

// PreviewMerge says what Merge would do with the worktree as it is now.
func (e *Engine) PreviewMerge(ctx context.Context, prefix task.ID, m api.Merge) (preview api.MergePreview, err error) {
	t, release, err := e.claimSettled(ctx, prefix, "merge")
	if err != nil {
		return preview, err
	}
	if release(); t.Linked() {
		return e.previewLinked(ctx, t, m)
	}
	p, err := e.pack(ctx, t, "")
	if err != nil {
		return preview, err
	}
	preview.Tree, preview.Doubts = p.checkpoint.Tree, []task.Refusal{}
	f, err := p.foresee(ctx, m.Into)
	if preview.Outlook = f.Outlook(); f.LandedIn != "" {
		return preview, err
	}
	if err == nil {
		var commits []string
		commits, preview.Uncommitted, err = p.repo.Commits(ctx, f)
		preview.Commits, preview.Clashes = len(commits), e.clashesOf(ctx, p, f)
	}
	if err == nil {
		err = p.repo.CheckLandable(ctx, p.w, f, false)
	}
	if refusal, refused := errors.AsType[*task.Refusal](err); refused {
		preview.Obstacle = refusal
	} else if err != nil {
		return preview, err
	}
	doubts, err := e.doubts(ctx, p, e.unvouched(p, f), m.Reviewed)
	preview.Doubts = append(preview.Doubts, doubts...)
	return preview, err
}
