// Package taskpane shows one task: where it stands, its conversation, changes,
// evidence and raw output, and the steps that can be taken next.
package taskpane

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/widget"

	"drover/app/agentpicker"
	"drover/app/host"
	"drover/app/kit"
	"drover/app/session"
	"drover/app/taskpane/changes"
	"drover/app/taskpane/conversation"
	"drover/app/taskpane/notice"
	"drover/convoy/api"
	"drover/convoy/task"
)

// margin is the space at the pane's left and right edges.
const margin = 20

// Pane is the right-hand side of the window.
type Pane struct {
	widget.BaseWidget
	// OnShown is called when another task has come on screen.
	OnShown func()
	// OnSettings is asked to show the Settings page.
	OnSettings func()
	// OnNext is asked to show the next task that needs the user.
	OnNext func()
	// Host reads the paths that are typed in the pane.
	Host host.Host

	session *session.Session

	// wanted is the task last asked for, and task the one on screen.
	wanted  task.ID
	task    api.TaskDetail
	loading session.Latest
	// outdated says that the task changed while its history was being fetched.
	outdated bool
	visits   map[task.ID]*visit
	compact  bool

	notice       *notice.Notice
	content      *fyne.Container
	header       *header
	status       *banner
	outcome      *banner
	outlook      *banner
	remote       *banner
	opinion      *banner
	family       *family
	tabs         *kit.Tabs
	pages        []page
	conversation *conversation.Tab
	changes      *changes.Tab
	evidence     *evidenceTab
	raw          *rawTab
	run          *runTab
	messages     *messagesTab
	screen       *sessionTab
	commands     *commandFeed
	finder       *finder
	composer     *composer
	askCard      *askCard
	// askedIn is the task that the card was last drawn for.
	askedIn  task.ID
	askPlace *fyne.Container
	// otherPicker serves the dialogs that choose another agent.
	otherPicker *agentpicker.Picker
	editPicker  *agentpicker.Picker
}

// visit is what the pane remembers of a task while the window is open.
type visit struct {
	// tab is noTab until one has been shown.
	tab int
	// seen is the newest tree that the user has reviewed of each project, once attempt seenAfter had ended.
	seen      map[string]string
	seenAfter int
	// stat counts the changes as last loaded, until the task's state moves on.
	stat *task.Stat
	// doing names a step that is under way, such as "Merging…".
	doing string
	// cancel is set while that step can be cancelled.
	cancel func()
	// outcome is what the last step has to tell.
	outcome message
	// The numbers of the second opinion that was seen under way, and of the one that was dismissed.
	awaitedOpinion, dismissedOpinion int
}

// New returns a pane that shows no task.
func New(s *session.Session) *Pane {
	p := &Pane{OnShown: func() {}, session: s, visits: map[task.ID]*visit{}, status: newBanner(), outcome: newBanner()}
	p.ExtendBaseWidget(p)
	p.outlook, p.remote, p.opinion = newBanner(), newBanner(), newBanner()
	p.header, p.composer = newHeader(s, p.showMenu), newComposer(s, &p.Host, p.Send, p.queueMessage)
	p.composer.picker.OnChanged, p.composer.strip.OnChanged = p.render, p.render
	p.header.edit.OnTapped = func() { p.open(api.Open{In: api.InEditor}) }
	p.family = newFamily()
	p.askCard = newAskCard(s, p.showNextAsk)
	p.askPlace = kit.Pad(p.askCard, 8, margin, 12, margin)
	body := kit.Grow(p.buildTabs())
	top := kit.Column(8, p.header.Container, p.status, p.outlook, p.remote, p.opinion, p.family.Container, p.outcome)
	p.content = kit.Column(0,
		kit.Pad(top, 12, margin, 6, margin), kit.Pad(p.tabs, 0, margin, 0, margin), kit.NewLine(),
		p.finder.Container, body, p.askPlace, p.composer.Container)
	p.makeRoom(body)
	p.notice = notice.Over(s, p.content)
	p.Open("")

	s.OnTask(p.update)
	s.OnConnected(p.reconnected)
	s.OnAgents(p.render)
	s.OnProjects(p.render)
	s.OnStatus(func() {
		if p.task.State == task.Merged {
			p.render() // Its next step depends on the other tasks.
		}
	})
	s.OnSecond(func() {
		if o := p.task.Opinion; o != nil && o.State.Active() {
			p.opinion.show(p.opinionMessage())
		}
		if p.task.State.Active() {
			p.status.show(p.statusMessage())
		}
		if p.task.State == task.Waiting && len(p.task.Requests) > 0 {
			p.showAsking()
		}
	})
	return p
}

