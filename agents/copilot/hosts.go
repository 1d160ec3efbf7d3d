package copilot

import (
	"cmp"
	"slices"

	"drover/agents"
	"drover/agents/hosts"
)

// Hosts has GitHub's, or those of the user's own GitHub Enterprise. With another
// provider the CLI still signs in to GitHub, unless it is offline.
func (Adapter) Hosts(user hosts.User, _ agents.Turn) hosts.Needs {
	own := cmp.Or(user.Env.Get("COPILOT_HOME"), "~/.copilot")
	needs := hosts.Needs{
		Allowed: slices.Concat(user.Named("COPILOT_PROVIDER_BASE_URL"), user.ServersIn(own+"/mcp-config.json"), user.Collectors()),
		Quiet:   []string{"*.githubcopilot.com", "cafe.github.com", "collector.github.com", "default.exp-tas.com"},
		Env:     []string{"COPILOT_AUTO_UPDATE=false"},
	}
	if user.IsOn("COPILOT_OFFLINE") {
		return needs
	}
	needs.Allowed = slices.Concat(needs.Allowed, hosts.Endpoint(user.Env.Get("COPILOT_API_URL"), hosts.Copilot()...), []string{"api.github.com"})
	var config struct {
		User struct{ Host string } `json:"lastLoggedInUser"`
	}
	user.ReadJSON(own+"/config.json", &config)
	for _, site := range hosts.Of(user.Env.Get("COPILOT_GH_HOST"), user.Env.Get("GH_HOST"), config.User.Host) {
		if site != "github.com" {
			needs.Allowed = append(needs.Allowed, hosts.Of(site, "api."+site, "copilot-api."+site)...)
			needs.Quiet = append(needs.Quiet, "copilot-telemetry-service."+site)
		}
	}
	return needs
}
