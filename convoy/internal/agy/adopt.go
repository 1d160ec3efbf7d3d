package agy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"drover/agents"
	"drover/convoy/internal/ledger"
	"drover/convoy/task"
)

// Sweep ends the sessions of an earlier engine, removes every run's files, tokens included, and puts
// the hooks back. It spares the turns that will be adopted, whose working folders it is given.
func (s *Service) Sweep(adopting map[task.Key]string) {
	adoptedByName := map[string]task.Key{}
	for key := range adopting {
		adoptedByName[key.FolderName()] = key
	}
	spared := map[task.Key]*session{}
	entries, _ := os.ReadDir(runHomesFolder(s.Home))
	for _, entry := range entries {
		left := readSession(filepath.Join(runHomesFolder(s.Home), entry.Name()))
		key, adopted := adoptedByName[entry.Name()]
		if !adopted {
			ledger.LogFailure(left.close())
			continue
		}
		left.hold, left.holdErr = hookLedger(s.Home).Resume(adopting[key])
		spared[key] = left
	}
	// It passes over the hooks that are held.
	ledger.LogFailure(hookLedger(s.Home).Sweep())
	s.Sessions.mu.Lock()
	defer s.Sessions.mu.Unlock()
	s.Sessions.spared = spared
}

// readSession returns what a run left in its folder. A headless run has no trace, and so no marker.
func readSession(folder string) *session {
	left := &session{runHome: runHome{folder: folder}}
	if data, err := os.ReadFile(filepath.Join(folder, traceFile)); err == nil {
		_ = json.Unmarshal(data, &left.trace)
	}
	return left
}

// AdoptTurn is RunTurn for a turn of an earlier engine's. A live session ends with it.
func (s *Service) AdoptTurn(turn Turn, secrets agents.Secrets, follow func() task.Verdict) task.Verdict {
	s.Sessions.mu.Lock()
	left := s.Sessions.spared[turn.Key]
	delete(s.Sessions.spared, turn.Key)
	s.Sessions.mu.Unlock()
	if left != nil && left.Marker != "" {
		release, _ := s.Sessions.turns.Take(context.Background(), turn.Task)
		defer release()
		left.secrets = secrets
		s.setSession(turn.Task, left)
		defer s.setSession(turn.Task, nil)
	}
	verdict := follow()
	failure := turn.earlierBreach()
	if left != nil {
		failure = errors.Join(cmp.Or(failure, left.holdErr, turn.checkHook(&left.runHome)), left.close())
	}
	if failure != nil {
		return verdict.Overruled(ledger.SetupFailed(failure))
	}
	return verdict
}
