package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// offered returns the words that the Tab key would offer at the end of a line.
func offered(w *harness.World, line string) (words []string) {
	for choice := range strings.Lines(w.Must(append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...)) {
		if !strings.HasPrefix(choice, ":") {
			words = append(words, strings.TrimSpace(choice))
		}
	}
	return words
}

func TestCompletionIsTheSameWithAnEngineAndWithout(t *testing.T) {
	t.Parallel()
	w := harness.New(t)
	cli, repo := fakecli.Install(w, "claude"), w.Repo("shop")
	settle := func(prompt string) string {
		started := w.Start("claude", repo, prompt)
		cli.Turn().Finish("Done.")
		return string(w.Wait(started.ID).ID)
	}
	discarded, ready := settle("Drop this"), settle("Fix the cart")
	w.Must("discard", discarded)
	w.Must("agents", "add", "mine", "--path", cli.Path)
	w.Must("template", "add", "my-own", "Do it")
	w.Must("project", "add", w.Repo("$(id)"))

	check := func() {
		for line, want := range map[string][]string{
			"show ":                   {ready, discarded},
			"merge ":                  {ready},
			"merge " + ready + " ":    nil,
			"discard " + ready + " ":  nil,
			"restore ":                {discarded},
			"stop ":                   nil,
			"comment add ":            {ready},
			"run --after ":            {ready},
			"run --agent m":           {"mine"},
			"agents set cl":           {"claude"},
			"agents add ":             nil,
			"run --mode f":            {"full", "full_unconfined"},
			"merge x --method r":      {"rebase"},
			"template show m":         {"my-own"},
			"run --template fl":       {"flaky-tests"},
			"autostart of":            {"off"},
			"project show s":          {"shop"},
			"list --project $":        nil,
			"queue fallback cl":       {"claude"},
			"queue move x --before ":  {ready},
			"convoy merge x " + ready: {ready},
		} {
			assert.Equal(t, want, offered(w, line), line)
		}
		assert.Contains(t, w.Must("__complete", "merge", ""), ": Fix the cart\n")
	}
	check()
	w.Must("quit")
	database := w.Read(w.Data.Private(), "drover.db")
	check()
	_, err := api.Attach(w.Ctx, w.Data)
	assert.ErrorIs(t, err, api.ErrNoEngine)
	assert.True(t, database == w.Read(w.Data.Private(), "drover.db"), "completing wrote to the database")
}

func TestCompletionOutlastsWhatIsMissingBrokenOrSilent(t *testing.T) {
	t.Parallel()
	w := harness.NewUser(t)
	assert.Empty(t, offered(w, "show "))
	assert.NoDirExists(t, string(w.Data))

	w.Write(filepath.Join(w.Data.Private(), "drover.db"), strings.Repeat("damaged ", 4096))
	assert.Equal(t, []string{"claude"}, offered(w, "run --agent cl"))

	// An engine that holds its lock, and never answers.
	lock := flock.New(w.Data.LockFile(), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	require.NoError(t, lock.Lock())
	defer lock.Close()
	assert.Equal(t, []string{"claude"}, offered(w, "run --agent cl"))
}
