package agents

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/agents/proc"
	"drover/agents/sandbox"
)

func TestARenewalOutsideLoadsNothingThatTheAgentCanWrite(t *testing.T) {
	path := func(folders ...string) string { return "PATH=" + strings.Join(folders, string(os.PathListSeparator)) }
	env := proc.Env{"HOME=/home/me", path("/trees/a/bin", "/usr/bin", "/data/stand-ins/a"), "NODE_OPTIONS=--require /trees/a/x.js", "HTTPS_PROXY=http://proxy.test"}
	turn := sandbox.Policy{Write: []string{"/trees/a"}, Read: []string{"/data/stand-ins/a"}}
	want := proc.Env{"HOME=/home/me", "HTTPS_PROXY=http://proxy.test", path("/usr/bin", "tools")}
	assert.Equal(t, want, outsideEnv(env, turn, "tools/codex"))
}
