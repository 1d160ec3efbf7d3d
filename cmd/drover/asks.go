package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// actionable returns the permission requests that can be decided now.
func actionable(t api.Task) []task.Petition {
	return slices.DeleteFunc(slices.Clone(t.Requests), func(p task.Petition) bool { return !p.Open() && !t.State.Settled() })
}

// printAsks says what a task's agent has asked, and how to respond.
func printAsks(w io.Writer, t api.Task) {
	for _, q := range t.Questions {
		say(w, "%s", describeQuestion(t, q))
	}
	for _, p := range actionable(t) {
		say(w, "%s", describePetition(t, p))
	}
}

func describeQuestion(t api.Task, q task.Question) string {
	text := fmt.Sprintf("Question %d of task %s:%s", q.Number, t.ID, quotedBelow(q.Text))
	for i, choice := range q.Choices {
		if q.Numbered() {
			text += fmt.Sprintf("\n  %d. %s", i+1, choice)
		} else {
			text += "\n  - " + choice
		}
	}
	return text + fmt.Sprintf("\nAnswer with: drover answer %s --question %d TEXT", t.ID, q.Number)
}

func describePetition(t api.Task, p task.Petition) string {
	text := fmt.Sprintf("Request %d of task %s, to %s (%s):%s\n", p.Number, t.ID, p.Wish(), task.OneLine(p.Permission, 80), quotedBelow(p.Exact()))
	if !p.Open() {
		return text + fmt.Sprintf("Nobody answered. Allow only this, and continue, with: drover allow %s %d", t.ID, p.Number)
	}
	return text + fmt.Sprintf("It is denied in %s, unless: drover allow %[2]s %[3]d [--for-task], or drover deny %[2]s %[3]d",
		max(time.Until(p.Deadline), 0).Round(time.Second), t.ID, p.Number)
}

// announceAsks prints on stderr what some tasks and their subtasks ask, each thing
// once, until stop is called. On a terminal, a person is taken to be there to answer.
func (c *cli) announceAsks(ctx context.Context, client *api.Client, ids ...task.ID) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	a := &announcer{client: client, out: c.stderr, said: map[task.ID]int{}}
	_, a.attended = terminalIn(c.stderr)
	a.follow(ctx, ids)
	return func() {
		cancel()
		a.streams.Wait()
	}
}

type announcer struct {
	client   *api.Client
	attended bool
	streams  sync.WaitGroup

	mu  sync.Mutex
	out io.Writer
	// said holds, for every task that is followed, the number of the last thing printed.
	said map[task.ID]int
}

// follow opens a stream for those of the tasks that have none yet.
func (a *announcer) follow(ctx context.Context, ids []task.ID) {
	a.mu.Lock()
	defer a.mu.Unlock()
	var fresh []task.ID
	for _, id := range ids {
		if _, followed := a.said[id]; !followed {
			a.said[id], fresh = 0, append(fresh, id)
		}
	}
	if fresh != nil {
		a.streams.Go(func() { a.listen(ctx, fresh) })
	}
}

// listen drops its errors: the wait that it goes with reports a lost engine.
func (a *announcer) listen(ctx context.Context, ids []task.ID) {
	updates, err := a.client.Follow(ctx, a.attended, ids...)
	if err != nil {
		return
	}
	defer updates.Close()
	for update, err := updates.Next(); err == nil; update, err = updates.Next() {
		if t := update.Task; t != nil {
			a.announce(*t)
			var subtasks []task.ID
			for _, s := range t.Subtasks {
				subtasks = append(subtasks, s.ID)
			}
			a.follow(ctx, subtasks)
		}
	}
}

func (a *announcer) announce(t api.Task) {
	if t.State != task.Waiting {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	said := a.said[t.ID]
	t.Questions = slices.DeleteFunc(t.Questions, func(q task.Question) bool { return q.Number <= said })
	t.Requests = slices.DeleteFunc(t.Requests, func(p task.Petition) bool { return p.Number <= said })
	a.said[t.ID] = max(said, t.NewestAsk())
	printAsks(a.out, t)
}
