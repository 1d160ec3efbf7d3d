package tools

import (
	"context"
	"io"
	"sync"
	"time"

	"drover/convoy/bridge"
	"drover/convoy/task"
)

// Evidence returns what was recorded at the request of a task's agent, oldest first.
func (s *Service) Evidence(_ context.Context, ref task.Ref) ([]task.Evidence, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return nil, err
	}
	records, err := s.Store.Evidence(t.ID)
	for _, r := range records {
		// Only a crash leaves a check of a judged attempt running.
		if c := r.Check; c != nil && c.Outcome == task.OutcomeRunning && r.Attempt <= len(t.Attempts) && t.Attempts[r.Attempt-1].Verdict != nil {
			c.Outcome = task.OutcomeStopped
			c.Ended = c.Started
		}
	}
	return records, err
}

// Picture writes the PNG of a piece of evidence.
func (s *Service) Picture(_ context.Context, w io.Writer, ref task.Ref, number int) error {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return err
	}
	picture, err := s.Store.Picture(t.ID, number)
	if err == nil {
		_, err = w.Write(picture)
	}
	return err
}

// evidenceTools returns the tools that record evidence, which share an attempt's limits.
func (s *Service) evidenceTools() []bridge.Tool {
	r := &recorder{service: s}
	return append(newValidation(r).tools(), (&browsing{recorder: r}).tools()...)
}

// recorder stores one attempt's evidence.
type recorder struct {
	service *Service

	mu                sync.Mutex
	records, pictures int
}

// reserve takes the room for a record, before the work that it will tell of is done.
func (r *recorder) reserve(picture bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.records == task.MaxEvidence:
		return task.Refuse(task.CodeFull, "This attempt has recorded its %d pieces of evidence; say the rest in your answer.", task.MaxEvidence)
	case picture && r.pictures == task.MaxPictures:
		return task.Refuse(task.CodeFull, "This attempt has taken its %d pictures; read the page instead.", task.MaxPictures)
	case picture:
		r.pictures++
	}
	r.records++
	return nil
}

// put alone says who vouches for a record, so that no argument of a tool can.
func (r *recorder) put(caller bridge.Caller, record task.Evidence, picture []byte) (task.Evidence, error) {
	record.Attempt = caller.Attempt
	record.At = time.Now().UTC()
	record.By = task.WitnessDrover
	if record.Claim != nil {
		record.By = task.WitnessAgent
	}
	return r.service.Ledger.AddEvidence(caller.Task, record, picture)
}
