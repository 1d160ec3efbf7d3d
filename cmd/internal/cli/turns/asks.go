package turns

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"drover/cmd/internal/cli"
	"drover/cmd/internal/cli/describe"
	"drover/convoy/api"
	"drover/convoy/task"
)

// AnnounceAsks prints on stderr what some tasks and their subtasks ask, each thing
// once, until stop is called. On a terminal, a person is taken to be there to answer.
func AnnounceAsks(ctx context.Context, c *cli.Invocation, client *api.Client, ids ...task.ID) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	a := &announcer{client: client, out: c.Stderr, said: map[task.ID]int{}}
	_, a.attended = cli.TerminalIn(c.Stderr)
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
			a.said[id] = 0
			fresh = append(fresh, id)
		}
	}
	if fresh != nil {
		a.streams.Go(func() { a.listen(ctx, fresh) })
	}
}

// listen goes on with each new engine, since a turn outlives its own. It starts
// none and drops its errors: the wait that it goes with sees to both.
func (a *announcer) listen(ctx context.Context, ids []task.ID) {
	a.listenTo(ctx, a.client, ids)
	home, err := api.DefaultHome()
	if err != nil {
		return
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(reconnectPause):
		}
		if client, err := api.Attach(ctx, home); err == nil {
			a.listenTo(ctx, client, ids)
			client.Close()
		}
	}
}

const reconnectPause = 200 * time.Millisecond

func (a *announcer) listenTo(ctx context.Context, client *api.Client, ids []task.ID) {
	updates, err := client.Follow(ctx, a.attended, ids...)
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
	describe.PrintAsks(a.out, t)
}
