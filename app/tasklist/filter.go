package tasklist

import (
	"context"
	"slices"
	"strings"

	"drover/app/kit"
	"drover/app/session"
	"drover/convoy/api"
	"drover/convoy/task"
)

// filters are the chips under the search field.
type filters struct {
	state, agent *kit.Picker
	finding      session.Latest
}

func (l *List) makeFilters() {
	changed := func(string) {
		l.requery()
		l.rows.Reveal(0)
		l.Refresh()
	}
	state := kit.NewPicker("Any state", changed)
	agent := kit.NewPicker("Any agent", changed)
	state.Width = 220
	agent.Width = 220
	state.Options = []kit.Option{{Label: state.Placeholder}}
	for _, s := range task.States() {
		state.Options = append(state.Options, kit.Option{Value: string(s), Label: s.Label(), Mark: kit.StateMark(s)})
	}
	l.session.OnAgents(func() {
		options := []kit.Option{{Label: agent.Placeholder}}
		for _, a := range l.session.Agents() {
			options = append(options, kit.Option{Value: string(a.ID), Label: l.session.AgentName(a.ID)})
		}
		agent.SetOptions(options)
	})
	l.filters.state = state
	l.filters.agent = agent
}

func (l *List) query() api.TaskQuery {
	q := api.TaskQuery{Project: l.session.State().Filter, Search: strings.TrimSpace(l.search.Text), Agent: task.AgentID(l.filters.agent.Value())}
	if state := l.filters.state.Value(); state != "" {
		q.States = []task.State{task.State(state)}
	}
	return q
}

// narrowed reports whether the list shows the outcome of a search, which covers done tasks too.
func (l *List) narrowed() bool {
	q := l.query()
	return q.Search != "" || q.Agent != "" || q.States != nil
}

func (l *List) clearSearch() {
	l.filters.state.SetValue("")
	l.search.SetText("")
	l.filters.agent.Pick("")
}

// findOpen asks which open tasks have the words: only the engine knows their prompts.
func (l *List) findOpen() {
	q := l.query()
	l.filters.finding.Cancel()
	if q.Search == "" {
		l.foundOpen = nil
		l.foundDone = nil
		return
	}
	if q.States == nil {
		q.States = slices.DeleteFunc(task.States(), task.State.Closed)
	} else if q.States[0].Closed() {
		return
	}
	session.Call(l.session, &l.filters.finding, func(ctx context.Context, c *api.Client) (api.TaskPage, error) {
		return c.Tasks(ctx, q)
	}, func(page api.TaskPage, err error) {
		if err != nil {
			l.failed(err)
			return
		}
		l.foundOpen = withIDs(nil, page.Tasks)
		l.rebuild()
	})
}

// searchAgain follows a task that is new or has moved, and so may have new words.
func (l *List) searchAgain(t api.Task) {
	if l.query().Search == "" {
		return
	}
	if l.foundOpen[t.ID] && t.State.Closed() {
		l.foundDone = withIDs(l.foundDone, []api.Task{t})
	}
	l.findOpen()
}

func withIDs(ids map[task.ID]bool, tasks []api.Task) map[task.ID]bool {
	if ids == nil {
		ids = map[task.ID]bool{}
	}
	for _, t := range tasks {
		ids[t.ID] = true
	}
	return ids
}

// matches agrees with the engine's own reading of a query.
func (m *model) matches(t *api.Task, q api.TaskQuery) bool {
	// Until the engine's first answer the open tasks stay, so that the list does not blink.
	found := q.Search == "" || m.foundOpen[t.ID] || m.foundDone[t.ID] || m.foundOpen == nil && !t.State.Closed()
	return found && (q.Project == "" || t.WorksOn(q.Project)) && (q.Agent == "" || t.Agent == q.Agent) &&
		(q.States == nil || slices.Contains(q.States, t.State))
}
