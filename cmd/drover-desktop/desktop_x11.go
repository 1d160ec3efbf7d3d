//go:build !windows && !darwin

package main

import (
	"context"
	"log"
	"slices"
	"strings"
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"github.com/godbus/dbus/v5"

	"drover/app"
	"drover/app/host"
	"drover/convoy/task"
)

const (
	trayWatcher   = "org.kde.StatusNotifierWatcher"
	notifications = "org.freedesktop.Notifications"
	// busPatience is the most that a silent session bus delays the window.
	busPatience  = 2 * time.Second
	callPatience = 10 * time.Second
)

// joinDesktop gives the window its tray and notifications, and returns what to do once the app runs.
func joinDesktop(a fyne.App, window *app.Window) (started func()) {
	conn := sessionBus()
	if conn == nil {
		// Fyne's tray would panic at exit.
		return func() {}
	}
	b := &bus{Conn: conn, tasks: map[uint32]task.ID{}}
	window.Join(app.Desktop{ShowTray: showTray(a), Notify: b.notify})
	return func() { go b.follow(window) }
}

func sessionBus() *dbus.Conn {
	connected := make(chan *dbus.Conn, 1)
	go func() {
		conn, err := dbus.SessionBusPrivateNoAutoStartup()
		if err != nil || conn.Auth(nil) != nil || conn.Hello() != nil {
			conn = nil
		}
		connected <- conn
	}()
	select {
	case conn := <-connected:
		return conn
	case <-time.After(busPatience):
		return nil
	}
}

type bus struct {
	*dbus.Conn
	mu sync.Mutex
	// tasks holds what each of our notifications opens.
	tasks map[uint32]task.ID
}

// follow tells the window whether there is a tray, and of clicks on notifications.
func (b *bus) follow(window *app.Window) {
	defer fyne.Do(func() { window.SetTray(false) })
	signals := make(chan *dbus.Signal, 16)
	b.Signal(signals)
	for _, match := range [][]dbus.MatchOption{
		{dbus.WithMatchMember("NameOwnerChanged"), dbus.WithMatchArg(0, trayWatcher)},
		{dbus.WithMatchInterface(trayWatcher)},
		{dbus.WithMatchInterface(notifications), dbus.WithMatchMember("ActionInvoked")},
	} {
		if b.AddMatchSignal(match...) != nil {
			return
		}
	}
	lookForTray := func() {
		present := b.hasTray()
		fyne.Do(func() { window.SetTray(present) })
	}
	lookForTray()
	for signal := range signals {
		if signal.Name != notifications+".ActionInvoked" {
			lookForTray()
		} else if id, ours := b.clicked(signal); ours {
			fyne.Do(func() { window.Raise(id) })
		}
	}
}

// hasTray asks for a host, because a watcher alone draws no icons.
func (b *bus) hasTray() (present bool) {
	ctx, cancel := context.WithTimeout(context.Background(), callPatience)
	defer cancel()
	err := b.Object(trayWatcher, "/StatusNotifierWatcher").
		CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", dbus.FlagNoAutoStart, trayWatcher, "IsStatusNotifierHostRegistered").Store(&present)
	return err == nil && present
}

func (b *bus) clicked(signal *dbus.Signal) (id task.ID, ours bool) {
	var number uint32
	var action string
	if dbus.Store(signal.Body, &number, &action) != nil {
		return "", false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	id, ours = b.tasks[number]
	return id, ours
}

func (b *bus) notify(notice host.Notice) {
	ctx, cancel := context.WithTimeout(context.Background(), callPatience)
	defer cancel()
	service := b.Object(notifications, "/org/freedesktop/Notifications")
	var abilities, actions []string
	err := service.CallWithContext(ctx, notifications+".GetCapabilities", 0).Store(&abilities)
	if err != nil || slices.Contains(abilities, "body-markup") {
		notice.Body = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(notice.Body)
	}
	if slices.Contains(abilities, "actions") {
		actions = []string{"default", "Open"}
	}
	const replacesNone, usualTime = uint32(0), int32(-1)
	var number uint32
	// Held through the call, so that a click cannot arrive before its number.
	b.mu.Lock()
	defer b.mu.Unlock()
	err = service.CallWithContext(ctx, notifications+".Notify", 0,
		"Drover", replacesNone, "drover", notice.Summary, notice.Body, actions, map[string]dbus.Variant{"desktop-entry": dbus.MakeVariant("drover")}, usualTime).Store(&number)
	if err != nil {
		log.Println("The desktop took no notification:", err)
		return
	}
	b.tasks[number] = notice.Task
}
