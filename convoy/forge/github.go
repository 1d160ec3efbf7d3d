package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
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
	User          githubUser
}

func (g github) presentPath(ctx context.Context, path string) string {
	// If this fails, so does the next request, which says why.
	repo, _ := get[struct {
		Path string `json:"full_name"`
	}](ctx, g.tool, "repos/"+path)
	return cmp.Or(repo.Path, path)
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
		Title    string `json:"title"`
		Body     string `json:"body"`
		Head     string `json:"head"`
		HeadRepo string `json:"head_repo,omitempty"`
		Base     string `json:"base"`
		Draft    bool   `json:"draft"`
	}
	asked := request{Title: p.Title, Body: p.Body, Head: p.From.owner() + ":" + p.Branch, Base: p.Target, Draft: p.Draft}
	// An organisation can own both a repository and its fork, and then the owner does not tell them apart.
	if p.From.Path != p.Into.Path && strings.EqualFold(p.From.owner(), p.Into.owner()) {
		asked.HeadRepo = p.From.Path
	}
	made, err := post[request, githubPull](ctx, g.tool, "repos/"+p.Into.Path+"/pulls", asked)
	return made.Number, p.explain(err, "head", "base")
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
	pull.Checks, err = g.readChecks(ctx, repo, pull.Head)
	pull.ChecksProblem = partlyRead("checks", err)
	comments, err := g.readComments(ctx, pull, now.User.Login)
	pull.CommentsProblem = partlyRead("comments", err)
	return comments, nil
}

func (g github) issue(ctx context.Context, path string, number int) (title, body string, err error) {
	text, err := get[struct{ Title, Body string }](ctx, g.tool, fmt.Sprintf("repos/%s/issues/%d", path, number))
	return text.Title, text.Body, err
}
