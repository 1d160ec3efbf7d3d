package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/worktree"
)

// mergeExit returns the way out that a request to merge asks for.
func mergeExit(m api.Merge) (exit, error) {
	method, err := task.ReadMethod(m.Method)
	confirmation := task.Confirmation{Unproven: m.Unproven, Reviewed: m.Reviewed, AllowMarkers: m.AllowMarkers, Accept: m.Accept}
	return exit{Confirmation: confirmation, merging: true, into: strings.TrimSpace(m.Into), method: method, message: m.Message}, err
}

// PreviewMerge says what Merge would do with the worktree as it is now.
func (s *Service) PreviewMerge(ctx context.Context, ref task.Ref, m api.Merge) (api.MergePreview, error) {
	preview := api.MergePreview{Doubts: []task.Refusal{}}
	way, err := mergeExit(m)
	if err != nil {
		return preview, err
	}
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpMerge)
	if err != nil {
		return preview, err
	}
	release()
	x, err := s.examine(ctx, t, way, "")
	if refusal, refused := errors.AsType[*task.Refusal](err); refused && t.EverStarted() {
		x = examination{}
		x.Obstacles = []task.Refusal{*refusal}
	} else if err != nil {
		return preview, err
	}
	x.Obstacles = append(x.Obstacles, s.environmentObstacles(ctx, x, way)...)
	preview.Doubts = append(preview.Doubts, x.Doubts...)
	preview.Obstacles = x.Obstacles
	preview.Recheck = x.Recheck
	preview.Checked = x.Checked
	if len(x.Obstacles) > 0 {
		preview.Obstacle = &x.Obstacles[0]
	}
	return preview, s.describeMerge(ctx, x, &preview)
}

// describeMerge adds the trees, the commits and the outlook to a preview.
func (s *Service) describeMerge(ctx context.Context, x examination, preview *api.MergePreview) error {
	var trees []string
	var outlooks []task.Outlook
	var workspaces []task.Workspace
	for i, part := range x.parts {
		outlook := part.Outlook()
		if x.Projects[i].Due {
			commits, uncommitted, err := part.repo.Commits(ctx, part.Forecast)
			if err != nil {
				return ledger.InProject(part.w, err)
			}
			preview.Commits += len(commits)
			preview.Uncommitted = preview.Uncommitted || uncommitted
			outlook.Clashes = s.clashesOf(ctx, part.snapshot, part.Forecast)
		}
		part.w.Stat.Files = len(part.Changed)
		trees = append(trees, part.checkpoint.Tree)
		outlooks = append(outlooks, outlook)
		workspaces = append(workspaces, part.w)
	}
	preview.Tree = strings.Join(trees, ",")
	preview.Outlook = task.JoinOutlooks(workspaces, outlooks)
	return nil
}

// landAll merges every project of a task that has passed the gate, and closes the task. It records
// nothing until all have landed: each repository's own receipt keeps a retry from landing twice.
func (s *Service) landAll(ctx context.Context, x examination, way exit) (closed api.Closed, err error) {
	// An engine that quits must not leave the merge half done.
	ctx = context.WithoutCancel(ctx)
	defer s.Workspace.NoteUntidy(x.Task.ID)()
	if err := moveTargets(ctx, x, way); err != nil {
		return closed, err
	}
	report := s.hookReport(ctx, x)
	t, err := s.Ledger.Update(x.Task.ID, func(t *task.Task) error {
		t.Workspaces[0].HookReport = report
		for i, part := range x.parts {
			part.record(&t.Workspaces[i], part.Landed, part.Target)
		}
		return t.Become(task.Merged)
	})
	if err != nil {
		return closed, fmt.Errorf("the work was merged, but that could not be recorded; merge again to close the task: %w", err)
	}
	s.announceRivals(t)
	for i, merged := range t.Parts() {
		part := x.parts[i]
		notes := append(part.landingNotes(ctx, way), s.clearAwayUnlessEdited(ctx, part.snapshot, merged)...)
		closed.Notes = append(closed.Notes, part.w.Say(notes...)...)
	}
	closed.Notes = append(closed.Notes, s.Tasks.TidySubtasks(ctx, t)...)
	closed.Notes = append(closed.Notes, workspace.DropFolder(t)...)
	closed.Task = s.Ledger.Summarize(t)
	return closed, nil
}