// CreateRenderer implements fyne.Widget.
func (p *Pane) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(p.notice.Container)
}

// Open shows a task, or none for an empty id.
func (p *Pane) Open(id task.ID) {
	if id != "" && id == p.wanted {
		return
	}
	if p.wanted = id; id == "" {
		p.loading.Cancel()
		p.task = api.TaskDetail{}
		p.activate(noTab)
		p.notice.Say("No task selected", "Choose a task from the list, or start a new one.")
		return
	}
	p.notice.Loading()
	p.load()
}

// showing reports whether the task on screen is the one that was asked for.
func (p *Pane) showing() bool { return p.wanted != "" && p.task.ID == p.wanted }

func (p *Pane) visit(id task.ID) *visit {
	if id = id.In(""); p.visits[id] == nil {
		p.visits[id] = &visit{tab: noTab}
	}
	return p.visits[id]
}

func (p *Pane) load() {
	id := p.wanted
	p.outdated = false
	session.Call(p.session, &p.loading, func(ctx context.Context, c *api.Client) (api.TaskDetail, error) {
		return c.Task(ctx, id)
	}, func(detail api.TaskDetail, err error) {
		switch {
		case err != nil && p.showing():
			p.notice.Clear()
			p.tell(id, problem("This task cannot be refreshed", err))
		case err != nil:
			p.notice.Fail("This task cannot be shown", err, p.load)
		case p.showing():
			p.setHistory(detail)
		default:
			p.enter(detail)
		}
		if err == nil && p.outdated {
			p.load()
		}
	})
}

// enter puts another task on screen.
func (p *Pane) enter(detail api.TaskDetail) {
	p.activate(noTab)
	p.wanted, p.task = detail.ID, detail
	p.finder.close()
	p.conversation.Open(detail)
	p.changes.Open(detail)
	p.commands.follow(detail.Task)
	p.evidence.open(detail)
	p.raw.open(detail)
	p.composer.open(detail.ID)
	v := p.visit(detail.ID)
	if v.stat = nil; v.tab == noTab {
		if v.tab = conversationTab; detail.State == task.Ready && detail.Stat.Files > 0 {
			v.tab = changesTab
		}
	}
	p.notice.Clear()
	p.SelectTab(v.tab)
	p.render()
	p.OnShown()
}

func (p *Pane) banners() []*banner {
	return []*banner{p.status, p.outlook, p.remote, p.opinion, p.outcome}
}

// Title returns the title of the task on screen.
func (p *Pane) Title() string { return p.task.Title }

func (p *Pane) setHistory(detail api.TaskDetail) {
	p.task.History, p.task.Workspaces, p.task.Opinions = detail.History, detail.Workspaces, detail.Opinions
	// An edit rewrites the prompt in the transcript.
	if detail.Prompt != p.task.Prompt && detail.Prompt != "" && p.task.Prompt != "" {
		p.conversation.Open(detail)
	}
	p.task.Prompt = detail.Prompt
	p.setChildren(detail.Children)
	p.conversation.SetHistory(detail.History)
	p.changes.SetHistory(detail.History)
	p.evidence.update(detail)
	p.raw.setAttempts(len(detail.History))
	if detail.Updated.After(p.task.Updated) {
		p.setTask(detail.Task)
	}
	p.notice.Clear()
	p.render()
}

