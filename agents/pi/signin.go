package pi

import (
	"cmp"
	"path/filepath"
	"strings"

	"drover/agents"
	"drover/agents/cloud"
	"drover/agents/proc"
)

// SignIn leaves the payer to extension.js. A stored sign-in outranks an exported key in Pi.
func (Adapter) SignIn(model string, env proc.Env, disk agents.Disk) (signIn agents.SignIn) {
	own := cmp.Or(env.Get("PI_CODING_AGENT_DIR"), filepath.Join(env.Home(), ".pi", "agent"))
	provider, _, named := strings.Cut(model, "/")
	if !named {
		var settings struct{ DefaultProvider string }
		_ = agents.DecodeSettings(disk(own), "settings.json", &settings)
		provider = settings.DefaultProvider
	}
	if service := cloud.ServiceOf(provider); service != "" {
		signIn = agents.ByCloud(cloud.Find(service, env, disk))
	}
	signIn.Renewal.Lock = filepath.Join(own, "auth.json.lock")
	return signIn
}

// SignInFiles implements [agents.SignInKeeper].
func (Adapter) SignInFiles(env proc.Env) []string {
	return agents.In(cmp.Or(env.Get("PI_CODING_AGENT_DIR"), "~/.pi/agent"), "auth.json")
}
