package e2e_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestListFiltersAndCommandsTakeSeveralTasks(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	cli := fakecli.Install(w, "claude")
	require.NoError(t, w.Client().SetSettings(w.Ctx, api.Settings{Concurrency: 1}))
	running := string(w.Start("claude", w.Repo("shop"), "Fix the cart\nIt loses the Größe").ID)
	cli.Turn()
	queued := string(w.Start("claude", w.Repo("infra"), "Fix the network").ID)
	ids := func(result harness.Result) (ids []string) {
		for _, t := range harness.Decode[[]api.Task](w, result) {
			ids = append(ids, string(t.ID))
		}
		return ids
	}
	for flags, want := range map[string][]string{
		"--search GRÖSSE": {running}, "--project infra": {queued}, "--project shop/.git": {running},
		"--state Queued,needs-attention": {queued},
		"--agent Claude --limit 1":       {queued}, "--agent codex": nil,
	} {
		assert.Equal(t, want, ids(w.Drover(append([]string{"list", "--json"}, strings.Fields(flags)...)...)), flags)
	}
	for _, flag := range []string{"--state", "--agent", "--project"} {
		result := w.Drover("list", flag, "nonesuch")
		assert.Equal(t, 2, result.Code, flag)
		assert.Contains(t, result.Stderr, `"nonesuch"`)
	}

	assert.Equal(t, []string{queued, running}, ids(w.Drover("stop", "--json", running, queued, running[:6])))
	assert.NoDirExists(t, w.Task("show", queued).Worktree, "the freed slot started it")
	assert.Equal(t, task.Discarded, w.Task("discard", queued).State)
	mixed := w.Drover("discard", "--json", "nonesuch", queued, running)
	assert.Equal(t, 2, mixed.Code)
	assert.Equal(t, []string{running}, ids(mixed))
	assert.Regexp(t, `(?s)nonesuch: There is no task.*`+queued+`: .*was discarded.*2 of 3 tasks failed`, mixed.Stderr)
	assert.Equal(t, 2, strings.Count(w.Must("restore", running, queued), "  Stopped"))
}

func TestAutostartNamesItsDataFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot have a Run key of its own")
	}
	t.Parallel()
	w := harness.New(t)
	w.Data = api.Home(filepath.Join(w.Dir, "my data & 100%"))
	w.Setenv("DROVER_HOME=" + string(w.Data))
	autostart := func(args ...string) api.Autostart {
		return harness.Decode[api.Autostart](w, w.Drover(append([]string{"autostart", "--json"}, args...)...))
	}
	assert.False(t, autostart("off").Enabled)
	assert.Equal(t, 2, w.Drover("autostart", "maybe").Code)
	on := autostart("on")
	require.True(t, on.Enabled)
	require.True(t, strings.HasPrefix(on.Entry, w.Home))
	if runtime.GOOS == "linux" {
		assert.Contains(t, w.Read(on.Entry), `"serve" "--on-demand" "--home" "`+w.Dir+`/my data & 100%%"`)
		w.Write(on.Entry, w.Read(on.Entry)+"Hidden=true\n")
		assert.False(t, autostart().Enabled, "the desktop's settings switched it off")
	}
	assert.False(t, autostart("off").Enabled)
	assert.NoFileExists(t, on.Entry)

	w.Must("quit")
	w.Setenv("DROVER_HOME=")
	w.Must("serve", "--on-demand", "--home", string(w.Data), "--detach")
	_, err := os.Stat(w.Data.EndpointFile())
	assert.NoError(t, err)
}
