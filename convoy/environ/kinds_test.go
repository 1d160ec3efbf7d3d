//go:build unix

package environ

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/agents/proc"
)

func TestOnlyWhatCannotBeSecretIsWritten(t *testing.T) {
	for pair, want := range map[string]bool{
		"PATH=.:/usr/bin": true, "JAVA_HOME=/usr/lib/jvm/gone": true, "CI=true": true, "NODE_ENV=test": true, "EMPTY_TOKEN=": true,
		"https_proxy=http://proxy.example:3128": true, "OPENAI_BASE_URL=http://localhost:8080/v1": true, "SSH_AUTH_SOCK=/usr/agent.1": true,
		"GIT_AUTHOR_NAME=Ada": true,
		"A_PASSWORD=x":        false, "ANYTHING=hunter2": false, "PIN=1234": false, "S3=/wJalrXUtnFEMI/K7MDENG": false,
		"https_proxy=http://me:pw@proxy.example": false, "HOOK=https://hooks.example/T0/B0/abc": false, "GOFLAGS=-x=https://me:pw@host": false,
	} {
		name, value, _ := strings.Cut(pair, "=")
		assert.Equal(t, want, mayBeWritten(name, value), pair)
	}
}

func TestSmallSettingsAreWrittenUnlessTheirNamesSaySecret(t *testing.T) {
	for _, pair := range []string{
		"JOBS=4", "PORT=3000", "HEAP=512m", "TIMEOUT=2.5s", "MAX_THINKING_TOKENS=32000", "TERRAFORM=1.9.2", "LOG=debug", "CARGO_TERM_COLOR=always",
		"BAT_THEME=Monokai Extended", "DOCKER_DEFAULT_PLATFORM=linux/amd64", "NODE_OPTIONS=--max-old-space-size=4096 --no-warnings", "JAVA_OPTS=-Xmx2g",
	} {
		name, value, _ := strings.Cut(pair, "=")
		assert.True(t, mayBeWritten(name, value), pair)
	}
	for _, pair := range []string{
		"SIM_PIN=1234", "DB_PW=1234", "PASSCODE=1234", "DOOR_CODE=1234", "PGPASSWORD=test", "API_KEY=42", "OTP=12345", "ANYTHING=123456",
		"SECRET_LEVEL=hunter2", "OPTS=--password=1234", "OPTS=-p1234", "DEPLOY_ENV=a-value-that-is-far-too-long-for-a-choice",
	} {
		name, value, _ := strings.Cut(pair, "=")
		assert.False(t, mayBeWritten(name, value), pair)
	}
}

func TestAnEditorsSessionIsNotKeptButItsKeyIs(t *testing.T) {
	for name, want := range map[string]bool{
		"CURSOR_TRACE_ID": true, "CLAUDE_CODE_SSE_PORT": true, "GEMINI_CLI_IDE_SERVER_PORT": true, "__INTELLIJ_COMMAND_HISTFILE__": true, "NVIM": true,
		"CURSOR_API_KEY": false, "CLAUDE_CODE_OAUTH_TOKEN": false, "GEMINI_API_KEY": false,
	} {
		assert.Equal(t, want, transient().MatchString(name), name)
	}
}

func TestSecretsSpareOrdinaryWords(t *testing.T) {
	assert.Equal(t, []string{"ghp_made-up-token", "app:s3cret", "s3cret"}, Secrets(proc.Env{
		"GH_TOKEN=ghp_made-up-token", "DATABASE_URL=postgres://app:s3cret@db/app",
		"PGPASSWORD=postgres", "MAX_TOKENS=12345678", "API_KEY=x", "SSH_KEY=/usr/key.pem", "GIT_CONFIG_KEY_0=commit.gpgSign",
	}))
}

func TestTheSessionHasNothingOfTheShell(t *testing.T) {
	assert.Equal(t, proc.Env{"HOME=/home/ada", "SSH_AUTH_SOCK=/run/agent"}, Neutral(proc.Env{
		"HOME=/home/ada", "PATH=/shop/.venv/bin", "VIRTUAL_ENV=/shop/.venv", "LC_API_KEY=x", "HTTPS_PROXY=http://proxy", "GH_TOKEN=x",
		"NOTE=a\nHOME=b", "DROVER_TASK=1", "SSH_AUTH_SOCK=/run/agent",
	}))
}

func TestOnlySecretVariablesAreSearchedFor(t *testing.T) {
	assert.Equal(t, proc.Env{"DATABASE_URL=postgres://app:s3cret@db/app", "LICENCE=k9x2mq7vz4tp", "STRIPE_SECRET=plainish-Pass-2024"}, secretVariables(proc.Env{
		"STRIPE_SECRET=plainish-Pass-2024", "DATABASE_URL=postgres://app:s3cret@db/app", "LICENCE=k9x2mq7vz4tp",
		"PWD=/shop", "OLDPWD=/blog", "SSH_AUTH_SOCK=/usr/agent.1", "XAUTHORITY=/run/xauth_k9x2", "KEYTIMEOUT=100000", "GIT_COMMIT=0a1b2c3d4e5f6a7b",
		"GPG_KEY=0A1B2C3D4E5F6A7B", "GPG_KEYS=0A1B2C3D4E5F6A7B 1B2C", "STARSHIP_SESSION_KEY=1234567890", "GIT_CONFIG_KEY_0=commit.gpgSign",
	}, []string{"LICENCE"}))
}
