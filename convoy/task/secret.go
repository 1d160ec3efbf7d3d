package task

import "fmt"

// SecretPlace is the kind of text that a secret was found in.
type SecretPlace string

// The places that are searched before work leaves.
const (
	SecretInFile          SecretPlace = "file"
	SecretInCommitMessage SecretPlace = "commit_message"
	SecretInPullRequest   SecretPlace = "pull_request"
)

// Secret says where a likely secret is. It never holds the value.
type Secret struct {
	// ID is a keyed fingerprint of the value. It is the same wherever the value stands.
	ID string `json:"id"`
	// What names the secret in plain words, such as "a GitHub token".
	What string      `json:"what"`
	In   SecretPlace `json:"in"`
	// Path is empty unless the secret is in a file.
	Path string `json:"path,omitempty"`
	// Line counts from 1. It is 0 if the secret is in the file's name.
	Line int `json:"line,omitempty"`
	// Commit is empty for work that is not yet committed.
	Commit string `json:"commit,omitempty"`
	// InBase says that the commit is the user's own, and no part of a task's work.
	InBase bool `json:"in_base,omitempty"`
}

// Revertible reports whether the secret is in a file of the task's own work.
func (s Secret) Revertible() bool { return s.Path != "" && !s.InBase }

// Sentence says what was found, and names its file, line and commit.
func (s Secret) Sentence() string {
	commit := fmt.Sprintf("commit %.8s", s.Commit)
	if s.InBase {
		commit = "your own " + commit
	}
	switch {
	case s.In == SecretInPullRequest:
		return fmt.Sprintf("Line %d of the pull request's text holds %s.", s.Line, s.What)
	case s.In == SecretInCommitMessage && s.Commit == "":
		return fmt.Sprintf("Line %d of the commit message holds %s.", s.Line, s.What)
	case s.In == SecretInCommitMessage:
		return fmt.Sprintf("Line %d of the message of %s holds %s.", s.Line, commit, s.What)
	}
	where := fmt.Sprintf("Line %d of %s", s.Line, OneLine(s.Path, 300))
	if s.Line == 0 {
		where = "The name of " + OneLine(s.Path, 300)
	}
	if s.Commit == "" {
		return fmt.Sprintf("%s, not yet committed, holds %s.", where, s.What)
	}
	return fmt.Sprintf("%s, in %s, holds %s.", where, commit, s.What)
}
