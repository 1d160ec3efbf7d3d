package projects_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestAFolderAddsEachOfItsRepositories(t *testing.T) {
	w := harness.New(t)
	code := filepath.Join(w.Dir, "code")
	shop := w.Repo("code/shop")
	web := w.Repo("code/sites/web")
	w.Repo("code/shop/vendored")
	w.Git(code, "init", "unborn")

	result := w.Drover("project", "add", "--json", code)
	assert.Equal(t, 3, result.Code)
	assert.Contains(t, result.Stderr, "unborn has no commits yet")
	added := harness.Decode[[]api.ProjectDetail](w, result)
	require.Len(t, added, 2)
	assert.Equal(t, []string{shop, web}, []string{added[0].Path, added[1].Path})
	assert.Equal(t, shop, harness.Decode[api.ProjectDetail](w, w.Drover("project", "add", "--json", shop)).Path, "a repository is added itself, whatever it holds")
}

func TestTheAutopilotsFlags(t *testing.T) {
	w := harness.New(t)
	fakecli.Install(w, "claude")
	shop := w.Repo("shop")
	draft := func(flags ...string) api.Task { return w.Start("claude", shop, "Do it", append(flags, "--draft")...) }
	assert.True(t, draft("--autopilot").Autopilot.On())
	w.Refuses("--autopilot=false", "run", "--autopilot=maybe", "Do it")

	assert.Regexp(t, `Autopilot +on`, w.Must("project", "set", shop, "--autopilot"))
	assert.True(t, draft().Autopilot.On())
	id := string(draft("--autopilot=false").ID)
	assert.NotContains(t, w.Must("show", id), "Autopilot")
	w.Must("autopilot", "on", id)
	assert.Contains(t, w.Must("show", id), "Autopilot on")
	assert.False(t, harness.Decode[api.Task](w, w.Drover("autopilot", "off", "--json", id)).Autopilot.On())

	choice := func(args ...string) *bool {
		return harness.Decode[task.Plan](w, w.Drover(append(args, "--json")...)).Autopilot
	}
	assert.Equal(t, new(false), choice("schedule", "add", "--name", "job", "--cron", "0 0 29 2 *", "--agent", "claude", "--repo", shop, "--autopilot=false", "Tidy"))
	assert.Equal(t, new(false), choice("schedule", "edit", "job", "--limit", "2"))
	assert.Nil(t, choice("schedule", "edit", "job", "--autopilot="))
}
