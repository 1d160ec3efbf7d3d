package forge

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
	"drover/worktree"
)

var noTools = Tools{Env: func(context.Context) (proc.Env, error) { return nil, nil }}

func remote(name, path, resolved string) worktree.RemoteConfig {
	return worktree.RemoteConfig{Name: name, URLs: []string{"https://github.com/" + path}, Resolved: resolved}
}

func TestTheDefaultDestination(t *testing.T) {
	type remotes = []worktree.RemoteConfig
	fork := remote("origin", "me/r", "")
	upstream := remote("upstream", "up/r", "")
	team := remote("team", "team/r", "")
	for _, c := range []struct {
		name, followed, want string
		remotes              remotes
	}{
		{"a colleague's remote", "origin", "me/r", remotes{team, fork}},
		{"upstream", "origin", "up/r", remotes{fork, team, upstream}},
		{"the remote that the target follows", "team", "team/r", remotes{fork, team, upstream}},
		{"a marked remote", "upstream", "team/r", remotes{fork, remote("team", "team/r", "base"), upstream}},
		{"the fork, marked", "origin", "me/r", remotes{remote("origin", "me/r", "base"), upstream}},
		{"gh's mark with a path", "origin", "far/r", remotes{remote("origin", "me/r", "far/r"), upstream}},
		{"glab's mark with a path", "origin", "a/b/r", remotes{remote("origin", "me/r", "base:a/b/r")}},
		{"an upstream on another site", "origin", "me/r", remotes{fork, {Name: "upstream", URLs: []string{"https://gitlab.com/up/r"}}}},
		{"a push address of its own", "origin", "up/r", remotes{{Name: "origin", URLs: upstream.URLs, PushURLs: fork.URLs}}},
	} {
		route, known := noTools.Route(t.Context(), c.remotes, "origin", c.followed)
		require.True(t, known, c.name)
		assert.Equal(t, "me/r", route.From.Path, c.name)
		assert.Equal(t, c.want, route.Destinations[0].Path, c.name)
	}
}

func TestChoosingADestination(t *testing.T) {
	route, _ := noTools.Route(t.Context(), []worktree.RemoteConfig{remote("origin", "me/r", ""), remote("upstream", "up/r", "")}, "origin", "origin")
	for name, want := range map[string]string{"": "up/r", "origin": "me/r", " Me/R ": "me/r", "far/r": "far/r", "github.com/far/r": "far/r", "https://www.github.com/far/r.git": "far/r"} {
		chosen, err := route.Choose(name)
		require.NoError(t, err, name)
		assert.Equal(t, want, chosen.Path)
	}
	for _, name := range []string{"nowhere", "a/../b", "https://gitlab.com/a/b"} {
		_, err := route.Choose(name)
		assert.ErrorContains(t, err, "such as up/r or me/r", name)
	}
}

func TestIssueNames(t *testing.T) {
	for name, want := range map[string]string{
		"12": "", "#12": "", "up/r#12": "up/r", "upstream#12": "upstream", "https://github.com/a/b/issues/12#issuecomment-1": "a/b",
		"https://git.test:8443/a/b/c/-/issues/12": "a/b/c", "https://gitlab.com/a/b/-/work_items/12?x=1": "a/b",
	} {
		issue, err := NameIssue(name)
		require.NoError(t, err, name)
		assert.Equal(t, want, issue.Repository+issue.Project.Path, name)
	}
}
