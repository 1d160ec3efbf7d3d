package agents

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

type noJournal struct{}

func (noJournal) Append(...task.Record) error { return nil }

// askingTurn returns a running turn with no process, and the requests that it shows.
func askingTurn() (*supervisor, <-chan task.Event) {
	asks := make(chan task.Event, mostHosts+1)
	show := func(events []task.Event) {
		for _, event := range events {
			if event.Kind == task.EventAsk {
				asks <- event
			}
		}
	}
	s := &supervisor{job: Job{Journal: noJournal{}, Show: show}, judge: newJudge(asker{}, Turn{}), limit: newTimeLimit(time.Hour), hosts: newHostRequests()}
	s.judge.start()
	s.hosts.begin(Live{s})
	return s, asks
}

func TestAllConnectionsToAHostShareOneAnswerForTheTurn(t *testing.T) {
	for _, allow := range []bool{true, false} {
		s, asks := askingTurn()
		var connections sync.WaitGroup
		for range 20 {
			connections.Go(func() { assert.Equal(t, allow, s.hosts.ask(t.Context(), "a.test")) })
		}
		ask := <-asks
		assert.Equal(t, "a.test", ask.Request.Host())
		s.mu.Lock()
		assert.NotNil(t, s.resume, "the time limit stands still")
		s.mu.Unlock()

		require.True(t, Live{s}.Decide(task.Decision{Key: ask.Key, Allow: allow, By: task.ByUser}))
		connections.Wait()
		assert.Equal(t, allow, s.hosts.ask(t.Context(), "a.test"))
		assert.Empty(t, asks)
		assert.Nil(t, s.resume)
	}
}

func TestARequestOutlivesTheConnectionThatMadeIt(t *testing.T) {
	s, asks := askingTurn()
	connection, hangUp := context.WithCancel(t.Context())
	allowed := make(chan bool)
	go func() { allowed <- s.hosts.ask(connection, "a.test") }()
	ask := <-asks
	hangUp()
	assert.False(t, <-allowed)

	require.True(t, Live{s}.Decide(task.Decision{Key: ask.Key, Allow: true, By: task.ByUser}))
	assert.True(t, s.hosts.ask(t.Context(), "a.test"))
}

func TestNoHostIsAskedAboutPastTheLimitOrAfterTheTurn(t *testing.T) {
	s, asks := askingTurn()
	for i := range mostHosts {
		s.hosts.requestFor(fmt.Sprintf("h%d.test", i))
	}
	assert.False(t, s.hosts.ask(t.Context(), "a.test"))
	assert.Empty(t, asks)

	s, asks = askingTurn()
	s.ended = true
	assert.False(t, s.hosts.ask(t.Context(), "a.test"))
	assert.Empty(t, asks)
}
