// Package app is Drover's window. It arranges the screens, which are its
// sub-packages, and holds the menu bar and the keys.
package app

import (
	"cmp"
	"sync"

	"fyne.io/fyne/v2"

	"drover/app/addproject"
	"drover/app/digestpage"
	"drover/app/host"
	"drover/app/kit"
	"drover/app/newtask"
	"drover/app/session"
	"drover/app/sidebar"
	"drover/app/tasklist"
	"drover/app/taskpane"
	"drover/app/theme"
	"drover/app/welcome"
	"drover/assets"
	"drover/convoy/task"
)

const (
	// foldWidth is the window width below which the sidebar folds to icons.
	foldWidth    = 1100
	foldedWidth  = 56
	sidebarWidth = 176
	listWidth    = 296
)

var (
	usualSize    = fyne.NewSize(1280, 840)
	smallestSize = fyne.NewSize(880, 560)
)

// Window is the one window.
type Window struct {
	fyne.Window
	session *session.Session

	sidebar *sidebar.Sidebar
	list    *tasklist.List
	pane    *taskpane.Pane
	form    *newtask.Form
	welcome *welcome.Page
	toast   *toast
	laterPages
	digestFeed *digestpage.Feed

	page page
	// stage holds the page in view. The others are out of the tree, so that they
	// cost nothing to lay out or draw.
	stage        *fyne.Container
	outer, inner *kit.Split
	folded       bool
	presence     presence
}

// NewWindow builds the window on a session that has not started yet.
func NewWindow(a fyne.App, s *session.Session, h host.Host) *Window {
	// Setting a theme makes Fyne forget its fonts.
	if a.Settings().Theme() != s.State().Theme {
		a.Settings().SetTheme(s.State().Theme)
	}
	return fill(blankWindow(a, s.State()), s, h)
}

// Launch is [NewWindow] that also shows the window. Starting GL and reading
// the fonts take about as long as each other, so they go side by side.
func Launch(a fyne.App, s *session.Session, h host.Host) *Window {
	a.Settings().SetTheme(s.State().Theme)
	var fonts sync.WaitGroup
	fonts.Go(theme.LoadFonts)
	blank := blankWindow(a, s.State())
	blank.Show()
	fonts.Wait()
	return fill(blank, s, h)
}

// Listed reports whether the task list has had its first answer.
func (w *Window) Listed() bool {
	client, _ := w.session.Client()
	return client != nil && !w.list.Loading()
}

// blankWindow has the size of the last launch, and no text.
func blankWindow(a fyne.App, state session.State) fyne.Window {
	a.SetIcon(fyne.NewStaticResource("drover.png", assets.WindowIcon))
	// The first title becomes WM_CLASS, which must be the desktop entry's StartupWMClass.
	blank := a.NewWindow("Drover")
	blank.SetPadded(false)
	blank.Resize(lastSize(state))
	return blank
}

func lastSize(state session.State) fyne.Size {
	return fyne.NewSize(cmp.Or(state.Width, usualSize.Width), cmp.Or(state.Height, usualSize.Height)).Max(smallestSize)
}

func fill(blank fyne.Window, s *session.Session, h host.Host) *Window {
	w := &Window{Window: blank, session: s, toast: newToast(s), stage: kit.Stack()}
	s.ShowTask = w.showTask
	s.OnForgotten(w.leaveTask)
	s.ShowAgents = func() {
		w.closePopup()
		w.open(agentsPage)
	}
	s.ShowDigest = func() { w.open(digestPage) }
	s.Toast = w.toast.show
	s.AddAccount = func(id task.AgentID) {
		s.ShowAgents()
		w.agents().AddAccount(id)
	}

	w.sidebar = sidebar.New(s, sidebar.Actions{
		NewTask: w.newTask, Open: w.openEntry, ShowProject: w.showProject, RemoveProject: w.removeProject,
	})
	w.list = tasklist.New(s, w.newTask)
	w.pane = taskpane.New(s)
	w.pane.Host = h
	w.pane.OnSettings = func() { w.open(settingsPage) }
	w.list.OnMergeSeveral = w.mergeSeveral
	w.form = newtask.New(s, h, func() { w.open(addProjectPage) })
	w.form.OnBatch = w.beginBatch
	w.welcome = welcome.New(s, addproject.New(s, h, w.projectAdded), w.form)
	s.ShowConvoy = func(id task.ConvoyID) {
		w.open(convoysPage)
		w.convoys().Open(id)
	}
	s.ShowConnections = func() { w.open(mcpPage) }
	s.ShowProjectSettings = w.showProjectSettings
	w.digestFeed = digestpage.NewFeed(s)
	w.planPages(h)
	w.bindKeys()
	w.arrange(h)
	w.SetCloseIntercept(w.requestClose)
	w.SetOnDropped(w.dropped)
	w.follow()
	w.restore()
	w.followDigest()
	return w
}

func (w *Window) arrange(h host.Host) {
	w.inner = w.split("list", w.list, w.stage, listWidth, 220, 520)
	main := kit.Stack(kit.Column(0, newConnectionBar(w.session, h, func() { w.outer.Refresh() }), kit.Grow(w.inner)), w.toast.layer)
	w.outer = w.split("sidebar", w.sidebar, main, sidebarWidth, 148, 320)
	content := kit.WithTips(kit.Column(0, kit.NewLine(), kit.Grow(w.outer, kit.Strut(smallestSize))))
	content.OnResize = w.resized
	w.SetContent(content)
}

func (w *Window) split(name string, left, right fyne.CanvasObject, usual, least, most float32) *kit.Split {
	split := kit.NewSplit(left, right, cmp.Or(w.session.State().Splits[name], theme.Scale(usual)), least, most)
	split.OnDragged = func(width float32) {
		w.session.Remember(func(state *session.State) { state.Splits[name] = width })
	}
	return split
}

func (w *Window) resized(content fyne.Size) {
	if size, state := w.Canvas().Size(), w.session.State(); w.page != "" && (size.Width != state.Width || size.Height != state.Height) {
		w.session.Remember(func(state *session.State) {
			state.Width = size.Width
			state.Height = size.Height
		})
	}
	folded := content.Width < theme.Scale(foldWidth)
	if folded == w.folded {
		return
	}
	w.folded = folded
	w.outer.Least = 148
	w.outer.Most = 320
	if folded {
		w.outer.Least = theme.Scale(foldedWidth)
		w.outer.Most = theme.Scale(foldedWidth)
	}
	w.sidebar.SetFolded(folded)
	w.pane.SetCompact(folded)
	w.outer.Refresh()
}

// restore returns to the size, page and task of the last launch.
func (w *Window) restore() {
	state := w.session.State()
	w.Resize(lastSize(state))
	if state.Task != "" {
		w.pane.Open(state.Task)
	}
	if _, known := places[page(state.Page)]; known {
		w.open(page(state.Page))
	} else {
		w.open(taskPage)
	}
}
