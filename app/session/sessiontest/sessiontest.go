// Package sessiontest runs a session in a test, whose goroutine is the UI thread.
package sessiontest

import (
	"context"
	"sync"
	"testing"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
)

// UI is a session with the queue of its UI thread. Fyne's test driver runs
// fyne.Do on the calling goroutine, so it cannot serve as one.
type UI struct {
	*session.Session
	t     testing.TB
	queue chan func()

	mu    sync.Mutex
	saved session.State
}

// New clears the test app, and makes a session that is not started.
func New(t testing.TB, state session.State, connect func(context.Context) (*api.Client, error)) *UI {
	clearApp(state.Theme)
	ui := &UI{t: t, queue: make(chan func(), 4096)}
	ui.Session = session.New(session.Config{Connect: connect, OnUI: func(f func()) { ui.queue <- f }, State: state, Store: ui})
	t.Cleanup(ui.Close)
	return ui
}

// nothing is the content of every window that a test has left behind.
var nothing = &fyne.Container{}

// clearApp leaves Fyne's test app with the given theme, an empty clipboard and empty windows.
// A new app, or setting the same theme again, would have Fyne parse every font anew.
func clearApp(wanted theme.Theme) {
	app := fyne.CurrentApp()
	// They are not closed, because a test may do that too, and Fyne panics the second time.
	for _, window := range app.Driver().AllWindows() {
		if window.Content() != nothing {
			overlays := window.Canvas().Overlays()
			for overlays.Top() != nil {
				overlays.Remove(overlays.Top())
			}
			window.SetContent(nothing)
		}
	}
	kit.ForgetScrolls()
	// The driver looks for an object's canvas in its last window.
	test.NewWindow(nothing)
	app.Clipboard().SetContent("")
	if app.Settings().Theme() != wanted {
		app.Settings().SetTheme(wanted)
	}
}

// Connect starts the session, and returns once it is connected and idle.
func (ui *UI) Connect() {
	ui.t.Helper()
	ui.Start()
	ui.Until("the session is connected", func() bool {
		_, err := ui.Client()
		return err == nil && ui.Idle()
	})
}

// Settle runs the UI thread until every call has been applied.
func (ui *UI) Settle() {
	ui.t.Helper()
	ui.Until("the session is idle", ui.Idle)
}

// Drain runs what waits for the UI thread now, as one frame would.
func (ui *UI) Drain() {
	for range len(ui.queue) {
		(<-ui.queue)()
	}
}

// Until runs the UI thread until done, and fails the test if that takes a minute.
func (ui *UI) Until(what string, done func() bool) {
	ui.t.Helper()
	deadline := time.After(time.Minute)
	for !done() {
		select {
		case f := <-ui.queue:
			f()
		case <-deadline:
			ui.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Save implements [session.Store].
func (ui *UI) Save(state session.State) error {
	ui.mu.Lock()
	defer ui.mu.Unlock()
	ui.saved = state
	ui.queue <- func() {} // Wakes Until.
	return nil
}

// Saved returns what a restart would find.
func (ui *UI) Saved() session.State {
	ui.mu.Lock()
	defer ui.mu.Unlock()
	return ui.saved
}
