package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"drover/convoy/api"
	"drover/convoy/closing"
	"drover/convoy/forge"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/worktree"
)

// Forges refuse a longer title or description.
const (
	maxPullTitle = 240
	maxPullBody  = 60 << 10
)

// Push commits a settled task's work on its branch and pushes that, and opens a pull request if asked to.
func (s *Service) Push(ctx context.Context, ref task.Ref, request api.Push) (published api.Published, err error) {
	t, repo, err := s.Ledger.OpenWorkspace(ctx, ref)
	if err != nil {
		return published, err
	}
	w := *t.Workspace()
	remote, base, err := repo.Remotes(ctx, w, request.Remote)
	if err != nil {
		return published, err
	}
	way := exit{Confirmation: request.Confirmation, message: request.Message}
	if request.Squash {
		way.method = task.Squash
	}
	opens := request.PullRequest != nil && !w.PullRequest.Live()
	var proposal forge.Proposal
	if opens {
		if proposal, err = s.propose(ctx, t, *request.PullRequest); err != nil {
			return published, err
		}
		destination, err := s.direct(ctx, repo, w, remote.Name, request.PullRequest.To, &proposal)
		if err != nil {
			return published, err
		}
		base.Name = cmp.Or(destination, base.Name)
		way.pullText = proposal.Title + "\n" + proposal.Body
	}
	moved, err := s.moveBeforePush(ctx, t.Ref(), proposal.Target)
	if err != nil {
		return published, err
	}
	err = s.leaveWithHooks(ctx, t.Ref(), way, func(ctx context.Context, x examination) error {
		snapshot := x.parts[t.Index()].snapshot
		if err := snapshot.checkStillOnTarget(ctx); err != nil {
			return err
		}
		pushed, err := s.pushBranch(ctx, snapshot, way.sending(snapshot, remote.Name))
		if err != nil {
			return err
		}
		sent := *pushed.Workspace().Pushed
		published.Notes = append(moved, snapshot.pushNotes(ctx, sent, base.Name)...)
		if report := s.hookReport(ctx, x); report != "" {
			published.Notes = append(published.Notes, report)
		}
		if !opens {
			return nil
		}
		proposal.Branch = sent.Branch
		if err := s.openPull(ctx, t.Ref(), proposal, remote.Name, &published); err != nil {
			return task.Refuse(task.CodeNoPullRequest, "The branch was pushed, but no pull request was opened. %v", err)
		}
		return nil
	})
	if err != nil {
		return published, err
	}
	_, _ = s.RefreshPullRequest(ctx, t.Ref()) // The task shows any problem.
	detail, err := s.Tasks.Task(ctx, t.Ref())
	published.Task = detail.Task
	return published, err
}

// pushNotes tells the user what may surprise them about a push. baseRemote has the task's target.
func (p snapshot) pushNotes(ctx context.Context, sent task.Push, baseRemote string) (notes []string) {
	if sent.Branch != p.w.Branch && p.w.Pushed == nil {
		notes = append(notes, "On "+sent.Remote+" the branch is named after the task's present title, without any secret.")
	}
	if n, _ := p.repo.Unpublished(ctx, p.w, baseRemote, sent.Commit); n > 0 {
		notes = append(notes, fmt.Sprintf("The branch also carries %s of %s that %s lacks.", task.Count(n, "commit"), p.w.Target, baseRemote))
	}
	if len(p.checkpoint.Large) > 0 {
		notes = append(notes, task.LargeFilesNote(p.checkpoint.Large))
	}
	if len(p.under) > 0 {
		notes = append(notes, fmt.Sprintf("The branch also carries the work of task %s, which this one started from.", cmp.Or(p.After.Task, p.Parent)))
	}
	return notes
}

func (way exit) sending(s snapshot, remote string) worktree.Sending {
	return worktree.Sending{
		Checkpoint: s.checkpoint.Commit, Remote: remote, Branch: remoteBranch(s.Task, remote), Message: way.commitMessage(s.Task),
		AllowMarkers: way.AllowMarkers, Squash: way.method == task.Squash,
	}
}

