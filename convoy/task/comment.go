package task

import (
	"fmt"
	"strings"
	"time"
)

// Limits on comments.
const (
	MaxComment  = 16 << 10
	MaxComments = 1000
)

// Side is one version of a file in a diff.
type Side string

// The sides. A comment on a removed line is on the old one, and any other on the new.
const (
	SideNew Side = "new"
	SideOld Side = "old"
)

// AuthorKind says who wrote a comment.
type AuthorKind string

// The kinds of author.
const (
	AuthorUser  AuthorKind = "user"
	AuthorAgent AuthorKind = "agent"
	// AuthorForge is a reviewer of the task's pull request.
	AuthorForge AuthorKind = "forge"
)

// Author is who wrote a comment. The user has no Name.
type Author struct {
	Kind AuthorKind `json:"kind"`
	Name string     `json:"name,omitempty"`
}

// CommentState says whether a comment goes to the agent.
type CommentState string

// The states of a comment.
const (
	// CommentProposed is someone else's, which goes nowhere until the user accepts it.
	CommentProposed CommentState = "proposed"
	// CommentPending goes with the next Continue.
	CommentPending CommentState = "pending"
	CommentSent    CommentState = "sent"
)

// Comment is a remark on some lines, on a file (Line is 0) or on the whole work
// (Path is empty too).
type Comment struct {
	// ID counts from 1 within a task.
	ID     int          `json:"id"`
	Author Author       `json:"author"`
	State  CommentState `json:"state"`
	Text   string       `json:"text"`

	// Workspace names the project that Path is in, in a linked task.
	Workspace string `json:"workspace,omitempty"`
	// Path, Line and EndLine follow the code as it moves. EndLine is included.
	Path    string `json:"path,omitempty"`
	Side    Side   `json:"side,omitempty"`
	Line    int    `json:"line,omitempty"`
	EndLine int    `json:"end_line,omitempty"`
	// Code is the lines as they were when the comment was written.
	Code string `json:"code,omitempty"`
	// Outdated says that those lines have changed or gone. Line is then where they were.
	Outdated bool `json:"outdated,omitempty"`
	// Tree is the tree or commit that the comment was written on, in Submodule if that is set.
	Tree      string `json:"tree,omitempty"`
	Submodule string `json:"submodule,omitempty"`

	// Source names a comment that came from elsewhere, such as its address. One
	// source is added to a task only once.
	Source string `json:"source,omitempty"`
	// Attempt is the one that a sent comment went with.
	Attempt int       `json:"attempt,omitempty"`
	Created time.Time `json:"created"`
}

// Place returns where the comment is, as "a.go:10-12", "a.go" or "".
func (c Comment) Place() string {
	switch {
	case c.Line == 0:
		return c.Path
	case c.EndLine > c.Line:
		return fmt.Sprintf("%s:%d-%d", c.Path, c.Line, c.EndLine)
	}
	return fmt.Sprintf("%s:%d", c.Path, c.Line)
}

// StateOf returns a comment's state. One sent with an attempt that the agent
// missed is pending again.
func (t *Task) StateOf(c Comment) CommentState {
	if c.State == CommentSent && t.Attempts[c.Attempt-1].Missed() {
		return CommentPending
	}
	return c.State
}

// PendingComments counts the comments that go with the next Continue.
func (t *Task) PendingComments() (n int) {
	for _, c := range t.Review.Comments {
		if t.StateOf(c) == CommentPending {
			n++
		}
	}
	return n
}

// WithComments returns a prompt, which may be blank, followed by comments.
func WithComments(prompt string, comments []Comment) string {
	if len(comments) == 0 {
		return prompt
	}
	var out strings.Builder
	if strings.TrimSpace(CleanText(prompt)) != "" {
		out.WriteString(strings.TrimRight(prompt, "\r\n") + "\n\n")
	}
	fmt.Fprintf(&out, "Address the following from my review of your changes (%s).", Count(len(comments), "comment"))
	for i, c := range comments {
		fmt.Fprintf(&out, "\n\n### %d. %s\n", i+1, c.heading())
		if c.Line > 0 && c.Tree != "" {
			out.WriteString(fenced(c.Code) + "\n")
		}
		if c.Author.Kind != AuthorUser {
			fmt.Fprintf(&out, "From another reviewer (%s), accepted by me:\n", c.Author.Name)
		}
		out.WriteString(c.Text)
	}
	return out.String()
}

func (c Comment) heading() string {
	if c.Path == "" {
		return "On the work as a whole"
	}
	place := "`" + OneLine((&Workspace{Name: c.Workspace}).Paths(c.Place())[0], 5000) + "`"
	switch {
	case c.Side == SideOld && c.Line > 0:
		return place + " (the version before your change)"
	case c.Outdated:
		return place + " (this has changed since the comment was written)"
	}
	return place
}
