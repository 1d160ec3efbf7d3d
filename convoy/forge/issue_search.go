package forge

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

const (
	issuesPerPage = 100
	// readsAtOnce is low, because forges slow down a client that asks for much at once.
	readsAtOnce = 4
)

// SearchIssues returns the issues of a project that a search finds, oldest first, with their comments.
// They are the open ones unless it says otherwise. More than most are refused before any comment is read.
func (t Tools) SearchIssues(ctx context.Context, project Project, search string, most int) ([]Issue, error) {
	tool, err := t.issueTool(ctx, project)
	if err != nil {
		return nil, err
	}
	forge := tool.dialect()
	project.Path = forge.presentPath(ctx, tool.pathOf(project))
	var issues []Issue
	seen := map[int]bool{}
	for page := 1; ; page++ {
		found, err := forge.searchIssues(ctx, project.Path, search, page)
		if err != nil {
			return nil, task.Refuse(task.CodeRemote, "The issues of %s could not be searched. %v", project.Path, err)
		}
		before := len(issues)
		for _, issue := range found.issues {
			// An issue that changes meanwhile moves the others between pages.
			if !seen[issue.Number] {
				seen[issue.Number] = true
				issue.Project = project
				issues = append(issues, issue)
			}
		}
		if max(found.total, len(issues)) > most {
			return nil, task.Refuse(task.CodeInvalid, "The search finds more than %d issues, which is the most that a batch has; narrow it.", most)
		}
		if len(found.issues) < issuesPerPage || len(issues) == before {
			break
		}
	}
	if len(issues) == 0 {
		return nil, task.Refuse(task.CodeInvalid, "The search %q finds no issue in %s; try it on the site, with words such as label:bug.", task.OneLine(search, 80), project.Path)
	}
	return issues, readIssueComments(ctx, forge, issues)
}

func readIssueComments(ctx context.Context, forge dialect, issues []Issue) error {
	reads, ctx := errgroup.WithContext(ctx)
	reads.SetLimit(readsAtOnce)
	for i := range issues {
		issue := &issues[i]
		if !issue.discussed {
			continue
		}
		reads.Go(func() (err error) {
			if issue.Comments, err = forge.issueComments(ctx, issue.Project.Path, issue.Number); err != nil {
				return task.Refuse(task.CodeRemote, "The comments of issue %s#%d could not be read. %v", issue.Project.Path, issue.Number, err)
			}
			return nil
		})
	}
	return reads.Wait()
}

// issuePage is one page of what a search finds. total is 0 where the forge does not say.
type issuePage struct {
	issues []Issue
	total  int
}

var (
	// searchWord is a word or a quoted phrase of a search, with its qualifier if it has one.
	searchWord = lazy.Regexp(`(?:(-?[a-zA-Z-]+):)?("[^"]*"|\S+)`)
	namesState = lazy.Regexp(`(?i)(?:^|[\s(])-?(?:is|state):(?:open|closed)\b`)
)

func pageOf(page int) url.Values {
	return url.Values{"per_page": {strconv.Itoa(issuesPerPage)}, "page": {strconv.Itoa(page)}}
}

func (g github) searchIssues(ctx context.Context, path, search string, page int) (found issuePage, err error) {
	if !namesState().MatchString(search) {
		search = "is:open " + search
	}
	query := pageOf(page)
	query.Set("q", "repo:"+path+" is:issue "+search)
	query.Set("sort", "created")
	query.Set("order", "asc")
	reply, err := get[struct {
		Total      int  `json:"total_count"`
		Incomplete bool `json:"incomplete_results"`
		Items      []struct {
			Number, Comments int
			Title, Body      string
			Repository       string    `json:"repository_url"`
			PullRequest      *struct{} `json:"pull_request"`
		}
	}](ctx, g.tool, "search/issues?"+query.Encode())
	if reply.Incomplete {
		return found, task.Refuse(task.CodeRemote, "GitHub ran out of time and gave only some of them; try again.")
	}
	found.total = reply.Total
	for _, item := range reply.Items {
		if item.PullRequest != nil || !strings.HasSuffix(strings.ToLower(item.Repository), "/repos/"+strings.ToLower(path)) {
			return found, task.Refuse(task.CodeInvalid, "The search reaches pull requests or another repository; leave out repo:, org:, user: and is:pr.")
		}
		found.issues = append(found.issues, Issue{Number: item.Number, Title: item.Title, Body: item.Body, discussed: item.Comments > 0})
	}
	return found, err
}

