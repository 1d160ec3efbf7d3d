package app

import (
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

func TestAPageWaitsForTheEngineWithoutAnAlarmOrMadeUpValues(t *testing.T) {
	b := newBench(t)
	for page, loaded := range map[page]string{
		agentsPage: "Claude Code", convoysPage: "No convoys yet.", schedulesPage: "No schedules yet.",
		mcpPage: "Add MCP servers", usagePage: "No usage yet.", settingsPage: "Per agent",
	} {
		b.Close()
		b.launch(session.State{Page: string(page)})
		b.Await(kit.AwaitingEngine)
		assert.NotContains(t, b.Text(), loaded)
		b.Connect()
		b.Await(loaded)
		assert.NotContains(t, b.Text(), kit.AwaitingEngine)
	}
}

func TestTheLargestTextLeavesASmallWindowUsable(t *testing.T) {
	b, repo := withProject(t)
	b.command("Pause the queue")
	convoy, err := b.world.Client().CreateConvoy(b.world.Ctx, api.NewConvoy{
		Prompt: "Fix it", Agents: []task.Options{{Agent: "claude"}}, Repos: []api.ConvoyRepo{{Path: repo}, {Path: b.world.Repo("warehouse")}},
	})
	require.NoError(t, err)
	b.settleAgents()
	fyne.CurrentApp().Settings().SetTheme(theme.Theme{TextSize: theme.MaxTextSize})
	b.window.Resize(fyne.NewSize(960, 640))

	b.ShowConvoy(convoy.ID)
	b.Await("warehouse Queued")

	b.command("Agents")
	for tabs := 0; b.focusedButton() != "Where Drover looks"; tabs++ {
		require.Less(t, tabs, 50)
		b.window.Canvas().FocusNext()
		button := b.window.Canvas().Focused().(fyne.CanvasObject)
		assert.Less(t, fyne.CurrentApp().Driver().AbsolutePositionForObject(button).X+button.Size().Width, float32(960), b.focusedButton())
	}
}
