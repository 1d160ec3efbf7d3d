package opencode

import (
	"cmp"
	"slices"

	"drover/agents"
	"drover/agents/hosts"
)

// networkSettings are those that choose where OpenCode connects.
type networkSettings struct {
	Model      string
	SmallModel string `json:"small_model"`
	Agent      map[string]struct{ Model string }
	Provider   map[string]struct {
		API     string
		Options struct{ BaseURL, Endpoint, Region, Location, ResourceName, EnterpriseURL string }
	}
	MCP map[string]hosts.Server
}

// userSettings returns each of the user's own layers of settings. Later ones win.
func userSettings(user hosts.User) (layers []networkSettings) {
	files := []string{"$XDG_CONFIG_HOME/opencode/config.json"}
	for _, folder := range []string{"$XDG_CONFIG_HOME/opencode", "~/.opencode", "$OPENCODE_CONFIG_DIR", "/etc/opencode"} {
		files = append(files, agents.In(folder, "opencode.json", "opencode.jsonc")...)
	}
	for _, file := range append(files, "$OPENCODE_CONFIG") {
		var layer networkSettings
		user.ReadJSON(file, &layer)
		layers = append(layers, layer)
	}
	var inEnvironment networkSettings
	_ = hosts.DecodeJSON(user.Env.Get(contentVariable), &inEnvironment) // OpenCode says what is wrong with it.
	return append(layers, inEnvironment)
}

// Hosts has the providers that the turn, the settings or a key in the environment name.
func (Adapter) Hosts(user hosts.User, turn agents.Turn) hosts.Needs {
	// The first two serve its catalog of models.
	allowed := append([]string{"models.dev", "models.opencode.ai"}, user.Collectors()...)
	chosen := hosts.Choices{}
	for id, variable := range map[string]string{"anthropic": "ANTHROPIC_BASE_URL", "openai": "OPENAI_BASE_URL"} {
		if endpoint := user.Env.Get(variable); endpoint != "" {
			chosen[id] = hosts.Choice{Endpoint: endpoint}
		}
	}
	var model string
	var otherModels []string
	for _, layer := range userSettings(user) {
		for id, provider := range layer.Provider {
			options := provider.Options
			chosen[id] = hosts.Choice{
				Endpoint: cmp.Or(options.Endpoint, options.BaseURL, provider.API, chosen[id].Endpoint),
				Place:    cmp.Or(options.Region, options.Location, options.ResourceName, chosen[id].Place),
			}
			for _, site := range hosts.Of(options.EnterpriseURL) {
				allowed = append(allowed, site, "copilot-api."+site)
			}
		}
		model = cmp.Or(layer.Model, model)
		otherModels = append(otherModels, layer.SmallModel)
		for _, agent := range layer.Agent {
			otherModels = append(otherModels, agent.Model)
		}
		allowed = append(allowed, user.Servers(layer.MCP)...)
	}
	if !chosen.Add(user.Fill(cmp.Or(turn.Model, model))) {
		// With no sign-in at all it uses its maker's free models.
		otherModels = slices.Concat(otherModels, user.SignedIn("$XDG_DATA_HOME/opencode/auth.json"), []string{"opencode"})
	}
	for _, other := range otherModels {
		chosen.Add(user.Fill(other))
	}
	return hosts.Needs{
		Allowed: append(allowed, user.Providers(chosen)...),
		Quiet:   []string{"opencode.ai", "api.opencode.ai", "app.opencode.ai"},
		Env:     []string{"OPENCODE_DISABLE_AUTOUPDATE=1"},
	}
}
