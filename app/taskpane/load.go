package taskpane

import (
	"context"
	"reflect"
	"slices"

	"drover/app/session"
	"drover/app/taskpane/banner"
	"drover/app/taskpane/tab"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Open shows a task, or none for an empty id.
func (p *Pane) Open(id task.ID) {
	if id != "" && id == p.task.Wanted {
		return
	}
	p.task.Wanted = id
	p.earlyNews = api.Task{}
	if id == "" {
		p.loading.Cancel()
		p.task.TaskDetail = api.TaskDetail{}
		p.activate(tab.None)
		p.notice.Say("No task selected", "Choose a task from the list, or start a new one.")
		return
	}
	p.notice.Loading()
	p.load()
}

// load fetches the wanted task with its history.
func (p *Pane) load() {
	id := p.task.Wanted
	p.outdated = false
	session.Call(p.session, &p.loading, func(ctx context.Context, c *api.Client) (api.TaskDetail, error) {
		return c.Task(ctx, id)
	}, func(detail api.TaskDetail, err error) {
		switch {
		case err != nil && p.task.Showing():
			p.notice.Clear()
			p.task.TellProblem(id, "This task cannot be refreshed", err)
		case err != nil:
			p.notice.Fail("This task cannot be shown", err, p.load)
		case p.task.Showing():
			p.setHistory(detail)
		default:
			p.enter(detail)
			if p.earlyNews.ID == detail.ID {
				p.update(p.earlyNews)
			}
		}
		if err == nil && p.outdated {
			p.load()
		}
	})
}

// enter puts another task on screen.
func (p *Pane) enter(detail api.TaskDetail) {
	p.activate(tab.None)
	p.task.Wanted = detail.ID
	p.task.TaskDetail = detail
	v := p.task.Visit()
	v.Stat = nil
	if v.Tab == tab.None {
		v.Tab = firstTab(detail.Task)
	}
	p.finder.close()
	p.commands.Open()
	for _, t := range p.tabs {
		t.Open(detail)
	}
	p.composer.Open()
	p.notice.Clear()
	p.SelectTab(v.Tab)
	p.render()
	p.OnShown()
}

// firstTab returns the tab that a task opens on when the user has chosen none.
func firstTab(t api.Task) tab.ID {
	if t.State == task.Ready && t.Stat.Files > 0 {
		return tab.Changes
	}
	return tab.Conversation
}

// setHistory takes a new copy of the task on screen. News that came since it was fetched is kept.
func (p *Pane) setHistory(detail api.TaskDetail) {
	t := p.task
	t.History = detail.History
	t.Workspaces = detail.Workspaces
	t.Opinions = detail.Opinions
	// An edit rewrites the prompt in the transcript.
	if detail.Prompt != t.Prompt && detail.Prompt != "" && t.Prompt != "" {
		p.conversation.Open(detail)
	}
	t.Prompt = detail.Prompt
	p.setChildren(detail.Children)
	for _, each := range p.tabs {
		each.SetHistory(detail.History)
	}
	if detail.Updated.After(t.Updated) {
		p.setTask(detail.Task)
	}
	p.notice.Clear()
	p.render()
}

// update takes news of any task.
func (p *Pane) update(now api.Task) {
	switch t := p.task; {
	case now.ID != t.Wanted:
		// A subtask may change while the parent that lists it is being fetched.
		if now.Parent == t.Wanted && p.loading.Busy() {
			p.outdated = true
		}
		p.updateChild(now)
	case !t.Showing():
		p.earlyNews = now
	case now.Updated.Before(t.Updated):
		// This news is older than what is on screen.
	case onlyProgress(t.Task, now):
		p.setTask(now)
		p.status.Set(p.statusMessage())
	default:
		p.setTask(now)
		p.outdated = true
		if !p.loading.Busy() {
			p.load()
		}
		p.render()
	}
}

// onlyProgress reports whether news changes no more than the status line, as a burst of an agent's output does.
func onlyProgress(was, now api.Task) bool {
	return now.Updated.Equal(was.Updated) && now.Hold == was.Hold && now.Steerable == was.Steerable && now.Rechecking == was.Rechecking &&
		slices.Equal(now.Allowed, was.Allowed) && reflect.DeepEqual(now.Outlook, was.Outlook)
}

func (p *Pane) setTask(now api.Task) {
	was := p.task.Task
	if now.State != was.State {
		v := p.task.Visit()
		v.Stat = nil
		if v.Outcome.State != now.State {
			v.Outcome = banner.Message{}
		}
	}
	edited := now.Stat != was.Stat || now.Edited && now.Checks != was.Checks
	if edited && p.task.Tab() != tab.Changes {
		p.task.ForgetSeen()
	}
	p.task.Task = now
	if now.Updated.Equal(was.Updated) {
		p.commands.Grew()
	} else {
		p.commands.Reload()
	}
	for _, t := range p.tabs {
		t.Update(now)
	}
}

func (p *Pane) reconnected() {
	if p.task.Wanted == "" {
		return
	}
	p.load()
	if p.task.Showing() {
		for _, t := range p.tabs {
			t.Reconnect()
		}
	}
}
