package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"drover/convoy/task"
)

type github struct{ tool }

type githubPull struct {
	Number        int
	URL           string `json:"html_url"`
	State         string
	Draft, Merged bool
	MergeCommit   string `json:"merge_commit_sha"`
	Head          struct{ SHA string }
}

func (g github) find(ctx context.Context, p Proposal) (int, error) {
	query := url.Values{"state": {"open"}, "head": {p.From.owner() + ":" + p.Branch}, "base": {p.Target}}
	open, err := get[[]githubPull](ctx, g.tool, "repos/"+p.Into.Path+"/pulls?"+query.Encode())
	if len(open) == 0 {
		return 0, err
	}
	return open[0].Number, nil
}

func (g github) create(ctx context.Context, p Proposal) (int, error) {
	type request struct {
		Title string `json:"title"`
		Body  string `json:"body"`
		Head  string `json:"head"`
		Base  string `json:"base"`
		Draft bool   `json:"draft"`
	}
	made, err := post[request, githubPull](ctx, g.tool, "repos/"+p.Into.Path+"/pulls", request{p.Title, p.Body, p.From.owner() + ":" + p.Branch, p.Target, p.Draft})
	return made.Number, err
}

func (g github) read(ctx context.Context, pull *task.PullRequest) ([]Comment, error) {
	repo := "repos/" + pull.Project
	now, err := get[githubPull](ctx, g.tool, fmt.Sprintf("%s/pulls/%d", repo, pull.Number))
	if err != nil {
		return nil, err
	}
	pull.URL = now.URL
	pull.Head = now.Head.SHA
	pull.State = task.PullOpen
	switch {
	case now.Merged:
		pull.State = task.PullMerged
		pull.MergeCommit = now.MergeCommit
	case now.State == "closed":
		pull.State = task.PullClosed
	case now.Draft:
		pull.State = task.PullDraft
	}
	if err := g.readChecks(ctx, repo, pull); err != nil {
		return nil, err
	}
	return g.readComments(ctx, repo, pull.Number)
}

// readChecks reads both of GitHub's kinds: check runs, and the older statuses.
func (g github) readChecks(ctx context.Context, repo string, pull *task.PullRequest) error {
	commit := repo + "/commits/" + url.PathEscape(pull.Head)
	runs, err := pages[struct {
		Runs []struct {
			ID               int64
			Name, Conclusion string
			URL              string `json:"html_url"`
			Output           struct{ Title, Summary string }
			App              struct{ Slug string }
		} `json:"check_runs"`
	}](ctx, g.tool, commit+"/check-runs")
	if err != nil {
		return err
	}
	for _, page := range runs {
		for _, run := range page.Runs {
			check := task.RemoteCheck{Name: run.Name, Result: githubResult(run.Conclusion), URL: run.URL, Summary: strings.TrimSpace(run.Output.Title + "\n" + run.Output.Summary)}
			if run.App.Slug == "github-actions" {
				check.Log = fmt.Sprintf("%s/actions/jobs/%d/logs", repo, run.ID)
			}
			pull.Checks = append(pull.Checks, check)
		}
	}
	statuses, err := pages[struct {
		Statuses []struct {
			Context, State, Description string
			URL                         string `json:"target_url"`
		}
	}](ctx, g.tool, commit+"/status")
	for _, page := range statuses {
		for _, status := range page.Statuses {
			pull.Checks = append(pull.Checks, task.RemoteCheck{Name: status.Context, Result: githubResult(status.State), URL: status.URL, Summary: status.Description})
		}
	}
	return err
}

func githubResult(word string) task.RemoteResult {
	switch word {
	case "success":
		return task.RemotePassed
	case "", "pending":
		return task.RemotePending
	case "neutral", "skipped":
		return task.RemoteSkipped
	}
	return task.RemoteFailed
}

func (g github) readComments(ctx context.Context, repo string, number int) (comments []Comment, err error) {
	for _, source := range []struct{ kind, path string }{
		{"review", "%s/pulls/%d/reviews"}, {"line", "%s/pulls/%d/comments"}, {"issue", "%s/issues/%d/comments"},
	} {
		all, err := pages[[]struct {
			ID                      int64
			Body, Path, Side, State string
			Line                    int
			User                    struct{ Login string }
		}](ctx, g.tool, fmt.Sprintf(source.path, repo, number))
		if err != nil {
			return nil, err
		}
		for _, c := range slices.Concat(all...) {
			// A pending review is one that its author has not sent yet.
			if strings.TrimSpace(c.Body) != "" && c.State != "PENDING" && c.State != "DISMISSED" {
				comments = append(comments, Comment{ID: fmt.Sprintf("%s/%d", source.kind, c.ID), Author: cmp.Or(c.User.Login, "ghost"), Text: c.Body, Path: c.Path, Line: c.Line, Old: c.Side == "LEFT"})
			}
		}
	}
	return comments, nil
}
