package sandbox

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStandInKeepsOnlyWhatIsShared(t *testing.T) {
	b := newBox(t)
	b.write("cli/config", "cli/token", "cli/hooks/one", "cli/talks/mine/old", "cli/talks/theirs/old", "dotfiles/linked", "data/history", "data/cache/plugin")
	require.NoError(t, os.Symlink(b.at("dotfiles/linked"), b.at("cli/linked")))
	b.policy = b.policy.With(Policy{
		StandIns: []string{b.at("cli"), b.at("data/cache"), b.at("data/history")},
		Read:     []string{b.at("cli/config"), b.at("cli/hooks"), b.at("cli/linked"), b.at("data/cache/plugin")},
		Write:    []string{b.at("cli/token"), b.at("cli/talks/mine"), b.at("data")},
	})
	b.try([]string{
		"cd ~/cli && cat config linked hooks/one ../data/cache/plugin",
		"cd ~/cli && echo mine >config.new && mv config.new config && echo mine >missing && echo mine >../data/cache/plugin",
		"cd ~/cli && echo renewed >token && echo said >talks/mine/new",
	}, []string{"echo mine >~/cli/hooks/two", "echo mine >~/cli/linked", "test -e ~/cli/talks/theirs", "test -s ~/data/history"})

	for name, want := range map[string]string{
		"cli/config": "the user's", "dotfiles/linked": "the user's", "data/cache/plugin": "the user's", "data/history": "the user's",
		"cli/token": "renewed\n", "cli/talks/mine/new": "said\n",
	} {
		content, err := os.ReadFile(b.at(name))
		require.NoError(t, err)
		assert.Equal(t, want, string(content), name)
	}
	assert.NoFileExists(t, b.at("cli/missing"))
}