func (g github) issueComments(ctx context.Context, path string, number int) (comments []Comment, err error) {
	all, err := pages[[]githubRemark](ctx, g.tool, fmt.Sprintf("repos/%s/issues/%d/comments", path, number))
	for _, remark := range slices.Concat(all...) {
		if remark.User.Type != "Bot" {
			comments = append(comments, remark.comment("issue"))
		}
	}
	return comments, err
}

func (g gitlab) searchIssues(ctx context.Context, path, search string, page int) (found issuePage, err error) {
	query := pageOf(page)
	query.Set("order_by", "created_at")
	query.Set("sort", "asc")
	if err := addGitlabFilters(query, search); err != nil {
		return found, err
	}
	reply, err := get[[]struct {
		IID                int
		Title, Description string
		Notes              int `json:"user_notes_count"`
	}](ctx, g.tool, gitlabProject(path)+"/issues?"+query.Encode())
	for _, item := range reply {
		found.issues = append(found.issues, Issue{Number: item.IID, Title: item.Title, Body: item.Description, discussed: item.Notes > 0})
	}
	return found, err
}

// addGitlabFilters turns a search as GitHub writes it into GitLab's parameters, since GitLab's API has no such language.
func addGitlabFilters(query url.Values, search string) error {
	join := func(name, separator, value string) {
		query.Set(name, strings.TrimPrefix(query.Get(name)+separator+value, separator))
	}
	query.Set("state", "opened")
	for _, word := range searchWord().FindAllStringSubmatch(search, -1) {
		qualifier := strings.ToLower(word[1])
		value := strings.Trim(word[2], `"`)
		whole := qualifier + ":" + strings.ToLower(value)
		switch {
		case qualifier == "":
			join("search", " ", word[2])
		case qualifier == "label":
			join("labels", ",", value)
		case qualifier == "-label":
			join("not[labels]", ",", value)
		case qualifier == "milestone":
			query.Set("milestone", value)
		case whole == "assignee:@me":
			query.Set("scope", "assigned_to_me")
		case whole == "author:@me":
			query.Set("scope", "created_by_me")
		case qualifier == "assignee", qualifier == "author":
			query.Set(qualifier+"_username", strings.TrimPrefix(value, "@"))
		case whole == "no:assignee":
			query.Set("assignee_id", "None")
		case whole == "is:closed", whole == "state:closed":
			query.Set("state", "closed")
		case whole != "is:open" && whole != "state:open" && whole != "is:issue":
			return task.Refuse(task.CodeInvalid, "On GitLab a search has words, label:, -label:, milestone:, assignee:, author:, no:assignee and is:, but not %q.", task.OneLine(word[0], 40))
		}
	}
	return nil
}

func (g gitlab) issueComments(ctx context.Context, path string, number int) (comments []Comment, err error) {
	all, err := pages[[]struct {
		gitlabNote
		// Internal notes are hidden from most who can read the issue, and an agent could repeat one in public.
		Internal bool
	}](ctx, g.tool, fmt.Sprintf("%s/issues/%d/notes?sort=asc", gitlabProject(path), number))
	for _, note := range slices.Concat(all...) {
		if !note.System && !note.Internal && !note.Author.isBot() {
			comments = append(comments, Comment{Author: note.Author.Username, Text: note.Body})
		}
	}
	return comments, err
}
