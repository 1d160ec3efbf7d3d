package land

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"drover/convoy/api"
	"drover/convoy/forge"
	"drover/convoy/internal/reviews"
	"drover/convoy/task"
)

// How often an open pull request is read: soon after a push and while its checks run, and seldom
// while its forge does not answer.
const (
	pullPauseBusy   = time.Minute
	pullPause       = 5 * time.Minute
	pullPauseFailed = 30 * time.Minute
)

func (s *Service) watchPullRequests() {
	ctx := s.state.ctx
	ticker := time.NewTicker(pullPauseBusy / 4)
	defer ticker.Stop()
	tried := map[task.Ref]time.Time{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		for _, t := range s.Ledger.OpenParts() {
			pull := t.Workspace().PullRequest
			if !pull.Live() {
				continue
			}
			pause := pullPause
			if pull.Problem != "" {
				pause = pullPauseFailed
			} else if pull.With(task.RemotePending) != nil || time.Since(t.Workspace().Pushed.At) < pullPause {
				pause = pullPauseBusy
			}
			if time.Since(pull.Read) >= pause && time.Since(tried[t.Ref()]) >= pause {
				tried[t.Ref()] = time.Now()
				_, _ = s.RefreshPullRequest(s.TaskEnv.ForTask(ctx, t.ID), t.Ref()) // The task shows the problem.
			}
		}
	}
}

// RefreshPullRequest reads a task's pull request, and proposes its reviewers' new comments.
func (s *Service) RefreshPullRequest(ctx context.Context, ref task.Ref) (api.PullReport, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return api.PullReport{}, err
	}
	err = t.RequireChoice()
	if err != nil {
		return api.PullReport{}, err
	}
	known := t.Workspace().PullRequest
	if known == nil {
		return api.PullReport{}, task.Refuse(task.CodeWrongState, "Task %[1]s has no pull request; `drover pr open %[1]s` opens one, or finds the one that is open.", t.Ref())
	}
	pull, comments, failure := s.TaskEnv.Forges().Read(ctx, *known)
	if ctx.Err() != nil {
		return api.PullReport{}, ctx.Err()
	}
	standing := asComments(pull, *t.Workspace().Pushed, comments)
	if failure == nil && len(standing) > 0 && !t.State.Closed() {
		failure = s.Reviews.AddComments(t.Ref(), standing)
	}
	if failure != nil {
		pull.Problem = failure.Error()
	}
	t, err = s.Ledger.UpdateRef(t.Ref(), func(t *task.Task) error {
		w := t.Workspace()
		// A forge that has not seen the push yet still tells of the commit before.
		if pull.Head != w.Pushed.Commit && time.Since(w.Pushed.At) < pullPauseBusy {
			pull.Checks = []task.RemoteCheck{}
		}
		if w.PullRequest.Number == pull.Number {
			w.PullRequest = &pull
		}
		if failure == nil && pull.CommentsProblem == "" {
			withdrawComments(t, pull, standing)
		}
		return nil
	})
	if err != nil {
		return api.PullReport{}, err
	}
	report := api.PullReport{PullRequest: pull, Comments: []task.Comment{}}
	for _, c := range reviews.CommentsOn(t) {
		if c.Author.Kind == task.AuthorForge && t.StateOf(c) != task.CommentSent {
			report.Comments = append(report.Comments, c)
		}
	}
	return report, failure
}

// commentSource is how the sources of a request's comments begin.
func commentSource(pull task.PullRequest) string {
	return fmt.Sprintf("%s/%s/%d/", pull.Host, pull.Project, pull.Number)
}

// withdrawComments drops the comments that were resolved or deleted on the forge before the user accepted them.
func withdrawComments(t *task.Task, pull task.PullRequest, standing []task.Comment) {
	stands := map[string]bool{}
	for _, c := range standing {
		stands[c.Source] = true
	}
	t.Review.Comments = slices.DeleteFunc(t.Review.Comments, func(c task.Comment) bool {
		return c.State == task.CommentProposed && strings.HasPrefix(c.Source, commentSource(pull)) && !stands[c.Source]
	})
}

// asComments places a forge's comments in a task.
func asComments(pull task.PullRequest, pushed task.Push, remarks []forge.Comment) (comments []task.Comment) {
	for _, c := range remarks {
		comment := task.Comment{Author: task.Author{Kind: task.AuthorForge, Name: c.Author}, Text: c.Text, Path: c.Path,
			Source: commentSource(pull) + c.ID}
		// A line's number means something here only on the commit that was pushed.
		if !c.Old && pull.Head == pushed.Commit {
			comment.Line = c.Line
			comment.Tree = pushed.Tree
		}
		comments = append(comments, comment)
	}
	return comments
}

// SendFeedback continues a task with its pull request's failed checks, and the
// reviewers' comments that the user has accepted.
func (s *Service) SendFeedback(ctx context.Context, ref task.Ref, f api.Feedback) (api.Task, error) {
	t, release, err := s.Ledger.ClaimSettled(ctx, ref, task.OpContinue)
	if err != nil {
		return api.Task{}, err
	}
	release()
	report, err := s.RefreshPullRequest(ctx, t.Ref())
	if err != nil {
		return api.Task{}, err
	}
	prompt := report.FixCIPrompt(func(check task.RemoteCheck) string { return s.TaskEnv.Forges().Log(ctx, report.PullRequest, check) })
	t, err = s.Ledger.UpdateRef(t.Ref(), func(t *task.Task) error {
		for i, c := range t.Review.Comments {
			if c.State == task.CommentProposed && c.Author.Kind == task.AuthorForge && slices.Contains(f.Comments, c.ID) {
				t.Review.Comments[i].State = task.CommentPending
			}
		}
		return nil
	})
	if err != nil {
		return api.Task{}, err
	}
	if prompt == "" && t.PendingComments() == 0 {
		if report.ChecksProblem != "" {
			return api.Task{}, task.Refuse(task.CodeRemote, "There is nothing to send. %s", report.ChecksProblem)
		}
		return api.Task{}, task.Refuse(task.CodeWrongState, "%s has no failed check and no accepted comment, so there is nothing to send; choose the reviewers' comments that the agent should get.", report.Name())
	}
	return s.Tasks.Continue(ctx, t.ID.Whole(), api.Continuation{Prompt: prompt, Repair: true})
}
