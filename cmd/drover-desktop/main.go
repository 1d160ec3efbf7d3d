// Command drover-desktop is Drover's window. It is a client of the engine, and
// starts one if none is running.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"fyne.io/fyne/v2"
	fyneapp "fyne.io/fyne/v2/app"

	"drover/app"
	"drover/app/session"
	"drover/cmd/internal/heap"
	"drover/convoy/api"
	"drover/convoy/autostart"
)

const (
	// launchTime is more than a launch usually takes.
	launchTime = time.Second
	// listPatience is the most that the first frame waits for the task list.
	listPatience = 100 * time.Millisecond
)

func main() {
	work := run
	if len(os.Args) == 3 && os.Args[1] == autostart.WindowFlag {
		work = func() error { return startAtLogin(os.Args[2]) }
	} else if len(os.Args) > 1 {
		fmt.Fprintln(os.Stderr, "drover-desktop: the window takes no arguments; see `drover --help` for the command line.")
		os.Exit(2)
	}
	if err := work(); err != nil {
		fmt.Fprintln(os.Stderr, "drover-desktop:", err)
		os.Exit(1)
	}
}

func connect(ctx context.Context, home api.Home) (*api.Client, error) {
	program, err := api.FindProgram("drover")
	if err != nil {
		return nil, err
	}
	client, err := api.Connect(ctx, home, program)
	if err != nil {
		return nil, err
	}
	if err := client.ShareSession(ctx, api.DesktopSession{Variables: api.SessionVariables(os.Environ()), Path: os.Getenv("PATH")}); err != nil {
		client.Close()
		return nil, err
	}
	return client, nil
}

func run() error {
	time.AfterFunc(launchTime, heap.PutOff())
	go heap.ReturnAtRest()
	if err := findDisplay(); err != nil {
		return err
	}
	home, err := api.DefaultHome()
	if err != nil {
		return err
	}
	door := newDoor(home)
	knocking, stop := context.WithTimeout(context.Background(), knockPatience)
	defer stop()
	if first, err := door.enter(knocking); !first {
		return err
	}
	defer door.lock.Close()
	file, state := openState(home)
	var window *app.Window
	// A window that nobody sees must not undo `drover quit`. The UI thread may still be building it.
	closeIfInTray := func() (closed bool) {
		fyne.DoAndWait(func() { closed = window.InTray() })
		if closed {
			fyne.Do(window.Close)
		}
		return closed
	}
	connected := false
	early := newEarlyCalls()
	s := session.New(session.Config{
		OnUI: early.do, State: state, Store: file,
		Connect: func(ctx context.Context) (*api.Client, error) {
			// Only on reconnecting, so that a launch does not wait for the UI thread.
			if connected && toldToQuit(ctx, home) && closeIfInTray() {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			client, err := connect(ctx, home)
			connected = connected || err == nil
			return client, err
		},
	})
	defer s.Close()

	fyneapp.SetMetadata(fyne.AppMetadata{Name: "Drover", Version: api.Version, Migrations: map[string]bool{"fyneDo": true}})
	a := fyneapp.New()
	// The engine starts while the window is built.
	s.Start()
	window = app.Launch(a, s, thisHost(home))
	window.SetMaster()
	joined := joinDesktop(a, window)
	a.Lifecycle().SetOnEnteredForeground(func() { window.SetFocused(true) })
	a.Lifecycle().SetOnExitedForeground(func() { window.SetFocused(false) })
	a.Lifecycle().SetOnStarted(func() {
		joined()
		raise := func() { fyne.DoAndWait(func() { window.Raise("") }) }
		onDockClick(raise)
		go door.answer(s.Context(), raise)
	})
	early.runUntil(window.Listed, time.After(listPatience))
	a.Run()
	return nil
}

// toldToQuit reports whether no engine runs, and the last one did not crash.
func toldToQuit(ctx context.Context, home api.Home) bool {
	client, err := api.Attach(ctx, home)
	if err == nil {
		client.Close()
	}
	_, left := os.Stat(home.EndpointFile())
	return errors.Is(err, api.ErrNoEngine) && errors.Is(left, fs.ErrNotExist)
}
