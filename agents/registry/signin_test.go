package registry

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents"
	"drover/agents/cloud"
	"drover/agents/proc"
	"drover/convoy/task"
)

// user is one user's home and shell.
type user struct {
	agent task.AgentID
	model string
	env   []string
	files map[string]string
}

// signIn returns the sign-in, with the paths of its cloud account relative to the home.
func (u user) signIn(t *testing.T) agents.SignIn {
	home := t.TempDir()
	for name, content := range u.files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(content), 0o600))
	}
	adapter, err := All().Find(u.agent)
	require.NoError(t, err)
	signIn := agents.SignInOf(adapter, u.model, proc.Env(u.env).With("HOME="+home, "USERPROFILE="+home))
	for i, path := range signIn.Cloud.Read {
		signIn.Cloud.Read[i] = strings.TrimPrefix(filepath.ToSlash(path), filepath.ToSlash(home)+"/")
	}
	return signIn
}

const (
	claudeKey  = "ANTHROPIC_API_KEY=sk-ant-api03-0123456789abcdefghij"
	claudePlan = `{"claudeAiOauth":{"refreshToken":"r","expiresAt":1000}}`
	declined   = `{"customApiKeyResponses":{"rejected":["0123456789abcdefghij"]}}`
	approved   = `{"customApiKeyResponses":{"approved":["0123456789abcdefghij"]}}`
	codexPlan  = `{"OPENAI_API_KEY":null,"tokens":{"refresh_token":"r"}}`
	awsProfile = "\ufeff[default]\r\nsso_session = work\r\n[profile vault]\r\ncredential_process = aws-vault export\r\n"
)

func TestAnExportedKeyNeverReplacesTheChosenSubscription(t *testing.T) {
	claude := func(answers string, env ...string) user {
		return user{agent: "claude", env: append(env, claudeKey), files: map[string]string{".claude/.credentials.json": claudePlan, ".claude.json": answers}}
	}
	codex := func(settings, stored string) user {
		return user{agent: "codex", env: []string{"CODEX_API_KEY=k"}, files: map[string]string{".codex/config.toml": settings, ".codex/auth.json": stored}}
	}
	const gateway = "ANTHROPIC_BASE_URL=https://gateway.test"
	longHistory := `{"projects":"` + strings.Repeat("x", 2<<20) + `",` + approved[1:]
	for name, c := range map[string]struct {
		user
		paid string
	}{
		"declined":                 {claude(declined), "subscription (ANTHROPIC_API_KEY was not used)"},
		"declined, with a gateway": {claude("\ufeff"+declined, gateway), "subscription (ANTHROPIC_API_KEY was not used)"},
		"never asked":              {claude("{}"), "subscription (ANTHROPIC_API_KEY was not used)"},
		"never asked, a gateway's": {claude("{}", gateway), "API key in ANTHROPIC_API_KEY"},
		"approved":                 {claude(longHistory), "API key in ANTHROPIC_API_KEY"},
		"no subscription":          {user{agent: "claude", env: []string{claudeKey}}, "API key in ANTHROPIC_API_KEY"},
		"a long-lived token":       {user{agent: "claude", env: []string{claudeKey, "CLAUDE_CODE_OAUTH_TOKEN=t"}}, "subscription in CLAUDE_CODE_OAUTH_TOKEN (ANTHROPIC_API_KEY was not used)"},
		"a gateway's token":        {claude(approved, "ANTHROPIC_AUTH_TOKEN=t"), "API key in ANTHROPIC_AUTH_TOKEN"},
		"ChatGPT":                  {codex("", codexPlan), "subscription (CODEX_API_KEY was not used)"},
		"a stored key":             {codex("", `{"OPENAI_API_KEY":"stored"}`), "API key in CODEX_API_KEY"},
		"another provider's key":   {codex("model_provider = 'mine'\nmodel_providers.mine.env_key = 'CODEX_API_KEY'", codexPlan), "API key in CODEX_API_KEY"},
		"a GitHub token":           {user{agent: "copilot", env: []string{"GH_TOKEN=t"}}, "subscription in GH_TOKEN"},
	} {
		assert.Equal(t, c.paid, c.signIn(t).Payer.String(), name)
	}
}

