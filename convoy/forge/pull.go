package forge

import (
	"context"
	"net/url"
	"time"

	"drover/convoy/task"
)

// Comment is a reviewer's remark. Path is empty for one on the request as a whole.
type Comment struct {
	ID, Author, Text string
	Path             string
	// Line is 0 if the code has changed since. Old marks a line of the base's side.
	Line int
	Old  bool
}

// dialect is what differs between forges.
type dialect interface {
	// find returns the number of the open request for a proposal's branches, or 0.
	find(ctx context.Context, p Proposal) (int, error)
	create(ctx context.Context, p Proposal) (int, error)
	read(ctx context.Context, pull *task.PullRequest) ([]Comment, error)
}

func (t tool) dialect() dialect {
	if t.kind == GitLab {
		return gitlab{t}
	}
	return github{t}
}

// Open opens a request, or finds the one that is already open for the same
// branches. Only its identity is filled in.
func (t Tools) Open(ctx context.Context, p Proposal) (task.PullRequest, error) {
	tool, err := t.signedIn(ctx, p.Into)
	if err != nil {
		return task.PullRequest{}, err
	}
	number, err := tool.dialect().find(ctx, p)
	if err == nil && number == 0 {
		number, err = tool.dialect().create(ctx, p)
	}
	return task.PullRequest{Forge: string(tool.kind), Host: p.Into.Host, Project: p.Into.Path, Number: number, State: task.PullOpen}, err
}

// Read returns a request as it is now, with its reviewers' comments.
func (t Tools) Read(ctx context.Context, pull task.PullRequest) (task.PullRequest, []Comment, error) {
	tool, err := t.tool(ctx, Kind(pull.Forge), pull.Host)
	if err != nil {
		return pull, nil, err
	}
	now := pull
	now.Checks = []task.RemoteCheck{}
	now.Read = time.Now().UTC()
	now.Problem = ""
	comments, err := tool.dialect().read(ctx, &now)
	if err != nil {
		return pull, nil, err
	}
	now.URL = webAddress(now.URL)
	for i := range now.Checks {
		check := &now.Checks[i]
		check.Name = task.OneLine(check.Name, 120)
		check.URL = webAddress(check.URL)
		check.Summary = task.Clip(check.Summary, 2<<10)
	}
	return now, comments, nil
}

// webAddress drops an address that a browser should not be handed.
func webAddress(address string) string {
	if u, err := url.Parse(address); err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return ""
	}
	return address
}

// Proposal asks for a branch of one project to be merged into a branch of another, or of the same.
type Proposal struct {
	From, Into     Project
	Branch, Target string
	Title, Body    string
	Draft          bool
}

// ComparePage returns the web page on which the user can open the request.
func (p Proposal) ComparePage() string {
	page := url.URL{Scheme: "https", Host: p.Into.Host}
	if p.Into.plain {
		page.Scheme = "http"
	}
	head := p.Branch
	if p.From.Path != p.Into.Path {
		head = p.From.owner() + ":" + head
	}
	switch {
	case p.Into.Kind == GitLab:
		page.Path = p.From.Path + "/-/merge_requests/new"
		page.RawQuery = url.Values{"merge_request[source_branch]": {p.Branch}, "merge_request[target_branch]": {p.Target}}.Encode()
	case p.Into.Host == "bitbucket.org":
		page.Path = p.From.Path + "/pull-requests/new"
		page.RawQuery = url.Values{"source": {p.Branch}, "dest": {p.Target}}.Encode()
	default:
		// Gitea and Forgejo have the same page as GitHub.
		page.Path = p.Into.Path + "/compare/" + p.Target + "..." + head
		page.RawQuery = "expand=1"
	}
	return page.String()
}
