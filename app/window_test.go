package app

import (
	"os"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/task"
	"drover/tests/harness"
)

func TestAnIdleWindowClosesWithoutAsking(t *testing.T) {
	b := newBench(t)
	b.command("Quit")
	assert.True(t, b.closed)
}

func TestClosingWithWorkRunningAsks(t *testing.T) {
	b, repo := withProject(t)
	id, turn := b.working(repo, "Fix it")
	b.command("Quit")
	b.Await("1 task still to finish")
	b.command("Send")
	require.False(t, b.closed, "the key that sends a form makes no choice here")
	b.command("Quit")
	b.Tap("Cancel")
	require.False(t, b.closed)

	b.command("Quit")
	b.Tap("Keep working in the background")
	assert.True(t, b.closed)
	assert.True(t, turn.Alive())
	assert.Equal(t, task.Running, b.tasks()[0].State)

	b.restart()
	b.reach(id, task.Running)
	b.command("Quit")
	b.Tap("Stop agents and quit")
	assert.True(t, b.closed)
	assert.False(t, turn.Alive())
	assert.Equal(t, task.Stopped, b.tasks()[0].State)
}

func TestAnActionBeforeTheEngineIsUpSaysSo(t *testing.T) {
	b := &bench{world: harness.New(t)}
	b.launch(session.State{})
	b.Tap("Try the sample")
	assert.Contains(t, b.Text(), "still starting")
}

func TestDraftsAndChoicesSurviveARestart(t *testing.T) {
	b, repo := withProject(t)
	b.Type("Half a thought")
	b.ready(repo, "Fix it")
	b.command("Settings")
	b.pick("Same as the system", "Light")
	b.pick("4", "2")
	b.Await("0 of 2 slots busy")
	b.command("Next task")
	b.Tap("Ask for changes…")
	b.Type("And then")

	b.restart()
	assert.Equal(t, "Fix it – Drover", b.window.Title())
	assert.Equal(t, theme.Theme{Appearance: theme.Light}, fyne.CurrentApp().Settings().Theme())
	b.Await("And then")
	b.command("New task")
	b.Await("Half a thought")
}

func TestTheWindowOutlivesItsEngine(t *testing.T) {
	b, repo := withProject(t)
	_, turn := b.working(repo, "Fix it")
	b.command("Next task")
	turn.Say("Reading the code.")
	b.Await("Reading the code.")

	engine, err := os.FindProcess(b.Status().PID)
	require.NoError(t, err)
	require.NoError(t, engine.Kill())
	b.Await("Try again")
	b.world.Must("list")
	turn.Say("Still at it.")
	b.Await("Still at it.")
	assert.Equal(t, 1, strings.Count(b.Text(), "Reading the code."))
	assert.NotContains(t, b.Text(), "Try again")
}

func TestThePaletteHoldsTheTasksSteps(t *testing.T) {
	b, repo := withProject(t)
	id, _ := b.working(repo, "Fix it")
	b.command("Next task")
	for _, step := range []struct {
		typed string
		state task.State
	}{{"stop", task.Stopped}, {"discard", task.Discarded}, {"undo", task.Stopped}} {
		b.command("Command palette")
		b.Type(step.typed)
		b.Press(fyne.KeyReturn)
		b.reach(id, step.state)
	}
}

func TestNoPageOutgrowsASmallWindow(t *testing.T) {
	b := newBench(t)
	long := strings.Repeat("W", 120)
	b.ready(b.world.Repo(long), long+"設計")
	room := fyne.NewSize(960, 640)
	b.window.Resize(room)
	for _, page := range []string{"Next task", "Conversation", "Evidence", "Raw output", "New task", "Add project", "Convoys", "New convoy", "Agents", "Usage", "Settings"} {
		b.command(page)
		b.window.Content().Refresh()
		assert.Equal(t, room, b.window.Content().MinSize().Max(room), page)
	}
}
