//go:build unix

package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
)

func TestGrantsLeaveOutWhatIsHidden(t *testing.T) {
	root := resolved(t.TempDir())
	at := func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(root, name))
		}
		return paths
	}
	for _, folder := range at("opt/tool", "opt/data/private", "opt/data/worktrees/mine", "opt/data/worktrees/other", "cache", "elsewhere", "dotfiles") {
		require.NoError(t, os.MkdirAll(folder, 0o700))
	}
	for link, target := range map[string]string{"opt/shortcut": "elsewhere", "cache/bin": "elsewhere", "into-data": "opt/data/private", "settings": "dotfiles"} {
		require.NoError(t, os.Symlink(at(target)[0], at(link)[0]))
	}
	policy := Policy{
		Read:   append(at("opt", "opt/data", "cache/bin", "into-data", "settings", "missing"), "", "."),
		Write:  at("cache", "opt/data/worktrees/mine"),
		Hidden: at("opt/data"),
	}
	granted := map[string]access{}
	for _, g := range policy.grants() {
		granted[strings.TrimPrefix(g.path, root+"/")] = g.access
	}
	assert.Equal(t, map[string]access{"opt/tool": reading, "dotfiles": reading, "cache": writing, "opt/data/worktrees/mine": writing}, granted)
}

func TestAFolderOnThePathNeverOpensTheHome(t *testing.T) {
	home := filepath.Join(resolved(t.TempDir()), "home")
	for _, folder := range []string{".ssh", "papers", ".local/bin", ".local/share/mail"} {
		require.NoError(t, os.MkdirAll(filepath.Join(home, folder), 0o700))
	}
	env := proc.Env{"HOME=" + home, "PATH=" + strings.Join([]string{home, filepath.Dir(home), home + "/.local/bin", "bin"}, ":")}
	assert.Equal(t, []grant{{home + "/.local/bin", true, reading}}, tools(env).grants())
}

func TestAPathCannotAddRulesToASeatbeltProfile(t *testing.T) {
	profile := seatbeltProfile([]grant{{path: `/a\") (allow default`, folder: true, access: reading}}, nil)
	assert.Equal(t, `(allow file-read* (subpath "/a\\\") (allow default"))`+"\n"+seatbeltKeychains, strings.TrimPrefix(profile, seatbeltBase))
}

func TestSeatbeltOpensTheSecurityServerButNoKeychainsFile(t *testing.T) {
	profile := seatbeltProfile([]grant{{path: "/Library", folder: true, access: writing}}, nil)
	assert.NotContains(t, profile, "com.apple.SecurityServer")
	assert.Greater(t, strings.Index(profile, "/Library/Keychains"), strings.LastIndex(profile, "(allow "), "the last rule that matches wins")
}
