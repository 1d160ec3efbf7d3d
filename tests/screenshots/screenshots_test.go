//go:build desktop && linux

// Package screenshots takes the manual's pictures of the real window, on a
// virtual display. The agents in them are scripted.
package screenshots

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/app/newtask"
	"drover/app/session"
	"drover/app/theme"
	"drover/tests/harness"
)

var write = flag.Bool("write", false, "replace the pictures in docs/pictures")

func TestMain(m *testing.M) { harness.Main(m) }

func TestPictures(t *testing.T) {
	// Before the world, whose patience a first build could outlast.
	program := harness.Desktop(t, "drover/cmd/drover-desktop")
	m := newMorning(t)
	m.Display(width, height)
	dark, light := theme.Theme{Appearance: theme.Dark}, theme.Theme{Appearance: theme.Light}
	prompt := "Add an Idempotency-Key header to POST /refunds, so that a retried request never refunds twice.\n\nKeep each key for 24 hours, and add a test."

	pictures := map[string][]byte{}
	for _, s := range []scene{
		{"review", theme.AddedLine, session.State{Theme: dark, Page: "task", Task: m.reviewed}},
		{"attention", theme.Error, session.State{Theme: light, Page: "task", Task: m.denied}},
		{"agents", theme.OK, session.State{Theme: dark, Page: "agents"}},
		{"new-task", theme.Accent, session.State{
			Theme: light, Page: "new-task", Project: m.payments.ID, Agent: "claude", Drafts: map[string]string{newtask.DraftKey: prompt},
		}},
		{"schedules", theme.Accent, session.State{Theme: dark, Page: "schedules"}},
	} {
		m.stir()
		pictures[s.name+".png"] = harness.Compress(t, s.shoot(m.World, program))
	}
	if *write {
		folder := filepath.Join(harness.Root(t), "docs", "pictures")
		require.NoError(t, os.MkdirAll(folder, 0o755))
		for name, picture := range pictures {
			require.NoError(t, os.WriteFile(filepath.Join(folder, name), picture, 0o644))
		}
	}
}
