package app

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/app/kit"
	"drover/app/session"
)

func TestAPageWaitsForTheEngineWithoutAnAlarmOrMadeUpValues(t *testing.T) {
	b := newBench(t)
	for page, loaded := range map[page]string{
		agentsPage: "Claude Code", convoysPage: "There is no convoy yet.", schedulesPage: "Nothing recurs yet.",
		mcpPage: "Add MCP servers", usagePage: "Nothing is used yet.", settingsPage: "Per agent",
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
