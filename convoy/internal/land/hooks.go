package land

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"drover/agents/hosts"
	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/worktree"
)

// mostHookRounds bounds how often one merge or push takes in what its commit hooks changed.
const mostHookRounds = 3

// leaveWithHooks is throughGate for a step that runs the user's hooks. What they change goes into
// the task, which then passes the gate anew. leave must use the context that it is given.
func (s *Service) leaveWithHooks(ctx context.Context, ref task.Ref, way exit, leave func(context.Context, examination) error) error {
	ctx = hosts.WithRefusalLog(worktree.WithHookLog(ctx))
	var changed []string
	for round := 0; ; round++ {
		// taken holds each worktree's files once a change of the hooks is in them.
		var taken []string
		err := s.throughGate(ctx, ref, way, func(x examination) error {
			x.hookChanged = changed
			err := leave(ctx, x)
			changes, isChange := errors.AsType[*worktree.HookChanges](err)
			if !isChange {
				return s.masked(ctx, x.Task, s.withBlocks(ctx, x.Task, err))
			}
			if round == mostHookRounds*len(x.parts) {
				return task.Refuse(task.CodeInvalid, "A commit hook changes %s each time that it runs, so the files that were checked can never be the ones that leave. Make it leave its own output as it is, then try again.", task.Names(changes.Files, 5))
			}
			at := slices.IndexFunc(x.parts, func(part examinedPart) bool { return part.w.Name == changes.Workspace })
			tree, err := s.takeHookChanges(ctx, x.parts[at], way, changes)
			if err != nil {
				return ledger.InProject(x.parts[at].w, err)
			}
			changed = append(changed, x.parts[at].w.Paths(changes.Files...)...)
			for _, project := range x.Projects {
				taken = append(taken, project.Work)
			}
			taken[at] = tree
			return nil
		})
		if taken == nil {
			return withHookChanges(err, changed)
		}
		way.work = taken
	}
}

// withBlocks notes on the task, and in the refusal, what the sandbox kept from a commit hook that failed.
func (s *Service) withBlocks(ctx context.Context, t task.Task, err error) error {
	failedIn, said := worktree.ConfinedHookFailure(ctx)
	for _, part := range t.Parts() {
		if part.Workspace().Project != failedIn {
			// With an empty log, since no host was missed here.
			s.Workspace.NoteFailure(hosts.WithRefusalLog(ctx), part, task.ForCommitHook, "")
			continue
		}
		blocks := s.Workspace.NoteFailure(ctx, part, task.ForCommitHook, said)
		if refusal, refused := errors.AsType[*task.Refusal](err); refused && len(blocks) > 0 {
			refusal.Blocks = blocks
			refusal.Message += fmt.Sprintf("\n%s `drover unblock %s` allows that for the project.", task.DescribeBlocks(blocks), t.ID)
		}
	}
	return err
}

// takeHookChanges puts a change of the hooks into the worktree of a claimed task, and returns its tree then.
func (s *Service) takeHookChanges(ctx context.Context, part examinedPart, way exit, changes *worktree.HookChanges) (string, error) {
	ctx = context.WithoutCancel(ctx)
	work := part.snapshot
	tree, err := work.repo.WithHookChanges(ctx, work.checkpoint.Tree, changes)
	if err != nil {
		return "", err
	}
	ledger.Log(work.ID).Info("a commit hook changed files", "files", len(changes.Files), "update first", tree == "")
	if tree == "" {
		if work, tree, err = s.updateForHookChanges(ctx, part, way, changes); err != nil {
			return "", err
		}
	}
	if err := work.repo.RollBack(ctx, work.w, work.checkpoint, worktree.Rollback{Tree: tree}); err != nil {
		return "", err
	}
	after, err := work.repo.Checkpoint(ctx, work.ID, work.w, "hooked")
	if err != nil {
		return "", err
	}
	t, err := s.Ledger.UpdateRef(work.Ref(), func(t *task.Task) error {
		workspace.RecordCheckpoint(t.Workspace(), after)
		// An update from the task's own target has been noted already.
		from := part.checkpoint.Tree
		if t.Workspace().SameWork(from, work.checkpoint.Tree) {
			from = work.checkpoint.Tree
		}
		t.Workspace().NoteUpdate(from, tree)
		t.Notices = append(t.Notices, work.w.Say("A commit hook changed "+task.Names(changes.Files, 20)+" in your worktree, so read a file again before you edit it.")...)
		return nil
	})
	if err != nil {
		return "", err
	}
	_, err = s.Workspace.CheckStanding(ctx, t, after.Tree)
	return tree, err
}

// partOfMerge marks the context of an update that leaves its task in the merge queue.
type partOfMerge struct{}

// updateForHookChanges brings the target into a task whose hooks changed lines that only the target had.
func (s *Service) updateForHookChanges(ctx context.Context, part examinedPart, way exit, changes *worktree.HookChanges) (work snapshot, tree string, err error) {
	request := updateRequest{UpdateFromBase: api.UpdateFromBase{Onto: way.into}}
	if way.rehearsing() {
		request.rehearsal = way.rehearseOn[part.Index()]
		if err := s.noteFitted(part.ID, way.rehearseAfter); err != nil {
			return work, "", err
		}
	}
	t, _, err := s.takeIn(context.WithValue(ctx, partOfMerge{}, true), part.Task, request)
	if err != nil {
		return work, "", err
	}
	if work, err = s.takeSnapshot(ctx, t, "updated"); err != nil {
		return work, "", err
	}
	if work.checkpoint.Tree != part.Tree {
		return work, "", task.Refuse(task.CodeChanged, "The worktree or its target changed while the commit hooks ran. Look at its changes, and try again.")
	}
	tree, err = work.repo.WithHookChanges(ctx, work.checkpoint.Tree, changes)
	if err == nil && tree == "" {
		err = task.Refuse(task.CodeChanged, "A commit hook changed %s in a way that does not fit the task's files. Make that change in its worktree, then try again.", task.Names(changes.Files, 5))
	}
	return work, tree, err
}

func hookChangesNote(files []string) string {
	return "A commit hook changed " + task.Names(slices.Compact(slices.Sorted(slices.Values(files))), 5) + ". That change is now part of the task."
}

// withHookChanges tells the user of a refused step that the task is no longer as they left it.
func withHookChanges(err error, changed []string) error {
	refusal, refused := errors.AsType[*task.Refusal](err)
	if !refused || changed == nil {
		return err
	}
	told := *refusal
	told.Message = hookChangesNote(changed) + "\n" + told.Message
	return &told
}

// hookReport says what the hooks changed and printed on the way out, or is "".
func (s *Service) hookReport(ctx context.Context, x examination) string {
	var lines []string
	if x.hookChanged != nil {
		lines = append(lines, hookChangesNote(x.hookChanged))
	}
	if output := worktree.HookOutput(ctx); output != "" {
		// Output that cannot be masked is not shown.
		if scanner, err := s.Workspace.Scanner(ctx, x.Task); err == nil {
			lines = append(lines, "Your hooks said:", scanner.Mask(output))
		}
	}
	return strings.Join(lines, "\n")
}

// masked takes the task's secrets out of a refusal, which may end with a hook's output.
func (s *Service) masked(ctx context.Context, t task.Task, err error) error {
	if refusal, refused := errors.AsType[*task.Refusal](err); refused {
		if scanner, unknown := s.Workspace.Scanner(ctx, t); unknown == nil {
			refusal.Message = scanner.Mask(refusal.Message)
		}
	}
	return err
}
