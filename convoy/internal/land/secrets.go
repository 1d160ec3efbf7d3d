package land

import (
	"cmp"
	"context"
	"slices"

	"drover/convoy/secret"
	"drover/convoy/task"
	"drover/worktree"
)

// withMaskedTitle returns a task whose title may be published, as the default commit message is.
func (s *Service) withMaskedTitle(ctx context.Context, t task.Task) (task.Task, error) {
	scanner, err := s.Workspace.Scanner(ctx, t)
	if err != nil {
		return t, err
	}
	t.Title, err = s.maskedTitle(scanner, t)
	return t, err
}

// maskedTitle also hides what was not known to be secret when the task was named.
func (s *Service) maskedTitle(scanner *secret.Scanner, t task.Task) (string, error) {
	prompt, err := s.Store.Prompt(t.ID, 1)
	return scanner.MaskTitle(t.Title, prompt), err
}

// remoteBranch names a task's branch on a remote. The local name may hold a piece
// of a secret that no search would recognise, so the name is made afresh from the masked title.
func remoteBranch(masked task.Task, remote string) string {
	w := masked.Workspace()
	if w.Pushed != nil && w.Pushed.Remote == remote {
		return w.Pushed.Branch
	}
	return worktree.BranchNamedAfter(w.Branch, masked.Title)
}

// leavingWork is all that a merge or a push would send out of one project.
type leavingWork struct {
	secret.Outgoing
	// fork is the commit or tree that the work starts from.
	fork string
}

func (part examinedPart) leaving(ctx context.Context, way exit) (work leavingWork, err error) {
	work.Texts = []secret.Text{{In: task.SecretInCommitMessage, Text: way.commitMessage(part.Task)}, {In: task.SecretInPullRequest, Text: way.pullText}}
	if !way.merging {
		push, err := part.repo.ForeseePush(ctx, part.w, way.sending(part.snapshot, ""))
		if err != nil {
			return work, err
		}
		all, err := part.repo.Sight(ctx, part.withEarlierWork(), part.checkpoint.Commit)
		work.fork = all.Base
		work.Commits = push.Commits
		work.From = cmp.Or(push.Published, all.Base)
		work.To = part.checkpoint.Tree
		return work, err
	}
	work.fork = part.Fork
	work.From = part.Onto
	work.To = part.Tree
	if way.method != task.Squash {
		work.Commits, err = part.repo.CommitsToMerge(ctx, part.Forecast)
	}
	return work, err
}

// secretsLeaving also reports whether a squash would leave out all that the user has not accepted.
func (s *Service) secretsLeaving(ctx context.Context, part examinedPart, work leavingWork, way exit, accepted []string) (found []task.Secret, squashHelps bool, err error) {
	scanner, err := s.Workspace.Scanner(ctx, part.Task)
	if err != nil {
		return nil, false, err
	}
	refused := func(secret task.Secret) bool { return !slices.Contains(accepted, secret.ID) }
	if found, err = scanner.Outgoing(ctx, part.repo, work.Outgoing); err != nil {
		return nil, false, err
	}
	err = part.markUsersCommits(ctx, found)
	if err != nil || way.method == task.Squash || !slices.ContainsFunc(found, refused) {
		return found, false, err
	}
	way.method = task.Squash
	if work, err = part.leaving(ctx, way); err != nil {
		return nil, false, err
	}
	left, err := scanner.Outgoing(ctx, part.repo, work.Outgoing)
	return found, !slices.ContainsFunc(left, refused), err
}

// markUsersCommits marks the secrets in commits that no task made.
func (part examinedPart) markUsersCommits(ctx context.Context, found []task.Secret) error {
	if len(found) == 0 {
		return nil
	}
	var bases []string
	if part.w.Target != "" {
		bases = append(bases, "refs/heads/"+part.w.Target)
	}
	// The base of a subtask or a follower is another task's work.
	if part.Parent == "" && part.After.Task == "" {
		bases = append(bases, part.w.BaseCommit)
	}
	byTasks, err := part.repo.CommitsAfter(ctx, part.checkpoint.Commit, bases...)
	if err != nil {
		return err
	}
	for i := range found {
		found[i].InBase = found[i].Commit != "" && !slices.Contains(byTasks, found[i].Commit)
	}
	return nil
}
