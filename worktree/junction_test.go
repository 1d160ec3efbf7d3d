//go:build unix

package worktree

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAJunctionsDataIsLaidOutAsWindowsReadsIt(t *testing.T) {
	header := "\x03\x00\x00\xa0" + "\x24\x00" + "\x00\x00"
	places := "\x00\x00\x10\x00" + "\x12\x00\x08\x00"
	target := "C\x00:\x00\\\x00\xe9\x00" + "\x00\x00"
	assert.Equal(t, []byte(header+places+"\\\x00?\x00?\x00\\\x00"+target+target), junctionData(`C:\é`))
}

func TestNodeLendsPackagesAsWindowsNeeds(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs Node.js, as make test-real does")
	}
	dir := t.TempDir()
	packages := filepath.Join(dir, "my shop & co", "node_modules")
	for name, content := range map[string]string{
		"lint/cli.sh": "echo linted", ".bin/lint": `sh "$(dirname "$0")/../lint/cli.sh"`, ".package-lock.json": "{}",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(packages, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(packages, name), []byte(content), 0o600))
	}
	hook := exec.CommandContext(t.Context(), "sh", "-ec", `mkdir "$lent"; `+lendByNode+`; sh "$lent/.bin/lint"; ls -A "$lent"; rm -rf "$lent"`)
	hook.Dir = dir
	hook.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "packages=" + packages, "lent=./node_modules"}
	output, err := hook.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, "linted\n.bin\nlint\n", string(output))
	assert.FileExists(t, filepath.Join(packages, "lint", "cli.sh"))
}
