package agentsuite_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// speakACP answers one turn of the Agent Client Protocol.
func speakACP(t *testing.T, p *fakecli.Process, answer string) {
	for {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		require.NoError(t, json.Unmarshal(p.ReadLine(), &request))
		reply := func(result string) { p.Print(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, result)) }
		switch request.Method {
		case "initialize":
			reply(`{"protocolVersion":1,"agentCapabilities":{}}`)
		case "session/new":
			reply(`{"sessionId":"s1"}`)
		case "session/prompt":
			p.Print(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s1","update":` +
				`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"` + answer + `"}}}}`)
			reply(`{"stopReason":"end_turn"}`)
			p.Exit(0)
			return
		default:
			require.FailNow(t, "unexpected request", request.Method)
		}
	}
}

func TestACustomAgentIsLikeAnyOther(t *testing.T) {
	s := newScene(t, "claude")
	added := harness.Decode[api.Agent](s.World, s.Drover("agents", "add", "Goat", "--json", "--path", `"`+s.cli.Path+`"`, "--name", "The Goat", "--", "--acp", "two words"))
	assert.Equal(t, task.AgentAvailable, added.Status)
	assert.Equal(t, &task.CustomAgent{ID: "goat", Name: "The Goat", Program: s.cli.Path, Args: []string{"--acp", "two words"}}, added.Custom)
	s.Must("quit")
	assert.Equal(t, agents.CustomAgentCaveat, added.Caveat)
	assert.Contains(t, s.Must("agents"), "The Goat")
	assert.Contains(t, s.Must("agents"), "goat: "+agents.CustomAgentCaveat)

	started := s.Start("GOAT", s.repo, "Bleat.")
	process := s.cli.Next()
	assert.Equal(t, []string{"--acp", "two words"}, process.Args)
	speakACP(t, process, "Baa.")
	done := s.Wait(started.ID)
	require.Equal(t, task.Ready, done.State, done.Detail)
	assert.Equal(t, "Baa.", done.Result)
	assert.Equal(t, agents.CustomAgentCaveat, done.Caveat)
	assert.Contains(t, s.Must("show", string(done.ID)), agents.CustomAgentCaveat)
	assert.Contains(t, s.Drover("wait", string(done.ID)).Stderr, agents.CustomAgentCaveat)
	assert.Contains(t, s.Must("usage"), "goat")
	s.Refused(s.Drover("terminal", string(done.ID)), "cannot open a conversation in a terminal")

	recording := s.Must("log", "--raw", string(done.ID))
	verify := func(agent string) harness.Result { return s.Pipe(recording, "verify", "--agent", agent, "--json", "-") }
	assert.Equal(t, "Baa.", harness.Decode[task.Verdict](s.World, verify("goat")).Result)
	assert.Contains(t, s.Pipe(recording, "verify", "--agent", "goat", "-").Stdout, agents.CustomAgentCaveat)
	s.Must("quit")
	for _, agent := range []string{"goat", "acp"} {
		assert.Equal(t, task.Ready, harness.Decode[task.Verdict](s.World, verify(agent)).State)
	}
	s.Refused(verify("sheep"), "goat")
	_, err := api.Attach(s.Ctx, s.Data)
	assert.ErrorIs(t, err, api.ErrNoEngine, "verify starts none")

	s.Refused(s.Drover("agents", "remove", "goat"), string(done.ID))
	s.Must("discard", string(done.ID))
	s.Must("agents", "remove", "goat")
	assert.NotContains(t, s.Must("agents"), "Goat")
	assert.Contains(t, s.Must("log", string(done.ID)), "Baa.", "its history stays")
	s.Refused(s.Drover("run", "--agent", "goat", "--repo", s.repo, "Bleat."), `no agent "goat"`)
}

func TestTheArgumentsOfACustomAgent(t *testing.T) {
	s := newScene(t, "claude")
	s.Refuses("--path", "agents", "add", "goat")
	s.Refuses("after --", "agents", "add", "goat", "acp", "--path", s.cli.Path)
	s.Must("agents", "add", "goat", "--path", filepath.Join(s.Dir, "missing"))
	s.Must("agents", "add", "goat", "--path", "claude", "--replace")
	assert.Equal(t, s.cli.Path, s.agentNamed("goat").Path)
}
