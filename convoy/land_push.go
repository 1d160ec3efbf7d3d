package convoy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"drover/convoy/api"
	"drover/convoy/forge"
	"drover/convoy/task"
	"drover/worktree"
)

// Forges refuse a longer title or description.
const (
	maxPullTitle = 240
	maxPullBody  = 60 << 10
)

func (e *Engine) forges() forge.Tools {
	return forge.Tools{Env: e.toolEnv(), Dir: neutralFolder(e.home)}
}

// Push commits a settled task's work on its branch and pushes that, and opens a pull request if asked to.
func (e *Engine) Push(ctx context.Context, prefix task.ID, request api.Push) (published api.Published, err error) {
	t, release, err := e.claimSettled(ctx, prefix, "push")
	if err != nil {
		return published, err
	}
	defer release()
	if err := t.RequireChoice(); err != nil {
		return published, err
	}
	p, err := e.pack(ctx, t, "before-push")
	if err != nil {
		return published, err
	}
	remote, base, err := p.repo.Remotes(ctx, p.w, request.Remote)
	if err != nil {
		return published, err
	}
	wanted := request.PullRequest != nil && !p.w.PullRequest.Live()
	var proposal forge.Proposal
	if wanted {
		if proposal, err = propose(t, *request.PullRequest); err != nil {
			return published, err
		}
	}
	if err := e.confirm(ctx, p, 0, request.Confirmation); err != nil {
		return published, err
	}
	if t, err = e.pushBranch(ctx, p, worktree.Sending{Checkpoint: p.checkpoint.Commit, Remote: remote.Name, AllowMarkers: request.AllowMarkers,
		Message: cmp.Or(strings.TrimSpace(request.Message), t.Title)}); err != nil {
		return published, err
	}
	if n, _ := p.repo.Unpublished(ctx, p.w, base.Name, t.Workspace().Pushed.Commit); n > 0 {
		published.Notes = append(published.Notes, fmt.Sprintf("The branch also carries %s of %s that %s lacks.", task.Count(n, "commit"), p.w.Target, base.Name))
	}
	if wanted {
		if err := e.openPull(ctx, t.Ref(), proposal, remote, base, &published); err != nil {
			return published, task.Refuse(task.CodeNoPullRequest, "The branch was pushed, but no pull request was opened. %v", err)
		}
	}
	_, _ = e.RefreshPullRequest(ctx, t.Ref()) // The task shows any problem.
	detail, err := e.Task(ctx, t.Ref())
	published.Task = detail.Task
	return published, err
}

// pushBranch records where the branch stands even if the push fails.
func (e *Engine) pushBranch(ctx context.Context, p parcel, s worktree.Sending) (task.Task, error) {
	pushed, failure := p.repo.Push(ctx, p.w, s)
	after, err := p.repo.Checkpoint(context.WithoutCancel(ctx), p.ID, p.w, "pushed")
	t, unstored := e.update(p.Ref(), func(t *task.Task) error {
		if err == nil {
			recordCheckpoint(t.Workspace(), after)
		}
		if w := t.Workspace(); failure == nil {
			if pushed.At = time.Now().UTC(); after.Tree == pushed.Tree {
				pushed.Checkpoint = after.Commit
			}
			if w.Pushed = &pushed; w.PullRequest.Live() && w.PullRequest.Head != pushed.Commit {
				w.PullRequest.Checks = []task.RemoteCheck{}
			}
		}
		return nil
	})
	return t, cmp.Or(failure, err, unstored)
}

func propose(t task.Task, request api.NewPullRequest) (forge.Proposal, error) {
	w := *t.Workspace()
	p := forge.Proposal{Branch: w.Branch, Target: cmp.Or(strings.TrimSpace(request.Into), w.Target), Draft: request.Draft,
		Title: cmp.Or(task.OneLine(request.Title, maxPullTitle), t.Title), Body: task.Clip(t.Last().Verdict.Result, maxPullBody)}
	if request.Body != nil {
		p.Body = strings.ReplaceAll(strings.TrimPrefix(*request.Body, "\ufeff"), "\r\n", "\n")
	}
	switch {
	case p.Target == "":
		return p, task.Refuse(task.CodeNoTarget, "This task did not start from a branch. Choose the branch that the pull request is for.")
	case len(p.Body) > maxPullBody:
		return p, task.Refuse(task.CodeInvalid, "The description is longer than 60 KiB; shorten it.")
	}
	return p, nil
}

func (e *Engine) openPull(ctx context.Context, id task.ID, p forge.Proposal, remote, base worktree.Remote, published *api.Published) error {
	var known, baseKnown bool
	p.From, known = forge.Locate(remote.URLs...)
	if p.Into, baseKnown = forge.Locate(base.URLs...); !baseKnown || p.Into.Host != p.From.Host {
		p.Into = p.From
	}
	if !known {
		return fmt.Errorf("The address of %s names no web site, so ask for the merge in your usual way.", remote.Name)
	}
	pull, err := e.forges().Open(ctx, p)
	if errors.Is(err, forge.ErrNoTool) {
		published.ComparePage = p.ComparePage()
		published.Notes = append(published.Notes, fmt.Sprintf("Neither gh nor glab is signed in to %s, so open the pull request on the compare page.", p.Into.Host))
		return nil
	}
	if err != nil {
		return err
	}
	_, err = e.update(id, func(t *task.Task) error {
		t.Workspace().PullRequest = &pull
		return nil
	})
	return err
}
