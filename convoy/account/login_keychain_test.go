//go:build unix

package account

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
)

func TestAPrivateHomeFindsTheLoginKeychainAndNeverDeletesIt(t *testing.T) {
	const login = "Library/Keychains/login.keychain-db"
	user := t.TempDir()
	var a Account
	a.Home = t.TempDir()
	require.NoError(t, a.linkKeychain(proc.Env{"HOME=" + user}))
	assert.NoDirExists(t, a.path("Library"), "a user with no such keychain gets no link")

	for _, home := range []string{user, a.Home} {
		require.NoError(t, os.MkdirAll(filepath.Join(home, filepath.Dir(login)), 0o700))
	}
	require.NoError(t, os.WriteFile(filepath.Join(user, login), nil, 0o600))
	for range 2 {
		require.NoError(t, a.linkKeychain(proc.Env{"HOME=" + user}))
		assert.FileExists(t, a.path(login))
	}

	require.NoError(t, os.RemoveAll(a.Home))
	assert.FileExists(t, filepath.Join(user, login))
}
