package connection

import (
	"context"
	"sync"

	"drover/convoy/task"
)

// Unlock returns a connection with its secrets.
type Unlock func(context.Context, task.Connection) (Definition, error)

// Pool holds the servers of one attempt. Each starts when it is first needed.
// It is safe for concurrent use.
type Pool struct {
	place  Place
	unlock Unlock
	life   context.Context
	end    context.CancelFunc

	mu      sync.Mutex
	links   map[string]*link
	running sync.WaitGroup
}

// NewPool returns a pool that has started nothing. The caller must close it.
func NewPool(place Place, unlock Unlock) *Pool {
	life, end := context.WithCancel(context.Background())
	return &Pool{place: place, unlock: unlock, life: life, end: end, links: map[string]*link{}}
}

func (p *Pool) sound(id string) *link {
	if l := p.links[id]; l != nil && l.life.Err() == nil {
		return l
	}
	return nil
}

func (p *Pool) link(ctx context.Context, c task.Connection) (*link, error) {
	p.mu.Lock()
	l := p.sound(c.ID)
	p.mu.Unlock()
	if l != nil {
		return l, nil
	}
	d, err := p.unlock(ctx, c)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	l = p.sound(c.ID)
	if l == nil && p.life.Err() == nil {
		l = open(p.life, d, p.place)
		p.links[c.ID] = l
		p.running.Go(func() { <-l.gone })
	}
	return l, p.life.Err()
}

// Drop ends the server of a connection that was removed or replaced.
func (p *Pool) Drop(c task.Connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if l := p.links[c.ID]; l != nil {
		l.fail(l.fault(task.CodeConnectionLost, "was changed or removed by the user; search again"))
	}
}

// Close returns once every process of every server has ended.
func (p *Pool) Close() {
	p.mu.Lock()
	p.end()
	p.mu.Unlock()
	p.running.Wait()
}
