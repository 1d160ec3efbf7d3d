package app

import (
	"sync"

	"fyne.io/fyne/v2"

	"drover/app/addproject"
	"drover/app/agentspage"
	"drover/app/connectionspage"
	"drover/app/convoypage"
	"drover/app/digestpage"
	"drover/app/host"
	"drover/app/kit"
	"drover/app/newbatch"
	"drover/app/projectpage"
	"drover/app/schedulepage"
	"drover/app/session"
	"drover/app/settings"
	"drover/app/usagepage"
)

// laterPages are each built at their first use, so that a launch pays only for what it shows.
type laterPages struct {
	adder       func() *addproject.Form
	batch       func() *newbatch.Form
	adderPage   func() fyne.CanvasObject
	digest      func() *digestpage.Page
	agents      func() *agentspage.Page
	usage       func() *usagepage.Page
	convoys     func() *convoypage.Page
	schedules   func() *schedulepage.Page
	connections func() *connectionspage.Page
	project     func() *projectpage.Page
	settings    func() *settings.Page
}

func later[T any](s *session.Session, build func() T) func() T {
	return sync.OnceValue(func() (built T) {
		s.CatchUp(func() { built = build() })
		return built
	})
}

func (w *Window) planPages(h host.Host) {
	s := w.session
	w.laterPages = laterPages{
		adder: later(s, func() *addproject.Form { return addproject.New(s, h, w.projectAdded) }),
		adderPage: sync.OnceValue(func() fyne.CanvasObject {
			header := kit.Header("Add a project", "A project is a Git repository; a folder of them offers them all. Agents work in separate worktrees, so your own checkout stays as it is until you merge.")
			return kit.Page(720, kit.Pad(kit.Column(16, header, w.adder()), 16, 0, 0, 0))
		}),
		batch:       later(s, func() *newbatch.Form { return w.newBatchForm(h) }),
		digest:      later(s, func() *digestpage.Page { return digestpage.New(s, w.digestFeed, func() { w.open(newBatchPage) }) }),
		agents:      later(s, func() *agentspage.Page { return agentspage.New(s, h) }),
		usage:       later(s, func() *usagepage.Page { return usagepage.New(s, h, w.newTask) }),
		convoys:     later(s, func() *convoypage.Page { return convoypage.New(s, h) }),
		schedules:   later(s, func() *schedulepage.Page { return schedulepage.New(s, func() { w.open(addProjectPage) }) }),
		connections: later(s, func() *connectionspage.Page { return connectionspage.New(s) }),
		project:     later(s, func() *projectpage.Page { return projectpage.New(s, h) }),
		settings:    later(s, func() *settings.Page { return settings.New(s, h) }),
	}
}

func (w *Window) content(p page) fyne.CanvasObject {
	switch p {
	case newTaskPage:
		return w.welcome
	case newBatchPage:
		return w.batch()
	case addProjectPage:
		return w.adderPage()
	case digestPage:
		return w.digest()
	case agentsPage:
		return w.agents()
	case usagePage:
		return w.usage()
	case convoysPage:
		return w.convoys()
	case schedulesPage:
		return w.schedules()
	case mcpPage:
		return w.connections()
	case projectPage:
		return w.project()
	case settingsPage:
		return w.settings()
	default:
		return w.pane
	}
}

// setInView tells the current page that it has come into view, or is leaving it.
func (w *Window) setInView(inView bool) {
	if watcher, ok := w.content(w.page).(interface{ SetInView(bool) }); ok {
		watcher.SetInView(inView)
	}
}
