package pi

import (
	"cmp"
	"slices"

	"drover/agents"
	"drover/agents/hosts"
)

// Hosts has the providers that the turn, the settings or a key in the environment name.
func (Adapter) Hosts(user hosts.User, turn agents.Turn) hosts.Needs {
	own := cmp.Or(user.Env.Get("PI_CODING_AGENT_DIR"), "~/.pi/agent")
	allowed := slices.Concat(user.ServersIn(own+"/mcp.json"), user.Named("LLAMA_BASE_URL"))
	var models struct {
		Providers map[string]struct {
			BaseURL string
			Models  []struct{ BaseURL string }
		}
	}
	user.ReadJSON(own+"/models.json", &models)
	chosen := hosts.Choices{}
	for id, provider := range models.Providers {
		chosen[id] = hosts.Choice{Endpoint: provider.BaseURL}
		for _, model := range provider.Models {
			allowed = append(allowed, hosts.Of(user.Fill(model.BaseURL))...)
		}
	}
	var settings struct{ DefaultProvider, HTTPProxy string }
	user.ReadJSON(own+"/settings.json", &settings)
	if !chosen.Add(cmp.Or(turn.Model, settings.DefaultProvider)) {
		for _, id := range append(user.SignedIn(own+"/auth.json"), settings.DefaultProvider) {
			chosen.Add(id)
		}
	}
	needs := hosts.Needs{Allowed: append(allowed, user.Providers(chosen)...), Quiet: []string{"pi.dev"}}
	if settings.HTTPProxy != "" {
		for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY"} {
			needs.Env = append(needs.Env, name+"="+cmp.Or(user.Env.Get(name), settings.HTTPProxy))
		}
	}
	return needs
}
