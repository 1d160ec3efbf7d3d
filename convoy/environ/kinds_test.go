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
