package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/task"
)

type githubUser struct{ Login, Type string }

// name is "ghost" for a deleted account, as on the site.
func (u githubUser) name() string { return cmp.Or(u.Login, "ghost") }

// githubRemark is a review, a comment on a line, or a comment in the conversation.
type githubRemark struct {
	ID                      int64
	Body, Path, Side, State string
	Line                    int
	User                    githubUser
	ReplyTo                 int64 `json:"in_reply_to_id"`
	Review                  int64 `json:"pull_request_review_id"`
}

func (r githubRemark) comment(kind string) Comment {
	return Comment{ID: fmt.Sprintf("%s/%d", kind, r.ID), Author: r.User.name(), Text: r.Body, Path: r.Path, Line: r.Line, Old: r.Side == "LEFT"}
}

// readComments returns what people still ask for, and notes who has requested changes. It
// goes on after a failure, since a token may have access to only some kinds of comment.
func (g github) readComments(ctx context.Context, pull *task.PullRequest, author string) (comments []Comment, failed error) {
	read := func(path string) []githubRemark {
		all, err := pages[[]githubRemark](ctx, g.tool, fmt.Sprintf(path, pull.Project, pull.Number))
		failed = cmp.Or(failed, err)
		return slices.DeleteFunc(slices.Concat(all...), func(r githubRemark) bool { return r.User.Type == "Bot" })
	}
	reviews := read("repos/%s/pulls/%d/reviews")
	onLines := read("repos/%s/pulls/%d/comments")
	conversation := read("repos/%s/issues/%d/comments")
	if len(reviews)+len(onLines)+len(conversation) == 0 {
		return nil, failed
	}
	// The token of an app has no user. Drover opened the request with it, so it is the author.
	viewer, _ := get[githubUser](ctx, g.tool, "user")
	me := cmp.Or(viewer.Login, author)

	// verdicts has each reviewer's last review that decided something. GitHub lists the oldest first.
	verdicts := map[string]githubRemark{}
	unsent := map[int64]bool{}
	for _, review := range reviews {
		switch review.State {
		case "APPROVED", "CHANGES_REQUESTED", "DISMISSED":
			verdicts[review.User.name()] = review
		case "PENDING":
			unsent[review.ID] = true
		}
	}
	for _, review := range reviews {
		verdict := verdicts[review.User.name()]
		if review.ID == verdict.ID && review.State == "CHANGES_REQUESTED" {
			pull.ChangesRequestedBy = append(pull.ChangesRequestedBy, review.User.name())
			review.Body = cmp.Or(strings.TrimSpace(review.Body), changesRequested)
		}
		satisfied := verdict.State == "APPROVED" && verdict.ID > review.ID
		if !satisfied && !unsent[review.ID] && review.State != "DISMISSED" && review.User.name() != me {
			comments = append(comments, review.comment("review"))
		}
	}

	var resolved map[int64]bool
	if len(onLines) > 0 {
		var err error
		resolved, err = g.resolvedThreads(ctx, pull)
		failed = cmp.Or(failed, err)
	}
	for _, c := range onLines {
		ownReply := c.User.name() == me && c.ReplyTo != 0
		if !ownReply && !unsent[c.Review] && !resolved[cmp.Or(c.ReplyTo, c.ID)] {
			comments = append(comments, c.comment("line"))
		}
	}
	for _, c := range conversation {
		if c.User.name() != me {
			comments = append(comments, c.comment("issue"))
		}
	}
	return comments, failed
}

const threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { isResolved comments(first: 1) { nodes { databaseId } } }
      }
    }
  }
}`

type threadsRequest struct {
	Query     string `json:"query"`
	Variables struct {
		Owner  string `json:"owner"`
		Name   string `json:"name"`
		Number int    `json:"number"`
		After  string `json:"after,omitempty"`
	} `json:"variables"`
}

type threadsPage struct {
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
	Nodes []struct {
		IsResolved bool
		Comments   struct{ Nodes []struct{ DatabaseID int64 } }
	}
}

// resolvedThreads returns the ids of the comments that begin a resolved thread, which only GraphQL tells.
func (g github) resolvedThreads(ctx context.Context, pull *task.PullRequest) (map[int64]bool, error) {
	type reply struct {
		Data struct {
			Repository struct {
				PullRequest struct{ ReviewThreads threadsPage }
			}
		}
	}
	request := threadsRequest{Query: threadsQuery}
	request.Variables.Owner, request.Variables.Name, _ = strings.Cut(pull.Project, "/")
	request.Variables.Number = pull.Number
	resolved := map[int64]bool{}
	for {
		answer, err := post[threadsRequest, reply](ctx, g.tool, "graphql", request)
		page := answer.Data.Repository.PullRequest.ReviewThreads
		for _, thread := range page.Nodes {
			for _, first := range thread.Comments.Nodes {
				resolved[first.DatabaseID] = thread.IsResolved
			}
		}
		if !page.PageInfo.HasNextPage || page.PageInfo.EndCursor == request.Variables.After {
			return resolved, err
		}
		request.Variables.After = page.PageInfo.EndCursor
	}
}
