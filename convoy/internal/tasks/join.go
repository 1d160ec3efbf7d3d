package tasks

import (
	"cmp"
	"context"
	"slices"

	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/task"
	"drover/worktree"
)

// A join is the start of a task that follows several others, or that waits for a merge and may
// start from its rehearsal. Its base is a commit of Drover's own, with the work of them all.

// join works out such a start, or why there is none yet. rehearsed are the tasks that have passed the rehearsal.
func (s *Service) join(ctx context.Context, t task.Task, rehearsed []task.Task) (from start, hold queue.Hold, err error) {
	from.places = slices.Clone(t.Workspaces)
	for i := range from.places {
		w := &from.places[i]
		earlier, err := s.workUnder(t, w.Project)
		if err != nil {
			return from, hold, err
		}
		if hold, err = s.joinIn(ctx, t, w, earlier, rehearsed); err != nil || hold.Why != "" {
			return from, hold, err
		}
		for _, before := range earlier {
			if !slices.Contains(from.builtOn, before.ID) {
				from.builtOn = append(from.builtOn, before.ID)
			}
		}
	}
	return from, hold, nil
}

// workUnder returns the predecessors of t in a project, and the tasks whose work theirs stands on.
// Each comes once, after those under it.
func (s *Service) workUnder(t task.Task, project task.ProjectID) (found []task.Task, err error) {
	seen := map[task.ID]bool{"": true}
	var visit func(ids []task.ID) error
	visit = func(ids []task.ID) error {
		for _, id := range ids {
			if seen[id] {
				continue
			}
			seen[id] = true
			before, err := s.Store.FindTask(id)
			if err != nil {
				return err
			}
			if before.State == task.Discarded || ledger.WorkspaceIn(before, project) == nil {
				continue
			}
			// The work of a merged subtask is in its parent. That of any other merged task is in its target.
			under := []task.ID{before.Parent}
			if before.State != task.Merged {
				under = slices.Concat(under, before.BuiltOn, []task.ID{before.Continues()})
			}
			if err := visit(under); err != nil {
				return err
			}
			found = append(found, before)
		}
		return nil
	}
	err = visit(t.Predecessors())
	return found, err
}

// joinIn gives one workspace its base: the tip of the target, with the work of the earlier tasks that it lacks.
func (s *Service) joinIn(ctx context.Context, t task.Task, w *task.Workspace, earlier, rehearsed []task.Task) (queue.Hold, error) {
	if len(earlier) == 0 {
		return queue.Hold{}, s.moveToTip(ctx, w, task.Workspace{})
	}
	oldest := *ledger.WorkspaceIn(earlier[0], w.Project)
	startFrom(w, oldest)
	w.BaseCommit = oldest.BaseCommit
	if err := s.moveToTip(ctx, w, task.Workspace{}); err != nil {
		return queue.Hold{}, err
	}
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return queue.Hold{}, err
	}
	var missing []task.Task
	for _, before := range earlier {
		theirs := *ledger.WorkspaceIn(before, w.Project)
		if renamed, err := repo.TargetName(ctx, theirs, ""); err == nil && renamed != w.Target && before.Parent == "" {
			return queue.Hold{Rule: task.HoldAfterConflict, On: before.ID, Why: "Held: " + before.Named() + " is for the branch " + renamed +
				", and " + earlier[0].Named() + " is not. Edit this task to follow those of one branch"}, nil
		}
		if theirs.Stat.Files > 0 && (before.State != task.Merged || mergedElsewhere(ctx, repo, theirs, w.BaseCommit)) {
			missing = append(missing, before)
		}
	}
	// Nothing but a merge, or its rehearsal, ends a wait for a merge.
	unrehearsed := slices.IndexFunc(missing, func(before task.Task) bool {
		return before.State != task.Merged && !slices.Contains(task.IDs(rehearsed), before.ID)
	})
	if t.After.Merged && unrehearsed >= 0 {
		before := missing[unrehearsed]
		return queue.Hold{Rule: task.HoldAfter, On: before.ID, Why: "Waiting for " + before.Named() + " to pass the rehearsal, or to be merged"}, nil
	}
	if !t.After.Merged {
		conflict, err := addWork(ctx, repo, w, missing)
		if err != nil || conflict.Why == "" || unrehearsed >= 0 {
			return conflict, err
		}
	}
	startFromRehearsal(w, missing, rehearsed)
	return addWork(ctx, repo, w, slices.DeleteFunc(missing, func(before task.Task) bool { return before.State != task.Merged }))
}

// addWork puts the work of some tasks on a workspace's base. After a conflict the base is as it was.
func addWork(ctx context.Context, repo *worktree.Repo, w *task.Workspace, tasks []task.Task) (queue.Hold, error) {
	commit := w.BaseCommit
	for _, before := range tasks {
		theirs := *ledger.WorkspaceIn(before, w.Project)
		joined, files, err := repo.Join(ctx, commit, theirs)
		if err != nil {
			return queue.Hold{}, err
		}
		if joined == "" {
			return conflictHold(before, *w, files), nil
		}
		commit = joined
		// The files are that task's too, so they are trusted no more than its own.
		w.Confined = w.Confined || theirs.Confined
	}
	w.BaseCommit = commit
	return queue.Hold{}, nil
}

func conflictHold(before task.Task, w task.Workspace, files []string) queue.Hold {
	why := "Held: the work of " + before.Named() + " conflicts with " + cmp.Or(w.Target, w.Base) + " or with the other work that this task follows"
	if len(files) > 0 {
		why += ", in " + task.Names(w.Paths(files...), 3)
	}
	if before.Autopilot.On() {
		why += ". It starts once they have all passed the rehearsal, or been merged"
	} else {
		why += ". Merge the others, and resolve the conflict in that task"
	}
	return queue.Hold{Rule: task.HoldAfterConflict, On: before.ID, Why: why}
}

// startFromRehearsal moves a workspace's base to the first commit of the rehearsal that has the work of all the wanted tasks.
func startFromRehearsal(w *task.Workspace, wanted, rehearsed []task.Task) {
	confined := w.Confined
	for _, passed := range rehearsed {
		at := slices.IndexFunc(passed.Workspaces, func(theirs task.Workspace) bool { return theirs.Project == w.Project })
		if at < 0 {
			continue
		}
		// The commit has the files of every task that passed before it.
		confined = confined || passed.Workspaces[at].Confined
		if slices.Contains(task.IDs(wanted), passed.ID) {
			w.BaseCommit = passed.Rehearsal.Commits[at]
			w.Confined = confined
		}
	}
}
