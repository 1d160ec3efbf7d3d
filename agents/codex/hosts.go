package codex

import (
	"cmp"
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/hosts"
	"drover/agents/proc"
)

// endpoints are the settings that choose where Codex connects. A profile can set them too.
type endpoints struct {
	Provider string `toml:"model_provider"`
	OpenAI   string `toml:"openai_base_url"`
	ChatGPT  string `toml:"chatgpt_base_url"`
}

type networkSettings struct {
	endpoints
	Profile   string
	Profiles  map[string]endpoints
	Providers map[string]struct {
		BaseURL    string `toml:"base_url"`
		UsesSignIn bool   `toml:"requires_openai_auth"`
		AWS        struct{ Region string }
	} `toml:"model_providers"`
	Servers map[string]hosts.Server `toml:"mcp_servers"`
	Otel    struct {
		Logs    exporter `toml:"exporter"`
		Traces  exporter `toml:"trace_exporter"`
		Metrics exporter `toml:"metrics_exporter"`
	}
}

// exporter is the address of an OpenTelemetry collector. The setting is a word, or a table under the protocol's name.
type exporter string

func (e *exporter) UnmarshalTOML(value any) error {
	protocols, _ := value.(map[string]any)
	for _, options := range protocols {
		table, _ := options.(map[string]any)
		address, _ := table["endpoint"].(string)
		*e = exporter(address)
	}
	return nil
}

// Hosts has only the provider that the settings select, of all that they describe.
func (Adapter) Hosts(user hosts.User, _ agents.Turn) hosts.Needs {
	own := cmp.Or(user.Env.Get("CODEX_HOME"), "~/.codex")
	user.Env = user.Env.With(dotenvOf(user)...)
	var settings networkSettings
	// Later files win.
	for _, file := range []string{"/etc/codex/config.toml", own + "/config.toml", "/etc/codex/managed_config.toml"} {
		user.ReadTOML(file, &settings)
	}
	allowed := settings.providerHosts(user)
	var stored storedSignIn
	user.ReadJSON(own+"/auth.json", &stored)
	if stored.subscribed() {
		// It asks there which workspace the sign-in belongs to, even if a gateway carries the requests.
		allowed = append(allowed, "chatgpt.com")
	}
	otel := settings.Otel
	return hosts.Needs{
		Allowed: slices.Concat(allowed, user.Servers(settings.Servers), hosts.Of(string(otel.Logs), string(otel.Traces), string(otel.Metrics))),
		// It calls chatgpt.com for plugins and analytics, whichever provider serves the model.
		Quiet: []string{"chatgpt.com", "ab.chatgpt.com", "persistent.oaistatic.com"},
		Env:   dotenvWithProxy(user),
	}
}

// dotenvOf returns the variables that Codex lays over its environment. It takes none of its own from there.
func dotenvOf(user hosts.User) proc.Env {
	return user.Dotenv(cmp.Or(user.Env.Get("CODEX_HOME"), "~/.codex") + "/.env").Without("CODEX_*")
}

// dotenvWithProxy is dotenvOf if the file names a proxy, which cannot be reached from inside a
// sandbox. The file is then left out, and Drover sets its variables before the sandbox sets its own.
func dotenvWithProxy(user hosts.User) proc.Env {
	variables := dotenvOf(user)
	if hosts.Proxies(variables) == nil {
		return nil
	}
	return variables
}

func (s networkSettings) providerHosts(user hosts.User) []string {
	profile := s.Profiles[s.Profile]
	id := cmp.Or(profile.Provider, s.Provider, "openai")
	provider := s.Providers[id]
	endpoint := provider.BaseURL
	switch {
	case strings.HasPrefix(id, "amazon-bedrock"):
		return user.Bedrock(endpoint, provider.AWS.Region)
	case id == "ollama" || id == "lmstudio":
		port := "11434"
		if id == "lmstudio" {
			port = "1234"
		}
		return hosts.Of(cmp.Or(endpoint, user.Env.Get("CODEX_OSS_BASE_URL"), "localhost:"+cmp.Or(user.Env.Get("CODEX_OSS_PORT"), port)))
	case id == "openai":
		endpoint = cmp.Or(profile.OpenAI, s.OpenAI)
	case endpoint != "" && !provider.UsesSignIn:
		return hosts.Of(endpoint)
	}
	return slices.Concat(
		hosts.Endpoint(endpoint, "api.openai.com", "chatgpt.com"),
		hosts.Of(cmp.Or(profile.ChatGPT, s.ChatGPT)),
		// Only older releases heed this variable, so it adds a host and replaces none.
		user.Named("OPENAI_BASE_URL"),
		hosts.Endpoint(user.Env.Get("CODEX_REFRESH_TOKEN_URL_OVERRIDE"), "auth.openai.com"),
	)
}
