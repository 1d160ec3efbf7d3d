package gemini

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"strings"

	"drover/agents"
	"drover/agents/cloud"
	"drover/agents/proc"
	"drover/convoy/task"
)

// The ways of signing in, as the CLI names them.
const (
	byGoogleAccount = "oauth-personal"
	byKey           = "gemini-api-key"
	byVertex        = "vertex-ai"
	byGateway       = "gateway"
	byMachine       = "compute-default-credentials"
)

const keyVariable = "GEMINI_API_KEY"

// SignIn reads the way that the user chose, which no exported key overrides.
// Google's refresh tokens can be used again, so a renewal needs no care.
func (Adapter) SignIn(_ string, env proc.Env, disk agents.Disk) agents.SignIn {
	own := disk(filepath.Join(cmp.Or(env.Get("GEMINI_CLI_HOME"), env.Home()), ".gemini"))
	var settings struct {
		Security struct{ Auth struct{ SelectedType string } }
	}
	_ = agents.DecodeSettings(own, "settings.json", &settings)
	way := settings.Security.Auth.SelectedType
	// The CLI loads its own .env into its environment.
	variables, _ := agents.ReadSettings(own, ".env")
	exported := env.Get(keyVariable) != "" || strings.Contains(string(variables), keyVariable)
	// This file stands in for the keychain where there is none.
	_, err := fs.Stat(own, "gemini-credentials.json")
	inKeychain := err != nil

	signIn := agents.SignIn{Payer: payerOf(way, exported)}
	switch {
	case way == byVertex:
		return agents.ByCloud(cloud.Find(cloud.Vertex, env, disk))
	case way == byMachine:
		signIn.OutOfReach = "is this computer's service account, which the sandbox cannot reach"
	case way == byKey && !exported && inKeychain:
		signIn.OutOfReach = agents.InKeychain
	case way == byGoogleAccount && env.Get("GEMINI_FORCE_ENCRYPTED_FILE_STORAGE") == "true" && inKeychain:
		signIn.OutOfReach = agents.InKeychain
	}
	return signIn
}

func payerOf(way string, exportedKey bool) task.Payer {
	switch {
	case way == byGoogleAccount:
		return task.Payer{Kind: task.PayerSubscription}
	case way == byVertex:
		return task.Payer{Kind: task.PayerCloud, Cloud: cloud.Vertex}
	case way == byMachine:
		return task.Payer{Kind: task.PayerCloud, Cloud: "Google Cloud"}
	case (way == byKey || way == byGateway) && exportedKey:
		return task.Payer{Kind: task.PayerKey, Variable: keyVariable}
	case way == byKey:
		return task.Payer{Kind: task.PayerKey}
	}
	return task.Payer{Kind: task.PayerUnknown}
}

// SignInFiles implements [agents.SignInKeeper].
func (Adapter) SignInFiles(env proc.Env) []string {
	return agents.In(cmp.Or(env.Get("GEMINI_CLI_HOME"), "~")+"/.gemini", "oauth_creds.json", "gemini-credentials.json")
}
