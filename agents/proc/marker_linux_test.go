package proc

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAVariableIsFoundWholeAnywhereInALargeEnvironment(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", "echo started; read line")
	cmd.Env = []string{"FIRST=one", "LARGE=" + strings.Repeat("x", 100_000), "LAST=two"}
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)

	pid := int32(cmd.Process.Pid)
	for pair, want := range map[string]bool{"FIRST=one": true, "LAST=two": true, "LAST=tw": false, "AST=two": false} {
		assert.Equal(t, want, hasVariable(pid, pair), pair)
	}
	require.NoError(t, stdin.Close())
	_ = cmd.Wait()
	assert.False(t, hasVariable(pid, "FIRST=one"))
}
