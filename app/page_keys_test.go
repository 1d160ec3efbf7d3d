package app

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/session/sessiontest"
	"drover/convoy/api"
	"drover/convoy/task"
)

// focusedButton returns the words on the control that has the keyboard.
func (b *bench) focusedButton() string {
	focused, ok := b.window.Canvas().Focused().(fyne.CanvasObject)
	require.True(b.world.T, ok, "nothing has the keyboard")
	return strings.Join(sessiontest.Lines(focused), " ")
}

func TestTabEntersAPageAtItsFirstControl(t *testing.T) {
	b, _ := withProject(t)
	for page, first := range map[string]string{
		"Agents": "Check agents", "Convoys": "New convoy", "Schedules": "New schedule", "Usage": "Export CSV…", "Settings": "Same as the system",
	} {
		b.command(page)
		b.window.Canvas().FocusNext()
		assert.Equal(t, first, b.focusedButton(), page)
	}
}

func TestKeysScrollAPage(t *testing.T) {
	b := newBench(t)
	b.window.Resize(fyne.NewSize(960, 640))
	b.command("Settings")
	b.window.Canvas().FocusNext()
	top := func() float32 {
		return fyne.CurrentApp().Driver().AbsolutePositionForObject(b.window.Canvas().Focused().(fyne.CanvasObject)).Y
	}
	atRest := top()
	b.Press(fyne.KeyPageDown)
	assert.Negative(t, top())
	b.Press(fyne.KeyHome)
	assert.InDelta(t, atRest, top(), 0)
}

func TestAFormThatClosesHandsTheKeyboardBack(t *testing.T) {
	b := newBench(t)
	b.settleAgents()
	b.command("Agents")
	b.tapRow("claude", "Settings")
	b.tapRow("claude", "Add account")
	for tabs := 0; b.focusedButton() != "Cancel"; tabs++ {
		require.Less(t, tabs, 10)
		b.window.Canvas().FocusNext()
	}
	b.Press(fyne.KeyReturn)
	assert.Equal(t, "Add account", b.focusedButton())

	b.Tap("Add another agent (ACP)")
	b.Press(fyne.KeyEscape)
	assert.Equal(t, "Add another agent (ACP)", b.focusedButton())
}

func TestEscLeavesTheScheduleEditorAndUndoReturnsToIt(t *testing.T) {
	b, _ := withProject(t)
	b.command("New schedule")
	b.Type("Half a plan")
	b.pick("Templates", "Save this prompt as a template…")
	b.Press(fyne.KeyEscape)
	assert.NotContains(t, b.Text(), "Save template")
	assert.Contains(t, b.Text(), "Save schedule", "the first Esc is for the template's name")
	b.Press(fyne.KeyEscape)
	b.Await("No schedules yet.")
	b.Tap("Undo")
	b.Await("Half a plan")
}

func TestArrowsReachEveryRowOfAConvoy(t *testing.T) {
	const rows = 14
	b := newBench(t)
	b.window.Resize(fyne.NewSize(960, 640))
	b.command("Pause the queue")
	request := api.NewConvoy{Prompt: "Fix it", Agents: []task.Options{{Agent: "claude"}}}
	for i := range rows {
		request.Repos = append(request.Repos, api.ConvoyRepo{Path: b.world.Repo(filepath.Join("code", fmt.Sprintf("shop-%02d", i+1)))})
	}
	convoy, err := b.world.Client().CreateConvoy(b.world.Ctx, request)
	require.NoError(t, err)
	b.ShowConvoy(convoy.ID)
	b.Await("shop-01")
	require.NotContains(t, b.Text(), "shop-14")
	for range rows {
		b.Press(fyne.KeyDown)
	}
	b.Press(fyne.KeySpace)
	b.Await("1 chosen")
	b.Press(fyne.KeyUp)
	b.Press(fyne.KeySpace)
	b.Await("2 chosen")
	assert.Contains(t, b.Text(), "shop-14")
}