func TestACloudIsOpenedOnlyToACLIThatIsSetToUseIt(t *testing.T) {
	aws := []string{".aws/config", ".aws/credentials"}
	google := []string{".config/gcloud/application_default_credentials.json"}
	for name, c := range map[string]struct {
		user
		service string
		opened  []string
	}{
		"not set":           {user{agent: "claude", env: []string{"AWS_PROFILE=default", "CLAUDE_CODE_USE_BEDROCK=0"}}, "", nil},
		"by a variable":     {user{agent: "claude", env: []string{"CLAUDE_CODE_USE_BEDROCK=1"}}, cloud.Bedrock, aws},
		"by the settings":   {user{agent: "claude", files: map[string]string{".claude/settings.json": `{"env":{"CLAUDE_CODE_USE_VERTEX":1}}`}}, cloud.Vertex, google},
		"with its own key":  {user{agent: "claude", env: []string{"CLAUDE_CODE_USE_BEDROCK=true", "AWS_BEARER_TOKEN_BEDROCK=t"}}, cloud.Bedrock, aws[:1]},
		"through a gateway": {user{agent: "claude", env: []string{"CLAUDE_CODE_USE_BEDROCK=1", "CLAUDE_CODE_SKIP_BEDROCK_AUTH=1"}}, cloud.Bedrock, nil},
		"codex":             {user{agent: "codex", files: map[string]string{".codex/config.toml": "model_provider = 'amazon-bedrock'"}}, cloud.Bedrock, aws},
		"gemini":            {user{agent: "gemini", files: map[string]string{".gemini/settings.json": `{"security":{"auth":{"selectedType":"vertex-ai"}}}`}}, cloud.Vertex, google},
		"opencode":          {user{agent: "opencode", files: map[string]string{".config/opencode/opencode.jsonc": `{"model":"google-vertex/x"} // mine`}}, cloud.Vertex, google},
		"pi":                {user{agent: "pi", model: "amazon-bedrock/x"}, cloud.Bedrock, aws},
		"pi, another model": {user{agent: "pi", model: "openai/x", files: map[string]string{".pi/agent/settings.json": `{"defaultProvider":"amazon-bedrock"}`}}, "", nil},
	} {
		account := c.signIn(t).Cloud
		assert.Equal(t, c.service, account.Service, name)
		assert.Equal(t, c.opened, account.Read, name)
	}
}

func TestASignInThatTheSandboxCannotReachIsNamed(t *testing.T) {
	copilot := map[string]string{".copilot/config.json": "// Managed by Copilot.\n" + `{"loggedInUsers":[{"login":"me"}]}`}
	gemini := map[string]string{".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}}}`}
	bedrock := func(profile string) user {
		return user{agent: "claude", env: []string{"CLAUDE_CODE_USE_BEDROCK=1", "AWS_PROFILE=" + profile}, files: map[string]string{".aws/config": awsProfile}}
	}
	for name, c := range map[string]struct {
		user
		cause string
	}{
		"copilot":              {user{agent: "copilot", files: copilot}, "keychain"},
		"copilot with a token": {user{agent: "copilot", files: copilot, env: []string{"GH_TOKEN=t"}}, ""},
		"copilot through gh":   {user{agent: "copilot", files: map[string]string{".config/gh/hosts.yml": ""}}, "`gh`"},
		"codex":                {user{agent: "codex", files: map[string]string{".codex/config.toml": "cli_auth_credentials_store = 'keyring'"}}, "keychain"},
		"codex with a file":    {user{agent: "codex", files: map[string]string{".codex/config.toml": "cli_auth_credentials_store = 'auto'", ".codex/auth.json": codexPlan}}, ""},
		"gemini":               {user{agent: "gemini", files: gemini}, "keychain"},
		"gemini with a key":    {user{agent: "gemini", files: gemini, env: []string{"GEMINI_API_KEY=k"}}, ""},
		"a key's helper":       {user{agent: "claude", files: map[string]string{".claude/settings.json": `{"apiKeyHelper":"pass key"}`}}, "apiKeyHelper"},
		"single sign-on":       {bedrock("default"), ""},
		"a profile's program":  {bedrock("vault"), "credential_process"},
		"the computer's role":  {bedrock("none"), "role"},
		"signed out":           {user{agent: "copilot"}, ""},
	} {
		why := c.signIn(t).OutOfReach
		assert.Contains(t, why, c.cause, name)
		assert.Equal(t, c.cause == "", why == "", name)
	}
}

func TestAUsageLimitNamesWhatItCovers(t *testing.T) {
	claude := func(kind string) string {
		return `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":9,"rateLimitType":"` + kind + `"}}
{"type":"result","is_error":true,"api_error_status":429}`
	}
	codex := func(limit string) string {
		return `{"method":"account/rateLimits/updated","params":{"rateLimits":{` + limit + `,"primary":{"usedPercent":100,"resetsAt":9}}}}
{"method":"turn/completed","params":{"turn":{"status":"failed","error":{"codexErrorInfo":"usageLimitExceeded"}}}}`
	}
	for _, c := range []struct {
		agent  task.AgentID
		stdout string
		scope  task.LimitScope
	}{
		{"claude", claude("seven_day_opus"), task.LimitScope{Family: "opus"}},
		{"claude", claude("seven_day"), task.LimitScope{}},
		{"codex", codex(`"limitId":"codex"`), task.LimitScope{}},
		{"codex", codex(`"limitId":"codex_other","limitName":"GPT-Spark"`), task.LimitScope{Model: "GPT-Spark"}},
		{"opencode", `{"type":"drover_sign_in","signIn":{"provider":"openai"}}
{"type":"error","error":{"name":"APIError","data":{"statusCode":429}}}`, task.LimitScope{Provider: "openai"}},
	} {
		adapter, err := All().Find(c.agent)
		require.NoError(t, err)
		verdict, err := agents.Verify(adapter, agents.Recording{Stdout: strings.NewReader(c.stdout)})
		require.NoError(t, err)
		assert.Equal(t, task.Quota, verdict.Reason, c.stdout)
		assert.Equal(t, c.scope, verdict.LimitScope, c.stdout)
	}
}
