package main

import (
	"sync"
	"time"

	"fyne.io/fyne/v2"
)

// earlyCalls stands in for fyne.Do until the app runs, so that the engine's first
// answers are in the first frame and no empty lists flash by before them.
type earlyCalls struct {
	arrived chan struct{}

	mu      sync.Mutex
	waiting []func()
	over    bool
}

func newEarlyCalls() *earlyCalls { return &earlyCalls{arrived: make(chan struct{}, 1)} }

func (e *earlyCalls) do(f func()) {
	e.mu.Lock()
	over := e.over
	if !over {
		e.waiting = append(e.waiting, f)
	}
	e.mu.Unlock()
	if over {
		fyne.Do(f)
		return
	}
	select {
	case e.arrived <- struct{}{}:
	default:
	}
}

// runUntil makes the calls on this thread until there is enough to show, or time is up.
// It leaves all later ones to Fyne.
func (e *earlyCalls) runUntil(enough func() bool, timeUp <-chan time.Time) {
	for last := false; !last; {
		select {
		case <-e.arrived:
		case <-timeUp:
			last = true
		}
		e.run(false)
		last = last || enough()
	}
	e.run(true)
}

func (e *earlyCalls) run(last bool) {
	e.mu.Lock()
	calls := e.waiting
	e.waiting = nil
	e.over = last
	e.mu.Unlock()
	for _, f := range calls {
		f()
	}
}
