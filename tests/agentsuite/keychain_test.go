package agentsuite_test

import (
	"bufio"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/tests/harness"
)

func TestWithoutAKeychainOnlyAccountsAreRefused(t *testing.T) {
	for name, arrange := range map[string]func(*scene){
		"no bus":     func(s *scene) { s.NeedLinux() },
		"no service": func(s *scene) { s.Bus() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "claude")
			arrange(s)
			s.Refused(s.Pipe(workKey, "account", "add", "work", "--agent", "claude"), "keychain cannot be reached")
			assert.Empty(t, s.accounts())
			assert.Empty(t, s.FilesWith(workKey))
			assert.False(t, harness.Decode[api.Diagnosis](s.World, s.Drover("doctor", "--json")).Keychain.Reachable)
			s.ready()
		})
	}
}

func TestALockedKeychain(t *testing.T) {
	s := newScene(t, "claude")
	keyring := s.Keyring()
	s.addAccount("work", workKey)
	keyring.Lock()
	s.Refused(s.Pipe(playKey, "account", "add", "play", "--agent", "claude"), "keychain is locked")
	s.Refused(s.Drover("run", "--agent", "claude", "--repo", s.repo, "--account", "work", "Do it."), "keychain is locked")
	s.Refused(s.Drover("account", "remove", "work"), "--leave-key")
	assert.Len(t, s.accounts(), 1)
	assert.Empty(t, s.FilesWith(playKey))
	s.ready()
	s.Must("account", "remove", "work", "--leave-key")
	assert.Empty(t, s.accounts())
}

func TestASilentKeychainHoldsNothingElseUp(t *testing.T) {
	s := newScene(t, "claude")
	keyring := s.Keyring()
	s.addAccount("work", workKey)

	resume := keyring.Silence()
	waiting := s.later("run", "--detach", "--agent", "claude", "--repo", s.repo, "--account", "work", "Do it.")
	s.ready()
	assert.Len(t, s.accounts(), 1)
	assert.Len(t, harness.Decode[[]api.Task](s.World, s.Drover("list", "--json")), 1, "the other task waits for its key")

	resume()
	// Whether that command got its key or gave up first depends on the computer's speed.
	waiting()
	keychain, err := s.Client().Keychain(s.Ctx)
	require.NoError(t, err)
	assert.True(t, keychain.Reachable, keychain.Detail)
}

func TestATypedKeyIsNotEchoed(t *testing.T) {
	s := newScene(t, "claude")
	s.Keyring()
	// script(1) gives the command a real terminal, and prints what that shows.
	typist := s.Command("script", "-qec", `"$DROVER" account add work --agent claude`, "/dev/null")
	typist.Env = s.Env.With("DROVER=" + s.Program)
	keys, err := typist.StdinPipe()
	require.NoError(t, err)
	stdout, err := typist.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, typist.Start())
	screen := bufio.NewReader(stdout)
	prompt, err := screen.ReadString(':')
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(prompt, "API key"), prompt)
	_, err = io.WriteString(keys, workKey+"\r")
	require.NoError(t, err)
	rest, err := io.ReadAll(screen)
	require.NoError(t, err)
	require.NoError(t, typist.Wait(), "%s", rest)
	assert.Contains(t, string(rest), "Added work")
	assert.NotContains(t, string(rest), workKey)
	_, turn := s.begin("--account", "work")
	assert.Equal(t, workKey, turn.Getenv("ANTHROPIC_API_KEY"))
}
