package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

type gitlabUser struct {
	Username string
	Bot      bool
}

// botName matches the accounts of access tokens, service accounts and GitLab's own bots. A note's author has no other mark.
var botName = lazy.Regexp(`(?i)^((project|group)_\d+_bot|service_account_|gitlabduo$)|[-_]bot$`)

func (u gitlabUser) isBot() bool { return u.Bot || botName().MatchString(u.Username) }

type gitlabNote struct {
	ID               int64
	Body             string
	System, Resolved bool
	Author           gitlabUser
	Position         struct {
		Head    string `json:"head_sha"`
		Path    string `json:"new_path"`
		Line    int    `json:"new_line"`
		OldLine int    `json:"old_line"`
	}
}

// readNotes returns what people still ask for.
func (g gitlab) readNotes(ctx context.Context, path string, request gitlabRequest) (comments []Comment, err error) {
	all, err := pages[[]struct{ Notes []gitlabNote }](ctx, g.tool, path+"/discussions")
	discussions := slices.Concat(all...)
	if len(discussions) == 0 {
		return nil, err
	}
	// A token may not be allowed to read its user. Drover opened the request with it, so it is the author.
	viewer, _ := get[gitlabUser](ctx, g.tool, "user")
	me := cmp.Or(viewer.Username, request.Author.Username)
	for _, discussion := range discussions {
		for i, note := range discussion.Notes {
			at := note.Position
			ownReply := note.Author.Username == me && (i > 0 || at.Path == "")
			if note.System || note.Resolved || note.Author.isBot() || ownReply {
				continue
			}
			comment := Comment{ID: fmt.Sprintf("note/%d", note.ID), Author: note.Author.Username, Text: note.Body, Path: at.Path}
			// A note keeps the line of an older commit once its code has changed.
			if at.Head == "" || at.Head == request.SHA {
				comment.Line = cmp.Or(at.Line, at.OldLine)
				comment.Old = at.Line == 0 && at.OldLine > 0
			}
			comments = append(comments, comment)
		}
	}
	return comments, err
}

// readReviewers notes who has requested changes, which on GitLab has no text of its own.
func (g gitlab) readReviewers(ctx context.Context, path string, pull *task.PullRequest) (comments []Comment, err error) {
	all, err := pages[[]struct {
		User  gitlabUser
		State string
	}](ctx, g.tool, path+"/reviewers")
	for _, reviewer := range slices.Concat(all...) {
		if name := reviewer.User.Username; reviewer.State == "requested_changes" && !reviewer.User.isBot() {
			pull.ChangesRequestedBy = append(pull.ChangesRequestedBy, name)
			comments = append(comments, Comment{ID: "reviewer/" + name, Author: name, Text: changesRequested})
		}
	}
	return comments, unlessAbsent(err)
}