// update takes news of any task.
func (p *Pane) update(now api.Task) {
	switch {
	case now.ID != p.wanted:
		// A subtask may change while the parent that lists it is being fetched.
		p.outdated = p.outdated || now.Parent == p.wanted && p.loading.Busy()
		p.updateChild(now)
	case !p.showing():
		p.outdated = true
	case !now.Updated.Before(p.task.Updated):
		stored := now.Updated.After(p.task.Updated) || now.Hold != p.task.Hold || now.Steerable != p.task.Steerable || now.Rechecking != p.task.Rechecking || !reflect.DeepEqual(now.Outlook, p.task.Outlook)
		p.setTask(now)
		if !stored {
			p.status.show(p.statusMessage())
			return
		}
		if p.outdated = true; !p.loading.Busy() {
			p.load()
		}
		p.render()
	}
}

func (p *Pane) setTask(now api.Task) {
	if now.State != p.task.State {
		v := p.visit(now.ID)
		if v.stat = nil; v.outcome.state != now.State {
			v.outcome = message{}
		}
	}
	edited := now.Stat != p.task.Stat || now.Edited && now.Checks != p.task.Checks
	if edited && p.tabs.Selected() != changesTab {
		// The worktree has been edited out of sight, so what was last seen of it is out of date.
		v := p.visit(now.ID)
		v.stat, v.seen = nil, nil
	}
	p.task.Task = now
	p.commands.follow(now)
	p.conversation.Grew()
	p.raw.Grew()
	p.changes.Update(now)
}

func (p *Pane) reconnected() {
	if p.wanted == "" {
		return
	}
	p.load()
	if !p.showing() {
		return
	}
	if p.task.State.Active() {
		// A new engine writes an unfinished attempt's transcript afresh, so our place in it means nothing.
		p.conversation.Open(p.task)
	}
	p.conversation.Grew()
	p.raw.Grew()
	p.changes.Reconnect()
}

// seen returns the tree that the user saw of one project's finished work, or "".
func (p *Pane) seen(part string) string {
	if v := p.visit(p.task.ID); v.seenAfter == p.task.Attempts {
		return v.seen[part]
	}
	return ""
}

// reviewed is seen for the whole task, in the form that a merge takes.
func (p *Pane) reviewed() string {
	var trees []string
	for _, part := range p.task.Linked {
		trees = append(trees, p.seen(part.Name))
	}
	return cmp.Or(strings.Join(trees, ","), p.seen(""))
}

// stat counts the task's changes, as well as they are known.
func (p *Pane) stat() task.Stat {
	if stat := p.visit(p.task.ID).stat; stat != nil {
		return *stat
	}
	return p.task.Stat
}

// render brings everything around the tabs up to date.
func (p *Pane) render() {
	if !p.showing() {
		return
	}
	v := p.visit(p.task.ID)
	p.header.edit.Hidden = !p.hasWorktree() || p.compact
	p.header.unconfined.Hidden = p.task.Mode != task.ModeFullUnconfined
	p.header.show(p.task.Title, p.facts(), p.nextStep(), v.doing)
	p.status.show(p.statusMessage())
	p.opinion.show(p.opinionMessage())
	p.outcome.show(v.outcome)
	p.showLanding()
	p.showFamily()
	p.showCommands()
	p.nameTabs()
	p.showSession()
	p.rescueAnswers()
	p.composer.show(p.task, v.doing)
	p.showFollowUps()
	p.showAsking()
	p.showMessages()
	p.evidence.records.follow(p.task.Task, p.task.Recorded)
	p.relayout()
}

// relayout places the parts again without refreshing each one, as a
// container's Refresh would.
func (p *Pane) relayout() { p.content.Layout.Layout(p.content.Objects, p.content.Size()) }

// SetCompact suits a narrow window: the file list becomes a drop-down, and the branch is left to the menu.
func (p *Pane) SetCompact(compact bool) {
	p.compact = compact
	p.changes.SetCompact(compact)
	p.render()
}
