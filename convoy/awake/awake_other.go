//go:build !darwin && !windows

// Package awake keeps the computer from idle sleep. Each system ties the request
// to this process, so a crash releases it too.
package awake

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/godbus/dbus/v5"

	"drover/agents/proc"
)

const (
	who, why = "Drover", "Agents are working"
	// gnomeSuspend inhibits suspend, and still lets the screen lock.
	gnomeSuspend = uint32(4)
	patience     = 5 * time.Second
)

// Hold keeps the computer awake until ctx ends. It asks both logind and the
// desktop, since either may be the one that suspends.
func Hold(ctx context.Context, env proc.Env) error {
	system := cmp.Or(env.Get("DBUS_SYSTEM_BUS_ADDRESS"), "unix:path=/run/dbus/system_bus_socket")
	byLogind := askLogind(ctx, system)
	byDesktop := askDesktop(ctx, env.Get("DBUS_SESSION_BUS_ADDRESS"))
	if !byLogind && !byDesktop {
		return errors.New("neither logind nor the desktop took the request")
	}
	return nil
}

func inhibit(ctx context.Context, service dbus.BusObject, face string, args ...any) *dbus.Call {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return service.CallWithContext(ctx, face+".Inhibit", dbus.FlagNoAutoStart, args...)
}

// askLogind takes a lock that lasts as long as its file is open.
func askLogind(ctx context.Context, address string) bool {
	bus, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return false
	}
	defer bus.Close()
	var fd dbus.UnixFD
	logind := bus.Object("org.freedesktop.login1", "/org/freedesktop/login1")
	if inhibit(ctx, logind, "org.freedesktop.login1.Manager", "idle", who, why, "block").Store(&fd) != nil {
		return false
	}
	lock := os.NewFile(uintptr(fd), "inhibitor")
	context.AfterFunc(ctx, func() { _ = lock.Close() })
	return true
}

// askDesktop takes an inhibitor that lasts as long as its connection. The screen
// saver's would leave the screen unlocked all night, so it is not asked.
func askDesktop(ctx context.Context, address string) bool {
	if address == "" {
		return false
	}
	bus, err := dbus.Connect(address, dbus.WithContext(ctx))
	if err != nil {
		return false
	}
	const gnome, others = "org.gnome.SessionManager", "org.freedesktop.PowerManagement"
	return inhibit(ctx, bus.Object(gnome, "/org/gnome/SessionManager"), gnome, who, uint32(0), why, gnomeSuspend).Err == nil ||
		inhibit(ctx, bus.Object(others, "/org/freedesktop/PowerManagement/Inhibit"), others+".Inhibit", who, why).Err == nil
}
