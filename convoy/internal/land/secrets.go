package land

import (
	"cmp"
	"context"
	"slices"

	"drover/convoy/secret"
	"drover/convoy/task"
	"drover/worktree"
)

// scannerFor knows the values in the files that were copied into any of a task's worktrees.
func (s *Service) scannerFor(ctx context.Context, t task.Task) (*secret.Scanner, error) {
	salt, err := s.Store.Salt()
	if err != nil {
		return nil, err
	}
	var copied []worktree.CopiedFile
	err = s.Ledger.EachRepo(ctx, t.Parts(), func(part task.Task, repo *worktree.Repo) error {
		place, _ := repo.Place(*part.Workspace())
		copied = append(copied, place.CopiedFiles()...)
		return nil
	})
	return secret.New(salt, copied), err
}

// leavingWork is all that a merge or a push would send out of one project.
type leavingWork struct {
	secret.Outgoing
	// fork is the commit that the work starts from.
	fork string
}

func (part examinedPart) leaving(ctx context.Context, way exit) (work leavingWork, err error) {
	work.Texts = []secret.Text{{In: task.SecretInCommitMessage, Text: way.commitMessage(part.Task)}, {In: task.SecretInPullRequest, Text: way.pullText}}
	if !way.merging {
		push, err := part.repo.ForeseePush(ctx, part.w, way.sending(part.snapshot, ""))
		work.fork, work.Commits = push.Fork, push.Commits
		work.From, work.To = cmp.Or(push.Published, push.Fork), part.checkpoint.Tree
		return work, err
	}
	work.fork = part.Fork
	work.From, work.To = part.Onto, part.Tree
	if way.method != task.Squash {
		work.Commits, err = part.repo.CommitsToMerge(ctx, part.Forecast)
	}
	return work, err
}

// secretsLeaving also reports whether a squash would leave out all that the user has not accepted.
func (s *Service) secretsLeaving(ctx context.Context, part examinedPart, work leavingWork, way exit, accepted []string) (found []task.Secret, squashHelps bool, err error) {
	scanner, err := s.scannerFor(ctx, part.Task)
	if err != nil {
		return nil, false, err
	}
	refused := func(secret task.Secret) bool { return !slices.Contains(accepted, secret.ID) }
	found, err = scanner.Outgoing(ctx, part.repo, work.Outgoing)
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
