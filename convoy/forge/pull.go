package forge

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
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

// changesRequested stands for the text of a review that asks for changes and has none.
const changesRequested = "I have requested changes to this work."

// partlyRead says why a part of a request is incomplete, or is "" if err is nil.
func partlyRead(part string, err error) string {
	if err == nil {
		return ""
	}
	return fmt.Sprintf("Not all %s could be read. %v", part, err)
}

// dialect is what differs between forges.
type dialect interface {
	// presentPath follows a project that was renamed or transferred. Forges redirect only what reads.
	presentPath(ctx context.Context, path string) string
	// find returns the number of the open request for a proposal's branches, or 0.
	find(ctx context.Context, p Proposal) (int, error)
	create(ctx context.Context, p Proposal) (int, error)
	// read fails only if the request itself cannot be read.
	read(ctx context.Context, pull *task.PullRequest) ([]Comment, error)
	issue(ctx context.Context, path string, number int) (title, body string, err error)
	// searchIssues returns one page, counted from 1.
	searchIssues(ctx context.Context, path, search string, page int) (issuePage, error)
	issueComments(ctx context.Context, path string, number int) ([]Comment, error)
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
	api := tool.dialect()
	fromFork := !strings.EqualFold(p.From.Path, p.Into.Path)
	p.Into.Path = api.presentPath(ctx, tool.pathOf(p.Into))
	if fromFork {
		p.From.Path = api.presentPath(ctx, tool.pathOf(p.From))
	} else {
		p.From = p.Into
	}
	number, err := api.find(ctx, p)
	if err == nil && number == 0 {
		number, err = api.create(ctx, p)
	}
	if err != nil {
		err = fmt.Errorf("It was for the branch %s of %s. %w", p.Target, p.Into.Path, err)
	}
	return task.PullRequest{Forge: string(tool.kind), Host: tool.host, Project: p.Into.Path, Number: number, State: task.PullOpen}, err
}

// Read returns a request as it is now, with its reviewers' comments.
func (t Tools) Read(ctx context.Context, pull task.PullRequest) (task.PullRequest, []Comment, error) {
	tool, err := t.tool(ctx, Kind(pull.Forge), pull.Host)
	if err != nil {
		return pull, nil, err
	}
	now := pull
	now.Checks = nil
	now.ChangesRequestedBy = nil
	now.Read = time.Now().UTC()
	now.Problem = ""
	comments, err := tool.dialect().read(ctx, &now)
	if err != nil {
		return pull, nil, err
	}
	comments = slices.DeleteFunc(comments, func(c Comment) bool { return strings.TrimSpace(c.Text) == "" })
	now.URL = webAddress(now.URL)
	now.Checks = append([]task.RemoteCheck{}, now.Checks...)
	for i, name := range now.ChangesRequestedBy {
		now.ChangesRequestedBy[i] = task.OneLine(name, 80)
	}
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

// explain names the branch that a forge refused. source and target are the forge's names for those fields.
func (p Proposal) explain(err error, source, target string) error {
	switch fields := failureOf(err).fields; {
	case slices.Contains(fields, target):
		return task.Refuse(task.CodeRemote, "That branch is not there. Push %s first, or choose another branch or repository. %v", p.Target, err)
	case slices.Contains(fields, source):
		return task.Refuse(task.CodeRemote, "It cannot take %s from %s, which must be that repository or a fork of it. Choose another repository. %v", p.Branch, p.From.Path, err)
	}
	return err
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
