//go:build desktop && linux

package installed

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/fakecli/wire"
	"drover/tests/harness"
)

func TestFromTheDesktopEntryToAMergeAndOut(t *testing.T) {
	t.Parallel()
	m := withDeb(t)
	screen := harness.Screen{World: m.World, Width: 1280, Height: 840}
	m.Display(screen.Width, screen.Height)
	// The home has no Git identity, so the repository has its own.
	user := m.Env
	m.Setenv("HOME=" + filepath.Join(m.Dir, "home"))
	repo := m.Repo("shop")
	m.Env = user
	m.Git(repo, "config", "user.name", "Test User")
	m.Git(repo, "config", "user.email", "user@example.com")
	m.Bin = filepath.Join(m.Home, ".local", "bin")
	cli := fakecli.Install(m.World, "claude")
	cli.NameAsProvider()

	// As a launcher does: Exec is looked up on PATH, and starts in the home folder.
	entry := m.usr("share/applications/drover.desktop")
	window := m.Command("env", strings.Fields(m.entryKey(entry, "Exec"))...)
	var log bytes.Buffer
	// The engine and its agents keep only the variables of the session, which this is one of.
	mark := "DESKTOP_SESSION=" + m.Dir
	window.Dir, window.Env, window.Stderr = m.Home, m.Env.With(mark), &log
	require.NoError(t, window.Start())

	class, id := m.entryKey(entry, "StartupWMClass"), ""
	screen.Until("a window of the entry's class opens", func() bool {
		id = strings.TrimSpace(m.Finish(m.Command("xdotool", "search", "--onlyvisible", "--class", "^"+class+"$")).Stdout)
		return id != ""
	})
	assert.Equal(t, fmt.Sprintf("WM_CLASS(STRING) = %q, %[1]q\n", class), m.Run("xprop", "-id", id, "WM_CLASS"))
	m.Run("xdotool", "windowmove", id, "0", "0", "windowfocus", "--sync", id)

	dark := theme.Theme{Appearance: theme.Dark}
	accent := dark.Color(theme.Accent, 0)
	primary := func(label string) image.Point {
		button := screen.AwaitBlock(label, accent)
		return button.Min.Add(button.Max).Div(2)
	}
	// By key, since a form that is still settling may move its button from under a click.
	submit := func(label, key string) {
		screen.AwaitBlock(label, accent)
		m.Run("xdotool", "key", key)
		screen.Until(label+" is taken", func() bool { return screen.Find(accent).Empty() })
	}
	write := func(text string) {
		m.Run("xdotool", "type", "--", text)
		screen.Until("the text is taken", func() bool {
			state, _ := os.ReadFile(filepath.Join(m.Data.Private(), "window.json"))
			return bytes.Contains(state, []byte(text))
		})
	}

	// The path field is under that button.
	choose := screen.AwaitBlock("Choose a folder…", accent)
	screen.Click(image.Pt(choose.Max.X, choose.Max.Y+24))
	write(repo)
	submit("Add", "Return")
	write("Fix the cart")
	submit("Start task", "ctrl+Return")

	turn := cli.Turn()
	assert.Equal(t, filepath.Join(m.Home, ".local/bin/claude"), turn.Program)
	assert.Equal(t, "Fix the cart", turn.Prompt)
	assert.Equal(t, "bypassPermissions", turn.Flag("--permission-mode"))
	turn.Spawn(wire.Child{OwnSession: true})
	assert.Subset(t, programsWith(t, mark), []string{m.usr("bin/drover-desktop"), m.usr("bin/drover"), turn.Program})
	turn.Write("a.txt", "fixed\n")
	turn.Finish("Fixed a.txt.")

	screen.Click(primary("Review changes"))
	screen.AwaitBlock("the diff", dark.Color(theme.AddedLine, 0))
	assert.Equal(t, "a\n", m.Read(repo, "a.txt"))
	merge := primary("Merge into main")
	screen.Until("the task is merged", func() bool {
		// A button that has just changed under the pointer ignores a click.
		screen.Click(merge)
		return harness.Decode[[]api.Task](m.World, m.Drover("list", "--json"))[0].State == task.Merged
	})
	assert.Equal(t, "fixed", m.Git(repo, "show", "main:a.txt"))
	assert.Empty(t, m.Git(repo, "status", "--porcelain"))

	m.Run("xdotool", "key", "ctrl+q")
	require.NoError(t, window.Wait(), "%s", &log)
	// Nothing tells the engine to go. It must see for itself that it is idle.
	for left := programsWith(t, mark); len(left) > 0; left = programsWith(t, mark) {
		require.NoError(t, m.Ctx.Err(), "still running: %v", left)
		time.Sleep(500 * time.Millisecond)
	}
	assert.NoFileExists(t, m.Data.EndpointFile(), "the engine crashed")
}

// programsWith returns the program of each process that has a NAME=value pair in its environment.
func programsWith(t *testing.T, pair string) (programs []string) {
	all, err := process.Processes()
	require.NoError(t, err)
	for _, p := range all {
		if env, _ := p.Environ(); slices.Contains(env, pair) {
			program, _ := p.Exe()
			programs = append(programs, program)
		}
	}
	return programs
}
