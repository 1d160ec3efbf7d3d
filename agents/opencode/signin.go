package opencode

import (
	"cmp"
	"path/filepath"
	"strings"

	"drover/agents"
	"drover/agents/cloud"
	"drover/agents/proc"
	"drover/convoy/task"
)

// SignIn leaves the payer to plugin.js, which also takes the lock: OpenCode has none of its own.
func (Adapter) SignIn(model string, env proc.Env, disk agents.Disk) (signIn agents.SignIn) {
	provider, _, _ := strings.Cut(cmp.Or(model, usersModel(env, disk)), "/")
	if service := cloud.ServiceOf(provider); service != "" {
		signIn = agents.ByCloud(cloud.Find(service, env, disk))
	}
	data := cmp.Or(env.Get("XDG_DATA_HOME"), filepath.Join(env.Home(), ".local", "share"))
	signIn.Renewal.Lock = filepath.Join(data, "opencode", "drover-renewal.lock")
	return signIn
}

// usersModel returns the model that the user's own settings choose, or "".
func usersModel(env proc.Env, disk agents.Disk) string {
	folder := filepath.Join(cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Home(), ".config")), "opencode")
	var settings struct{ Model string }
	for _, file := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
		_ = agents.DecodeSettings(disk(folder), file, &settings)
	}
	return settings.Model
}

// signedIn takes what plugin.js says before a request to a provider.
func (d *decoder) signedIn(e event, out *agents.Output) {
	d.provider = task.OneLine(e.SignIn.Provider, 80)
	out.PaidBy(e.SignIn.Payer())
}

// limitScope names the provider of the last request. Each has limits of its own.
func (d *decoder) limitScope() task.LimitScope {
	asked, _, _ := strings.Cut(d.turn.Model, "/")
	return task.LimitScope{Provider: cmp.Or(d.provider, asked)}
}

// SignInFiles implements [agents.SignInKeeper].
func (Adapter) SignInFiles(proc.Env) []string {
	return []string{"$XDG_DATA_HOME/opencode/auth.json"}
}
