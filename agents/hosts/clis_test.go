package hosts_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/hosts"
	"drover/agents/registry"
	"drover/convoy/task"
)

// setUps are ways in which people configure each CLI. env, allowed and closed have spaces between their entries.
var setUps = []struct {
	agent           task.AgentID
	name, env       string
	model           string
	files           files
	allowed, closed string
}{
	{agent: "claude", name: "as installed", allowed: "api.anthropic.com platform.claude.com", closed: "github.com downloads.claude.ai"},
	{agent: "claude", name: "on loopback", env: "ANTHROPIC_BASE_URL=http://127.0.0.1:4000", allowed: "127.0.0.1:4000 platform.claude.com", closed: "api.anthropic.com"},
	{
		agent: "claude", name: "its settings win", env: "ANTHROPIC_BASE_URL=https://shell.test",
		files:   files{".claude/settings.json": `{"env": {"ANTHROPIC_BASE_URL": "https://gateway.test/v1", "OTEL_EXPORTER_OTLP_ENDPOINT": "http://localhost:4318", "N": 5}}`},
		allowed: "gateway.test localhost:4318", closed: "shell.test api.anthropic.com",
	},
	{
		agent: "claude", name: "Bedrock by single sign-on",
		files: files{
			".claude/settings.json": `{"env": {"CLAUDE_CODE_USE_BEDROCK": 1, "AWS_PROFILE": "work"}}`,
			".aws/config":           "[profile work]\nregion = eu-west-2\nsso_session = own\n[sso-session own]\nsso_region = eu-north-1\n",
		},
		allowed: "bedrock-runtime.eu-west-2.amazonaws.com bedrock.eu-west-2.amazonaws.com oidc.eu-north-1.amazonaws.com portal.sso.eu-north-1.amazonaws.com", closed: "api.anthropic.com",
	},
	{agent: "claude", name: "Bedrock switched off", env: "CLAUDE_CODE_USE_BEDROCK=0", allowed: "api.anthropic.com", closed: "sts.amazonaws.com"},
	{
		agent: "claude", name: "Vertex", env: "CLAUDE_CODE_USE_VERTEX=true CLOUD_ML_REGION=global VERTEX_REGION_CLAUDE_HAIKU=europe-west1",
		allowed: "aiplatform.googleapis.com europe-west1-aiplatform.googleapis.com oauth2.googleapis.com", closed: "api.anthropic.com",
	},
	{agent: "claude", name: "Foundry", env: "CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_RESOURCE=Shop", allowed: "shop.services.ai.azure.com login.microsoftonline.com"},
	{
		agent: "claude", name: "MCP servers", env: "DOCS=https://docs.test",
		files: files{
			".claude.json": `{"mcpServers": {"a": {"url": "${DOCS}/mcp"}, "b": {"url": "${NONE:-http://localhost:3845}/mcp"}, "c": {"command": "c"}},
				"projects": {"/other": {"mcpServers": {"d": {"url": "https://other.test"}}}}}`,
			".claude/plugins/cache/market/own/1.0/.mcp.json": `{"mcpServers": {"e": {"url": "https://plugin.test"}}}`,
		},
		allowed: "docs.test localhost:3845 plugin.test", closed: "other.test",
	},
	{agent: "claude", name: "broken settings", files: files{".claude/settings.json": `{"env": `}, allowed: "api.anthropic.com"},

	{agent: "codex", name: "as installed", allowed: "api.openai.com chatgpt.com auth.openai.com", closed: "ab.chatgpt.com"},
	{
		agent: "codex", name: "a profile's provider",
		files: files{".codex/config.toml": `model_provider = "unused"
profile = "work"
profiles.work.model_provider = "azure"
model_providers.azure = { base_url = "https://shop.azure.test/openai" }
model_providers.unused = { base_url = "https://unused.test" }
mcp_servers.on = { url = "https://on.test/mcp" }
mcp_servers.off = { url = "https://off.test/mcp", enabled = false }
otel = { trace_exporter = "none", exporter = { otlp-http = { endpoint = "https://otel.test/v1/logs" } } }
`},
		allowed: "shop.azure.test on.test otel.test", closed: "unused.test off.test api.openai.com auth.openai.com",
	},
	{
		agent: "codex", name: "a gateway with the user's sign-in",
		files:   files{".codex/config.toml": "model_provider = \"own\"\n[model_providers.own]\nbase_url = \"http://localhost:8317/v1\"\nrequires_openai_auth = true\n"},
		allowed: "localhost:8317 auth.openai.com", closed: "api.openai.com",
	},
	{agent: "codex", name: "Ollama", files: files{".codex/config.toml": `model_provider = "ollama"`}, allowed: "localhost:11434", closed: "api.openai.com"},

	{agent: "copilot", name: "as installed", allowed: "api.github.com api.business.githubcopilot.com", closed: "telemetry.business.githubcopilot.com"},
	{agent: "copilot", name: "Enterprise", env: "GH_HOST=shop.ghe.test", allowed: "api.shop.ghe.test copilot-api.shop.ghe.test"},
	{agent: "copilot", name: "offline", env: "COPILOT_OFFLINE=true COPILOT_PROVIDER_BASE_URL=http://localhost:11434/v1", allowed: "localhost:11434", closed: "api.github.com"},

	{agent: "gemini", name: "as installed", allowed: "generativelanguage.googleapis.com cloudcode-pa.googleapis.com oauth2.googleapis.com", closed: "play.googleapis.com"},
	{
		agent: "gemini", name: "a gateway in its .env",
		files: files{
			".gemini/.env":          "# Own\nexport GOOGLE_GEMINI_BASE_URL=\"https://gateway.test\" # ours\n",
			".gemini/settings.json": "{\"security\": {\"auth\": {\"selectedType\": \"gemini-api-key\"}},\n// Ours\n\"mcpServers\": {\"a\": {\"httpUrl\": \"https://mcp.test\"}}}",
		},
		allowed: "gateway.test mcp.test", closed: "generativelanguage.googleapis.com oauth2.googleapis.com",
	},
	{
		agent: "gemini", name: "Vertex", env: "GOOGLE_CLOUD_LOCATION=europe-west4",
		files: files{".gemini/settings.json": `{"security": {"auth": {"selectedType": "vertex-ai"}}}`}, allowed: "europe-west4-aiplatform.googleapis.com",
	},
	{agent: "agy", name: "as installed", allowed: "daily-cloudcode-pa.googleapis.com oauth2.googleapis.com", closed: "play.googleapis.com"},

	{agent: "opencode", name: "as installed", allowed: "opencode.ai", closed: "api.anthropic.com"},
	{
		agent: "opencode", name: "signed in, with no model named", env: "GROQ_API_KEY=k",
		files:   files{".local/share/opencode/auth.json": `{"openai": {}, "https://written.test": {}, "github-copilot": {"enterpriseUrl": "written.test"}}`},
		allowed: "chatgpt.com auth.openai.com api.githubcopilot.com api.groq.com", closed: "written.test api.anthropic.com",
	},
	{
		agent: "opencode", name: "a model is named", model: "openrouter/qwen/coder",
		files: files{".local/share/opencode/auth.json": `{"openai": {}}`}, allowed: "openrouter.ai", closed: "api.openai.com opencode.ai",
	},
	{
		agent: "opencode", name: "providers in its settings", env: `LOCAL=http://127.0.0.1:1234 ANTHROPIC_API_KEY=k OPENCODE_CONFIG_CONTENT={"small_model":"xai/grok"}`,
		files: files{".config/opencode/opencode.jsonc": `{"model": "local/coder", /* Ours */ "provider": {
			"local": {"options": {"baseURL": "{env:LOCAL}/v1"}}, "anthropic": {"options": {"baseURL": "https://gateway.test"}},
			"amazon-bedrock": {"options": {"region": "eu-west-3"}},}, "mcp": {"a": {"type": "remote", "url": "https://mcp.test"}}}`},
		allowed: "127.0.0.1:1234 gateway.test bedrock-runtime.eu-west-3.amazonaws.com mcp.test api.x.ai", closed: "api.anthropic.com",
	},

	{
		agent: "pi", name: "signed in", model: "sonnet",
		files:   files{".pi/agent/auth.json": `{"anthropic": {"env": {"AZURE_OPENAI_BASE_URL": "https://written.test"}}, "azure": {}}`},
		allowed: "api.anthropic.com platform.claude.com", closed: "written.test pi.dev",
	},
	{
		agent: "pi", name: "providers in its settings",
		files: files{
			".pi/agent/settings.json": `{"defaultProvider": "mistral"}`, ".pi/agent/auth.json": `{"anthropic": {}}`,
			".pi/agent/models.json": `{"providers": {"ollama": {"baseUrl": "http://localhost:11434/v1", "models": [{"baseUrl": "https://model.test"}]}}}`,
		},
		allowed: "api.mistral.ai localhost:11434 model.test", closed: "api.anthropic.com",
	},
}

