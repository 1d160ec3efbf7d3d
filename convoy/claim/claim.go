// Package claim lets one caller at a time do a slow job, such as a change that
// reads and writes the store or the keychain.
//
// A mutex in the engine guards only memory, because whoever waits for one cannot give up.
// A caller that waits for a claim gives up when its context ends.
package claim

import (
	"context"
	"sync"
)

// Each holds one claim for each key, for as long as it is held. Its zero value is ready to use.
type Each[Key comparable] struct {
	mu   sync.Mutex
	held map[Key]chan struct{}
}

// Take waits until nobody holds the claim on key.
func (e *Each[Key]) Take(ctx context.Context, key Key) (release func(), err error) {
	for {
		released, got := e.try(key)
		if got {
			return func() { e.release(key) }, nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// try takes a free claim. For one that is held, it returns what is closed on its release.
func (e *Each[Key]) try(key Key) (released <-chan struct{}, got bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if held, taken := e.held[key]; taken {
		return held, false
	}
	if e.held == nil {
		e.held = map[Key]chan struct{}{}
	}
	e.held[key] = make(chan struct{})
	return nil, true
}

func (e *Each[Key]) release(key Key) {
	e.mu.Lock()
	defer e.mu.Unlock()
	close(e.held[key])
	delete(e.held, key)
}

// One is a single claim. Its zero value is ready to use.
type One struct{ each Each[struct{}] }

// Take waits until nobody holds the claim.
func (o *One) Take(ctx context.Context) (release func(), err error) {
	return o.each.Take(ctx, struct{}{})
}
