package runner

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/convoy/bridge"
)

// engine returns a bridge whose tool answers with its name, or else dies in mid-call.
func engine(t *testing.T, tool, name string, dies bool) bridge.Client {
	server, err := bridge.Listen()
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	pass := server.Issue(bridge.NewToken(), bridge.Caller{}, []bridge.Tool{
		bridge.NewTool(tool, "", func(context.Context, bridge.Caller, struct{}) (string, error) {
			if dies {
				_ = server.Close()
			}
			return name, nil
		}),
	})
	client, err := bridge.NewClient(pass.URL, pass.Token)
	require.NoError(t, err)
	return client
}

func TestOnlyACallThatIsSafeToRepeatGoesToTheNextEngine(t *testing.T) {
	for tool, repeated := range map[string]bool{agents.AskTool: true, agents.LeaveTool: true, "call_tool": false} {
		var link *engineLink
		// The next engine comes as soon as a call waits for one.
		link = newEngineLink(func() (release func()) {
			link.connect(engine(t, tool, "second", false))
			return func() {}
		})
		link.connect(engine(t, tool, "first", true))
		reply, err := link.relay(t.Context(), tool, nil)
		if !repeated {
			assert.Equal(t, errCutShort, err)
			detach := link.attach()
			detach()
			reply, err = link.relay(t.Context(), tool, nil)
		}
		require.NoError(t, err, tool)
		assert.JSONEq(t, `"second"`, string(reply.JSON), tool)
	}
}

func TestATurnStopsWaitingForAnEngineThatNeverComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var holds atomic.Int32
		link := newEngineLink(func() (release func()) {
			holds.Add(1)
			return func() { holds.Add(-1) }
		})
		detach := link.attach()
		link.setHold(true)
		detach()
		_, err := link.relay(t.Context(), agents.AskTool, nil)
		assert.Equal(t, errNoEngineYet, err)
		assert.EqualValues(t, 1, holds.Load(), "the engine's hold outlasts it")

		detach = link.attach()
		time.Sleep(2 * longestGap)
		assert.EqualValues(t, 1, holds.Load(), "the gap has ended")

		detach()
		time.Sleep(longestGap + time.Second)
		assert.Zero(t, holds.Load())
		_, err = link.relay(t.Context(), agents.AskTool, nil)
		assert.Equal(t, errNoEngine, err)
	})
}
