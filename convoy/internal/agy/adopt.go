package agy

import (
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
func (s *Service) Sweep(adopting map[task.ID]string) {
	spared := map[task.ID]*session{}
	entries, _ := os.ReadDir(runHomesFolder(s.Home))
	for _, entry := range entries {
		id := task.ID(entry.Name())
		left := readSession(filepath.Join(runHomesFolder(s.Home), entry.Name()))
		folder, adopted := adopting[id]
		if !adopted {
			ledger.LogFailure(left.close())
			continue
		}
		left.hold, left.holdErr = hookLedger(s.Home).Resume(folder)
		spared[id] = left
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
func (s *Service) AdoptTurn(id task.ID, secrets agents.Secrets, follow func() task.Verdict) task.Verdict {
	s.Sessions.mu.Lock()
	left := s.Sessions.spared[id]
	delete(s.Sessions.spared, id)
	s.Sessions.mu.Unlock()
	if left == nil {
		return follow()
	}
	if left.Marker != "" {
		release, _ := s.Sessions.turns.Lock(context.Background(), id)
		defer release()
		left.secrets = secrets
		s.setSession(id, left)
		defer s.setSession(id, nil)
	}
	verdict := follow()
	if failure := errors.Join(left.holdErr, left.check(), left.close()); failure != nil {
		return verdict.Overruled(ledger.SetupFailed(failure))
	}
	return verdict
}
