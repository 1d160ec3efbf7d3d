package runner

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/acp"
	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/convoy/bridge"
	"drover/convoy/task"
)

func TestAJobReachesTheRunnerByteForByte(t *testing.T) {
	sent := agents.Job{
		Adapter:    acp.Custom{ID: "mine", Program: "mine", Args: []string{"--acp"}},
		Executable: "/bin/mine",
		Sandbox:    &sandbox.Policy{Helper: "/bin/drover", Write: []string{"/work"}},
		Secrets:    agents.Secrets{[]byte("caf\xe9-key")},
		Turn: agents.Turn{
			Options: task.Options{Agent: "mine", Mode: task.ModeFull},
			Prompt:  "caf\xe9",
			Env:     proc.Env{"NAME=caf\xe9"},
			Spent:   &task.Usage{Cached: new(int64(0))},
			Bridge:  &agents.Bridge{URL: "http://127.0.0.1:1", Token: "token"},
		},
	}
	data, err := json.Marshal(Spec{Job: sent}.request(new(bridge.Pass)))
	require.NoError(t, err)
	var request startRequest
	require.NoError(t, json.Unmarshal(data, &request))
	received, err := request.job()
	require.NoError(t, err)
	assert.Equal(t, sent, received)
}
