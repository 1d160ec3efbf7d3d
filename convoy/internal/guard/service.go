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
	return worktree.PutBackPlaces{Saved: saved, Repair: stem + ".repair", Replaced: stem + "-replaced"}
}

// earlierFolder is for the user's files that could not be put back from a copy. They are
// all that is left of that work, so they are kept apart from what is erased with the task.
func (s *Service) earlierFolder(saved string) string {
	turn := filepath.Dir(saved)
	owner := filepath.Base(filepath.Dir(turn))
	attempt := strings.TrimSuffix(filepath.Base(turn), filepath.Ext(turn))
	workspace := strings.TrimSuffix(filepath.Base(saved), ".zip")
	return filepath.Join(s.Home.Private(), "your-work", owner+"-"+attempt+"-"+workspace)
}
