//go:build unix

package environment_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestATaskFromTheWindowGetsItsProjectsVariables(t *testing.T) {
	s := newShop(t)
	keyring := s.Keyring()
	_, err := exec.LookPath("direnv")
	require.NoError(t, err, "`.ci/packages direnv` installs it")
	s.commit(".envrc", "export FROM_DIRENV=$PWD/src MODE=direnv\n")
	s.Must("env", "set", "--repo", s.repo, "MODE=staging")
	require.Zero(t, s.Pipe(password+"\n", "env", "set", "--repo", s.repo, "DB").Code)
	assert.Equal(t, "DB (in the keychain)\nMODE=staging\n", s.Must("env", "list", "--repo", s.repo))
	s.Refuses("letters, digits and _", "env", "set", "--repo", s.repo, "my name=x")

	s.Write(filepath.Join(s.Home, ".profile"), "export HTTPS_PROXY=http://127.0.0.1:1 AWS_SECRET_ACCESS_KEY=$(echo made)-up-aws ANTHROPIC_API_KEY=billed OTHER=x\n")
	assert.Contains(t, s.Must("env", "import"), "HTTPS_PROXY")
	s.Must("quit")

	id := s.startInWindow(`test "$MODE" = staging`)
	turn := s.work(id)
	for name, want := range map[string]string{
		"MODE": "staging", "DB": password, "HTTPS_PROXY": "http://127.0.0.1:1", "AWS_SECRET_ACCESS_KEY": "made-up-aws",
		"ANTHROPIC_API_KEY": "", "OTHER": "", "FROM_DIRENV": "",
	} {
		assert.Equal(t, want, turn.Getenv(name), name)
	}
	assert.Contains(t, s.Must("show", string(id)), "direnv allow")

	s.sh("direnv allow")
	s.Must("continue", "--detach", string(id), "More")
	turn = s.work(id)
	assert.Equal(t, filepath.Join(turn.Dir, "src"), turn.Getenv("FROM_DIRENV"))
	assert.Equal(t, "staging", turn.Getenv("MODE"))
	assert.Empty(t, s.work(s.start()).Getenv("DB"), "a task from the command line has its shell's alone")

	s.Must("quit")
	assert.Empty(t, append(s.FilesWith(password), s.FilesWith("made-up-aws")...))
	keyring.Clear()
	assert.Contains(t, s.Settled(s.startInWindow(), task.NeedsAttention, task.SetupFailed).Detail, "cannot be read")
}
