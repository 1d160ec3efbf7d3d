package tasklist

import (
	"context"
	"errors"

	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

const donePage = 50

// load reads every open task anew, then the first page of done ones.
func (l *List) load() {
	l.heard = map[task.ID]bool{}
	session.Call(l.session, &l.loading, session.OpenTasks, func(open []api.Task, err error) {
		if err != nil {
			l.failed(err)
			return
		}
		l.replace(open)
		l.requery()
	})
}

// Loading reports whether the open tasks are being fetched.
func (l *List) Loading() bool { return l.loading.Busy() }

// requery follows a change of the filter, the search or the fold.
func (l *List) requery() {
	l.paging.Cancel()
	l.next = ""
	l.findOpen()
	if l.doneShown() {
		l.loadDone()
	}
	l.rebuild()
}

func (l *List) loadDone() {
	q := l.query()
	q.Group = task.GroupDone
	q.Limit = donePage
	q.After = l.next
	session.Call(l.session, &l.paging, func(ctx context.Context, c *api.Client) (api.TaskPage, error) {
		return c.Tasks(ctx, q)
	}, func(page api.TaskPage, err error) {
		if err != nil {
			l.failed(err)
			return
		}
		for _, t := range page.Tasks {
			l.put(t)
		}
		if q.After == "" {
			clear(l.foundDone)
		}
		if q.Search != "" {
			l.foundDone = withIDs(l.foundDone, page.Tasks)
		}
		l.next = page.Next
		l.rebuild()
	})
}

// failed keeps quiet about a lost engine: the window says so, and the list loads again when it is back.
func (l *List) failed(err error) {
	if client, _ := l.session.Client(); client != nil && !errors.Is(err, api.ErrDisconnected) {
		l.session.Report(err)
	}
	l.rebuild()
}

func (l *List) hear(t api.Task) {
	l.heard[t.ID] = true
	known := l.tasks[t.ID]
	if known != nil && known.State == t.State && !t.Updated.Before(known.Updated) {
		// Only its words changed, so the rows keep their order.
		*known = t
		l.rows.Reload()
		return
	}
	l.put(t)
	l.searchAgain(t)
	l.rebuild()
}
