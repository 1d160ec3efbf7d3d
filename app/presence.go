package app

import (
	"fmt"

	"fyne.io/fyne/v2"

	"drover/app/host"
	"drover/app/notify"
	"drover/app/session"
	"drover/convoy/task"
)

// Desktop is the part of the desktop that lies outside the window.
type Desktop struct {
	// Notify shows a notification. It is called off the UI thread.
	Notify func(host.Notice)
	// ShowTray is given the tray's menu, and the number for its icon, whenever they change.
	ShowTray func(menu *fyne.Menu, badge int)
}

// presence is where the window stands on the desktop.
type presence struct {
	hasTray, hidden, focused bool
}

// Join puts the window's counts in the tray, and sends its notifications.
func (w *Window) Join(d Desktop) {
	s := w.session
	send := func(notice host.Notice) { go d.Notify(notice) }
	notify.Start(s, w.watching, send)
	w.announceNights(send)
	w.SetCloseIntercept(func() {
		if !w.presence.hasTray || s.State().CloseQuits {
			w.requestClose()
			return
		}
		w.closePopup()
		w.presence.hidden = true
		w.Hide()
		if !s.State().TrayExplained && !s.State().NoNotifications {
			s.Remember(func(state *session.State) { state.TrayExplained = true })
			send(host.Notice{Summary: "Drover is still in the tray", Body: "Work goes on. Quit from the tray's menu, or change this in Settings."})
		}
	})
	shown := w.trayCounts()
	show := func() { d.ShowTray(w.trayMenu(shown), shown.needsYou+shown.ready) }
	show()
	s.OnStatus(func() {
		if now := w.trayCounts(); now != shown {
			shown = now
			show()
		}
	})
}

// SetFocused says whether the window has the keyboard, and so whether its task is being looked at.
func (w *Window) SetFocused(focused bool) { w.presence.focused = focused }

// SetTray says whether the desktop shows a tray. A window that was in one that has gone comes back.
func (w *Window) SetTray(present bool) {
	w.presence.hasTray = present
	if !present && w.presence.hidden {
		w.Raise("")
	}
}

// InTray reports whether the window is closed to the tray.
func (w *Window) InTray() bool { return w.presence.hidden }

// Raise brings the window to the front, on a task if one is named.
func (w *Window) Raise(id task.ID) {
	w.presence.hidden = false
	w.Show()
	w.RequestFocus()
	if id != "" {
		w.closePopup()
		w.showNews(id)
	}
}

type trayCounts struct{ needsYou, ready, working, queued int }

func (w *Window) trayCounts() trayCounts {
	count := func(group task.Group) int { return w.session.CountTasks("", group) }
	return trayCounts{count(task.GroupNeedsYou), count(task.GroupReady), count(task.GroupWorking), count(task.GroupQueued)}
}

func (w *Window) trayMenu(counts trayCounts) *fyne.Menu {
	raised := func(then func()) func() {
		return func() {
			w.Raise("")
			w.closePopup()
			then()
		}
	}
	items := []*fyne.MenuItem{
		fyne.NewMenuItem("Open Drover", func() { w.Raise("") }), fyne.NewMenuItem("New task", raised(w.newTask)), fyne.NewMenuItemSeparator(),
	}
	for _, line := range []struct {
		label string
		count int
		group task.Group
	}{
		{"Needs you", counts.needsYou, task.GroupNeedsYou}, {"Ready for review", counts.ready, task.GroupReady},
		{"Working", counts.working, task.GroupWorking}, {"Queued", counts.queued, task.GroupQueued},
	} {
		items = append(items, &fyne.MenuItem{
			Label: fmt.Sprintf("%s: %d", line.label, line.count), Disabled: line.count == 0,
			Action: func() { w.Raise(w.list.First(line.group)) },
		})
	}
	quit := &fyne.MenuItem{Label: "Quit", IsQuit: true, Action: raised(w.requestClose)}
	return fyne.NewMenu("Drover", append(items, fyne.NewMenuItemSeparator(), quit)...)
}
