package claude

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/hosts"
	"drover/agents/proc"
	"drover/agents/sandbox"
)

// Hosts follows the environment, over which the CLI lays the "env" of its settings.
func (Adapter) Hosts(user hosts.User, _ agents.Turn) hosts.Needs {
	own := cmp.Or(user.Env.Get("CLAUDE_CONFIG_DIR"), "~/.claude")
	account := cmp.Or(user.Env.Get("CLAUDE_CONFIG_DIR"), "~") + "/.claude.json"
	// Later files win.
	files := []string{account, own + "/settings.json"}
	for _, managed := range []string{"/etc/claude-code", "/Library/Application Support/ClaudeCode"} {
		files = append(files, managed+"/managed-settings.json")
		files = append(files, user.Glob(managed+"/managed-settings.d/*.json")...)
	}
	servers := slices.Concat([]string{account, "/etc/claude-code/managed-mcp.json"}, user.Glob(own+"/plugins/cache/*/*/*/.mcp.json"))
	variables := variablesIn(user, files)
	user.Env = user.Env.With(variables...)
	needs := hosts.Needs{
		Allowed: slices.Concat(providerHosts(user), user.ServersIn(servers...), user.Collectors()),
		Quiet: []string{
			// It calls its maker whichever provider serves the model.
			"api.anthropic.com", "mcp-proxy.anthropic.com", "statsig.anthropic.com", "downloads.claude.ai",
			"http-intake.logs.us5.datadoghq.com", "browser-intake-us5-datadoghq.com",
		},
		Env: []string{"CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1", "DISABLE_AUTOUPDATER=1"},
	}
	if proxies := hosts.Proxies(variables); proxies != nil && sandbox.Complete() == nil {
		needs.Env = append(needs.Env, proxies...)
		needs.Args = keepSandboxProxy
	}
	return needs
}

// keepSandboxProxy overrules the proxy in the user's settings, which cannot be reached from inside.
func keepSandboxProxy(inside proc.Env) []string {
	env := map[string]string{"ALL_PROXY": "", "all_proxy": ""}
	for _, pair := range hosts.Proxies(inside) {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return []string{"--settings", fullSettings(env)}
}

func variablesIn(user hosts.User, files []string) (pairs []string) {
	for _, file := range files {
		// People write numbers and booleans here too.
		var settings struct{ Env map[string]json.RawMessage }
		user.ReadJSON(file, &settings)
		for name, raw := range settings.Env {
			value := string(raw)
			_ = json.Unmarshal(raw, &value)
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}

func providerHosts(user hosts.User) []string {
	get := user.Env.Get
	switch {
	case user.IsOn("CLAUDE_CODE_USE_BEDROCK"), user.IsOn("CLAUDE_CODE_USE_MANTLE"), user.IsOn("CLAUDE_CODE_USE_ANTHROPIC_AWS"):
		amazon := user.Bedrock(get("ANTHROPIC_BEDROCK_BASE_URL"), get("ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION"))
		return append(amazon, user.Named("ANTHROPIC_BEDROCK_MANTLE_BASE_URL", "ANTHROPIC_AWS_BASE_URL")...)
	case user.IsOn("CLAUDE_CODE_USE_VERTEX"):
		regions := []string{cmp.Or(get("CLOUD_ML_REGION"), "us-east5")}
		for _, pair := range user.Env {
			if name, region, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "VERTEX_REGION_") {
				regions = append(regions, region)
			}
		}
		return user.Vertex(get("ANTHROPIC_VERTEX_BASE_URL"), regions...)
	case user.IsOn("CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD"):
		return user.Vertex(cmp.Or(get("ANTHROPIC_GOOGLE_CLOUD_BASE_URL"), "claude.googleapis.com"))
	case user.IsOn("CLAUDE_CODE_USE_FOUNDRY"):
		return user.Azure(get("ANTHROPIC_FOUNDRY_BASE_URL"), get("ANTHROPIC_FOUNDRY_RESOURCE"))
	}
	// A subscription is renewed at the same place when a gateway carries the requests.
	return slices.Concat(
		hosts.Endpoint(get("ANTHROPIC_BASE_URL"), "api.anthropic.com", "mcp-proxy.anthropic.com"),
		hosts.Endpoint(get("CLAUDE_CODE_CUSTOM_OAUTH_URL"), "platform.claude.com", "console.anthropic.com", "claude.ai"),
	)
}
