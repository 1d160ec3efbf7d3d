//go:build desktop && linux

package desktop

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/tests/fakecli"
)

func TestANightInTheTray(t *testing.T) {
	d := newDisplay(t)
	s, cli := d.services(), fakecli.Install(d.World, "claude")
	const title = `Fix <b>bold</b> & $(id)`
	d.Start("claude", d.Repo("shop"), title)
	turn := cli.Turn()
	w := d.open()
	s.awaitLine("Working: 1")
	plain := s.picture()
	hide := func() {
		w.clickClose()
		d.until("the window hides", func() bool { return !w.visible() })
	}

	// The icon can appear a moment before the window has heard that there is a tray.
	d.until("the window hides", func() bool {
		if !w.visible() {
			return true
		}
		w.clickClose()
		return false
	})
	assert.Equal(t, "Drover is still in the tray", s.nextNotice().summary)
	turn.Finish("Done.")
	assert.Equal(t, notice{"1 task is ready for review", "Fix &lt;b&gt;bold&lt;/b&gt; &amp; $(id) · not checked"}, s.nextNotice())
	s.awaitLine("Ready for review: 1")
	d.until("the icon shows a count", func() bool { return s.picture() != plain })

	require.NoError(t, s.bus.Emit(noticesPath, notifications+".ActionInvoked", noticeNumber, "default"))
	d.until("the notification opens its task", func() bool { return w.visible() && w.title() == title+" – Drover" })
	hide()
	s.choose("Open Drover", w.visible)
	hide()
	d.run(d.program)
	assert.True(t, w.visible(), "after a second launch")

	hide()
	_, err := s.bus.ReleaseName(trayWatcher)
	require.NoError(t, err)
	d.until("the window comes back from a tray that has gone", w.visible)
	w.clickClose()
	require.NoError(t, w.awaitEnd())
	assert.Empty(t, s.notices)
}

func TestQuitEndsAWindowInTheTray(t *testing.T) {
	d := newDisplay(t)
	s := d.services()
	w := d.open()
	s.awaitLine("Open Drover")
	d.primary("the first step")
	w.clickClose()
	s.nextNotice()

	d.Must("quit")
	require.NoError(t, w.awaitEnd())
	_, err := api.Attach(d.Ctx, d.Data)
	assert.ErrorIs(t, err, api.ErrNoEngine)
}

func TestASecondLaunchRaisesTheFirstWindow(t *testing.T) {
	d := newDisplay(t)
	first := d.open()
	d.run("xdotool", "windowunmap", "--sync", first.id)
	d.run(d.program)
	d.until("the first window is the only one", first.visible)

	require.NoError(t, first.process.Kill())
	require.Error(t, first.awaitEnd())
	// With no tray, closing ends it.
	next := d.open()
	next.clickClose()
	require.NoError(t, next.awaitEnd())
}
