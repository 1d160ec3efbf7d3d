package main

import (
	"log/slog"

	"github.com/ebitengine/purego/objc"
)

// macOS sends this Apple event when the Dock's icon is clicked, or the running app is opened again.
const (
	coreEventClass uint32 = 'a'<<24 | 'e'<<16 | 'v'<<8 | 't'
	reopenEvent    uint32 = 'r'<<24 | 'a'<<16 | 'p'<<8 | 'p'
)

// onDockClick has raise called for that event, which Fyne ignores. Call it once
// the app runs, because AppKit installs its own handler during the launch.
func onDockClick(raise func()) {
	method := objc.RegisterName("reopen:withReplyEvent:")
	// The event arrives on the UI thread, which must not wait for itself.
	handle := func(_ objc.ID, _ objc.SEL, _, _ objc.ID) { go raise() }
	class, err := objc.RegisterClass("DroverDockHandler", objc.GetClass("NSObject"), nil, nil, []objc.MethodDef{{Cmd: method, Fn: handle}})
	if err != nil {
		slog.Warn("the Dock will not bring the window back", "error", err)
		return
	}
	// The manager does not retain its handler, so this one is never released.
	handler := objc.ID(class).Send(objc.RegisterName("new"))
	manager := objc.ID(objc.GetClass("NSAppleEventManager")).Send(objc.RegisterName("sharedAppleEventManager"))
	manager.Send(objc.RegisterName("setEventHandler:andSelector:forEventClass:andEventID:"), handler, method, coreEventClass, reopenEvent)
}