func TestEachCLIReachesWhatItsUserConfigured(t *testing.T) {
	for _, setUp := range setUps {
		t.Run(string(setUp.agent)+"/"+setUp.name, func(t *testing.T) {
			adapter, err := registry.All().Find(setUp.agent)
			require.NoError(t, err)
			for saved, save := range savings {
				user := hosts.User{Env: homeWith(t, setUp.files, save).With(strings.Fields(setUp.env)...)}
				needs := adapter.(agents.Networked).Hosts(user, agents.Turn{Options: task.Options{Model: setUp.model}})
				assert.Subset(t, needs.Allowed, strings.Fields(setUp.allowed), saved)
				for _, host := range strings.Fields(setUp.closed) {
					assert.NotContains(t, needs.Allowed, host, saved)
				}
				for _, host := range needs.Allowed {
					assert.Equal(t, []string{host}, hosts.Of(host), "it is one host, and no wildcard")
				}
				assert.False(t, needs.IsQuiet("github.com"), "the agent's commands can ask for it")
			}
		})
	}
}

func TestAProxyInACLIsSettingsBecomesTheSandboxsWayOut(t *testing.T) {
	for agent, content := range map[task.AgentID]files{
		"gemini": {".gemini/.env": "HTTPS_PROXY=http://proxy.test:3128"},
		"pi":     {".pi/agent/settings.json": `{"httpProxy": "http://proxy.test:3128"}`},
	} {
		adapter, err := registry.All().Find(agent)
		require.NoError(t, err)
		needs := adapter.(agents.Networked).Hosts(hosts.User{Env: homeWith(t, content, savings["plain"])}, agents.Turn{})
		assert.Contains(t, needs.Env, "HTTPS_PROXY=http://proxy.test:3128", agent)
		assert.NotContains(t, needs.Allowed, "proxy.test:3128", agent)
	}
}
