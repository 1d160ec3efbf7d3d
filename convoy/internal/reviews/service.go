// Package reviews shows a task's changes, and keeps what the user does about them: marks,
// comments, reverts and rewinds.
package reviews

import (
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/projects"
	"drover/convoy/internal/workspace"
	"drover/convoy/task"
	"drover/store"
	"drover/worktree"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Store     *store.Store
	Git       *worktree.Git
	Ledger    *ledger.Ledger
	Projects  *projects.Service
	Workspace *workspace.Service

	State reviews
	// unread holds the tasks whose large diffs are to be read before they are opened.
	unread chan task.ID
}