// pushBranch records where the branch stands even if the push fails.
func (s *Service) pushBranch(ctx context.Context, p snapshot, sending worktree.Sending) (task.Task, error) {
	pushed, failure := p.repo.Push(ctx, p.w, sending)
	after, err := p.repo.Checkpoint(context.WithoutCancel(ctx), p.ID, p.w, "pushed")
	t, unstored := s.Ledger.UpdateRef(p.Ref(), func(t *task.Task) error {
		if err == nil {
			workspace.RecordCheckpoint(t.Workspace(), after)
		}
		if w := t.Workspace(); failure == nil {
			pushed.At = time.Now().UTC()
			if after.Tree == pushed.Tree {
				pushed.Checkpoint = after.Commit
			}
			w.Pushed = &pushed
			if w.PullRequest.Live() && w.PullRequest.Head != pushed.Commit {
				w.PullRequest.Checks = []task.RemoteCheck{}
			}
		}
		return nil
	})
	return t, cmp.Or(failure, err, unstored)
}

// DraftPullRequest returns the title, description and repository that a pull request gets unless the user chooses others.
func (s *Service) DraftPullRequest(ctx context.Context, ref task.Ref) (api.NewPullRequest, error) {
	t, repo, err := s.Ledger.OpenWorkspace(ctx, ref)
	if err != nil {
		return api.NewPullRequest{}, err
	}
	draft, err := s.draftText(ctx, t)
	// A repository with no remote still has a draft. The push says what is missing.
	route, _ := s.pullRoute(ctx, repo, *t.Workspace(), "")
	for _, destination := range route.Destinations {
		draft.To = cmp.Or(draft.To, destination.Path)
		draft.Repositories = append(draft.Repositories, destination.Path)
	}
	return draft, err
}

func (s *Service) draftText(ctx context.Context, t task.Task) (api.NewPullRequest, error) {
	scanner, err := s.Workspace.Scanner(ctx, t)
	if err != nil {
		return api.NewPullRequest{}, err
	}
	answer := closing.Answer(t)
	if verdict := t.Last().Verdict; answer == "" && verdict != nil {
		answer = verdict.Result
	}
	// Cut last, or half of a secret could go unrecognised.
	body := task.Clip(forge.Inert(scanner.Mask(answer)), maxPullBody)
	title, err := s.maskedTitle(scanner, t)
	if err != nil {
		return api.NewPullRequest{}, err
	}
	if t.Parent != "" {
		// A subtask's title is an agent's words too.
		title = forge.Inert(title)
	}
	return api.NewPullRequest{Title: title, Body: &body, Into: t.Workspace().Target}, nil
}

func (s *Service) propose(ctx context.Context, t task.Task, request api.NewPullRequest) (forge.Proposal, error) {
	draft, err := s.draftText(ctx, t)
	if err != nil {
		return forge.Proposal{}, err
	}
	p := forge.Proposal{
		Target: cmp.Or(strings.TrimSpace(request.Into), draft.Into), Draft: request.Draft,
		Title: cmp.Or(task.OneLine(request.Title, maxPullTitle), draft.Title), Body: *draft.Body,
	}
	if request.Body != nil {
		p.Body = task.CleanText(*request.Body)
	}
	switch {
	case p.Target == "":
		return p, task.Refuse(task.CodeNoTarget, "This task did not start from a local branch. Choose the branch that the pull request is for.")
	case len(p.Body) > maxPullBody:
		return p, task.Refuse(task.CodeInvalid, "The description is longer than 60 KiB; shorten it.")
	}
	return p, nil
}

func (s *Service) openPull(ctx context.Context, ref task.Ref, p forge.Proposal, remote string, published *api.Published) error {
	if p.From.Host == "" {
		return fmt.Errorf("The address of %s names no web site, so ask for the merge in your usual way.", remote)
	}
	pull, err := s.TaskEnv.Forges().Open(ctx, p)
	if errors.Is(err, forge.ErrNoTool) {
		published.ComparePage = p.ComparePage()
		published.Notes = append(published.Notes, fmt.Sprintf("Neither gh nor glab is signed in to %s, so open the pull request on the compare page.", p.Into.Host))
		return nil
	}
	if err != nil {
		return err
	}
	_, err = s.Ledger.UpdateRef(ref, func(t *task.Task) error {
		t.Workspace().PullRequest = &pull
		return nil
	})
	return err
}