// moveTargets lands the trees that the gate decided on, and no others. It fills in each part's Landed.
func moveTargets(ctx context.Context, x examination, way exit) error {
	var due []*examinedPart
	var merges []worktree.Merging
	for i := range x.parts {
		if part := &x.parts[i]; x.Projects[i].Due {
			due = append(due, part)
			merges = append(merges, worktree.Merging{Repo: part.repo, Workspace: part.toMerge(), Landing: worktree.Landing{
				Checkpoint: part.checkpoint.Commit, Target: part.Target, Expect: part.Tree, Carries: part.carries,
				Method: way.method, Message: way.commitMessage(x.Task), AllowMarkers: way.AllowMarkers,
			}})
		}
	}
	landed, failed, err := worktree.Merge(ctx, merges)
	for i := range landed {
		due[i].Landed = landed[i]
	}
	if err == nil {
		return nil
	}
	err = ledger.InProject(due[failed].w, err)
	var done, left []string
	for i, part := range x.parts {
		if part.Landed.Commit != "" {
			done = append(done, fmt.Sprintf("%s into %s as %.10s", part.w.Name, part.Target, part.Landed.Commit))
		} else if x.Projects[i].Due {
			left = append(left, part.w.Name)
		}
	}
	// After a target has moved or a hook has changed files, the gate is asked again for what is left.
	_, hooksChanged := errors.AsType[*worktree.HookChanges](err)
	if done == nil || hooksChanged || errors.Is(err, worktree.ErrTargetMoved) {
		return err
	}
	return task.Refuse(task.CodePartlyMerged, "Merged: %s. Not merged: %s. Put the cause right and merge again; nothing lands twice.\n%v", strings.Join(done, ", "), strings.Join(left, ", "), err)
}

func (way exit) commitMessage(t task.Task) string {
	return cmp.Or(strings.TrimSpace(way.message), t.Title)
}

// landingNotes tells the user what may surprise them about a part that has landed.
func (part examinedPart) landingNotes(ctx context.Context, way exit) (notes []string) {
	if part.Landed.Commit == "" {
		return nil
	}
	if part.Landed.Method == "" {
		return []string{fmt.Sprintf("These changes were already in %s, so no commit was made.", cmp.Or(part.LandedIn, part.Target))}
	}
	if large := part.checkpoint.Large; len(large) > 0 {
		notes = append(notes, "Too large to be merged while untracked, and so left out: "+task.Names(large, 5)+".")
	}
	if way.method == task.Rebase && way.message != "" {
		if _, uncommitted, err := part.repo.Commits(ctx, part.Forecast); err == nil && !uncommitted {
			notes = append(notes, "The task's commits kept their own messages.")
		}
	}
	if part.Omitted > 0 {
		notes = append(notes, fmt.Sprintf("The task stood on %s that %s lacks. Only the task's own change landed.", task.Count(part.Omitted, "commit"), part.Target))
	}
	if len(part.carries) > 0 {
		notes = append(notes, fmt.Sprintf("The work of task %s, which this one started from, landed with it.", part.After.Task))
	}
	return notes
}

func (s *Service) clearAwayUnlessEdited(ctx context.Context, work snapshot, merged task.Task) (notes []string) {
	// Hooks and signing can take long enough for someone to save a file.
	if _, now, err := work.repo.Current(ctx, work.w); err != nil || now != work.checkpoint.Tree {
		return []string{"The worktree changed during the merge, so it was kept at " + work.w.Worktree + "."}
	}
	return s.Workspace.ClearAway(ctx, work.repo, merged)
}
