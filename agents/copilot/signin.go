package copilot

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path/filepath"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/task"
)

// SignIn follows Copilot's order of sign-ins, which is the same on its own screen.
func (Adapter) SignIn(_ string, env proc.Env, disk agents.Disk) agents.SignIn {
	if env.Get("COPILOT_PROVIDER_BASE_URL") != "" {
		variable := firstSet(env, "COPILOT_PROVIDER_BEARER_TOKEN", custom.KeyVariable)
		if variable == "" {
			return agents.SignIn{}
		}
		return agents.SignIn{Payer: task.Payer{Kind: task.PayerKey, Variable: variable}}
	}
	// Every GitHub token draws on its account's Copilot plan.
	signIn := agents.SignIn{Payer: task.Payer{Kind: task.PayerSubscription, Variable: firstSet(env, github.KeyVariable, "GH_TOKEN", "GITHUB_TOKEN")}}
	if signIn.Payer.Variable != "" {
		return signIn
	}
	var stored struct {
		LoggedInUsers []json.RawMessage
		// Releases differ in where they put a token when there is no keychain.
		AuthTokens, CopilotTokens map[string]json.RawMessage
	}
	_ = agents.DecodeSettings(disk(cmp.Or(env.Get("COPILOT_HOME"), filepath.Join(env.Home(), ".copilot"))), "config.json", &stored)
	switch {
	case len(stored.AuthTokens)+len(stored.CopilotTokens) > 0:
	case len(stored.LoggedInUsers) > 0:
		signIn.OutOfReach = agents.InKeychain
	case signedInToGh(env, disk):
		signIn.OutOfReach = "is that of `gh`, which can push to your repositories and so stays outside the sandbox"
	default:
		return agents.SignIn{}
	}
	return signIn
}

func signedInToGh(env proc.Env, disk agents.Disk) bool {
	settings := cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Home(), ".config"))
	_, err := fs.Stat(disk(cmp.Or(env.Get("GH_CONFIG_DIR"), filepath.Join(settings, "gh"))), "hosts.yml")
	return err == nil
}

func firstSet(env proc.Env, names ...string) string {
	for _, name := range names {
		if env.Get(name) != "" {
			return name
		}
	}
	return ""
}

// SignInFiles implements [agents.SignInKeeper].
func (Adapter) SignInFiles(env proc.Env) []string {
	return agents.In(cmp.Or(env.Get("COPILOT_HOME"), "~/.copilot"), "config.json")
}
