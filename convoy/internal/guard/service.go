// Package guard saves the user's uncommitted work and stash before each turn,
// notices if the agent changes them, and puts them back.
package guard

import (
	"path/filepath"
	"strconv"
	"strings"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/worktree"
)

// Service is given what it needs by the engine, before its first use.
type Service struct {
	Git    *worktree.Git
	Home   api.Home
	Ledger *ledger.Ledger
	Queue  *queue.Queue
}

// folderOf is where a turn's copies are kept. It is beside the journal, so it is counted and erased with the task.
func folderOf(journal string) string {
	return strings.TrimSuffix(journal, filepath.Ext(journal)) + ".checkout"
}

// savedFile is the copy for one of a task's workspaces.
func savedFile(folder string, workspace int) string {
	return filepath.Join(folder, strconv.Itoa(workspace)+".zip")
}

// placesOf names the files that go with a copy.
func placesOf(saved string) worktree.PutBackPlaces {
	stem := strings.TrimSuffix(saved, ".zip")
	return worktree.PutBackPlaces{Saved: saved, Repair: stem + ".repair", Replaced: stem + "-replaced", Earlier: stem + "-before"}
}
