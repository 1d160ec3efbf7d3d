package tasks_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/sandbox"
	"drover/convoy/environ"
	"drover/convoy/internal/enginetest"
	"drover/convoy/task"
)

func TestASignInInTheKeychainMakesTheDefaultModeEdit(t *testing.T) {
	require.NoError(t, sandbox.Complete())
	f := enginetest.New(t)
	f.SetDefaultMode("")
	modeOf := func(account string, exported ...string) task.Mode {
		mode, err := f.Roster.DefaultMode(environ.WithCaller(f.Ctx, f.Env.With(exported...)), task.Login{Agent: "copilot", Account: account})
		require.NoError(t, err)
		return mode
	}
	assert.Equal(t, task.ModeFull, modeOf(""))

	f.Write(f.UserHome, enginetest.Files{".copilot/config.json": `{"loggedInUsers":[{"login":"me"}]}`})
	assert.Equal(t, task.ModeEdit, modeOf(""))
	assert.Equal(t, task.ModeFull, modeOf("work"))
	assert.Equal(t, task.ModeFull, modeOf("", "COPILOT_GITHUB_TOKEN=made-up"))
	agent, err := f.Roster.SettledAgent(f.Ctx, "copilot")
	require.NoError(t, err)
	assert.Contains(t, agent.WhyNotFull, "the sign-in of GitHub Copilot is in the system's keychain")
}
