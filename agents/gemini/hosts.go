package gemini

import (
	"cmp"
	"slices"

	"drover/agents"
	"drover/agents/hosts"
)

// Hosts follows the kind of sign-in that the settings select.
func (Adapter) Hosts(user hosts.User, _ agents.Turn) hosts.Needs {
	home := cmp.Or(user.Env.Get("GEMINI_CLI_HOME"), "~")
	user = user.WithDotenv(home + "/.gemini/.env").WithDotenv(home + "/.env")
	var settings struct {
		Security  struct{ Auth struct{ SelectedType string } }
		Telemetry struct{ OTLPEndpoint string }
		Servers   map[string]hosts.Server `json:"mcpServers"`
	}
	// Later files win.
	for _, file := range []string{"/etc/gemini-cli/system-defaults.json", home + "/.gemini/settings.json", "/etc/gemini-cli/settings.json"} {
		user.ReadJSON(file, &settings)
	}
	return hosts.Needs{
		Allowed: slices.Concat(
			providerHosts(user, settings.Security.Auth.SelectedType),
			user.Servers(settings.Servers), user.ServersIn(user.Glob(home+"/.gemini/extensions/*/gemini-extension.json")...),
			hosts.Of(settings.Telemetry.OTLPEndpoint), user.Named("GEMINI_TELEMETRY_OTLP_ENDPOINT"), user.Collectors(),
		),
		Quiet: []string{"play.googleapis.com"},
		Env:   hosts.Proxies(user.Env),
	}
}

func providerHosts(user hosts.User, signIn string) []string {
	withKey := hosts.Endpoint(user.Env.Get("GOOGLE_GEMINI_BASE_URL"), "generativelanguage.googleapis.com")
	withAccount := append(hosts.Endpoint(user.Env.Get("CODE_ASSIST_ENDPOINT"), "cloudcode-pa.googleapis.com"), hosts.GoogleSignIn()...)
	vertex := user.Vertex(user.Env.Get("GOOGLE_VERTEX_BASE_URL"))
	switch signIn {
	case "gemini-api-key":
		return withKey
	case "oauth-personal":
		return withAccount
	case "vertex-ai":
		return vertex
	}
	// The CLI chooses by its environment then.
	return slices.Concat(withKey, withAccount, vertex)
}
