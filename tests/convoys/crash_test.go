package convoys_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

func TestFiftyRepositoriesSurviveAKilledEngine(t *testing.T) {
	const repos, limit = 50, 8
	y := newYard(t, "r00")
	for i := 1; i < repos; i++ {
		require.NoError(t, os.CopyFS(filepath.Join(y.Dir, "code", fmt.Sprintf("r%02d", i)), os.DirFS(y.repos[0])))
	}
	engine := y.Serve()
	// Room for all of them, so that only the convoy's limit holds them back.
	require.NoError(t, y.Client().SetSettings(y.Ctx, api.Settings{Concurrency: 64}))
	convoy, _ := y.start("Fix {{project}}", "--limit", fmt.Sprint(limit))

	var launched, open []*fakecli.Turn
	launches := map[string]int{}
	fill := func() {
		for len(open) < limit && len(launched) < repos {
			turn := y.cli.Turn()
			launched, open = append(launched, turn), append(open, turn)
			launches[turn.Prompt]++
			alive := slices.DeleteFunc(slices.Clone(launched), func(turn *fakecli.Turn) bool { return !turn.Alive() })
			require.LessOrEqual(t, len(alive), limit)
		}
	}
	finishUntil := func(done func() bool) {
		for fill(); !done(); fill() {
			open[0].Write("a.txt", "fixed\n")
			open[0].Finish("Done.")
			open = open[1:]
		}
	}
	finishUntil(func() bool { return len(launched) == repos/2 })
	y.Crash(engine)
	y.Serve()
	finishUntil(func() bool { return len(open) == 0 })
	y.wait(convoy)

	assert.Equal(t, api.Progress{Ready: repos}, y.show(convoy).Progress)
	tasks := harness.Decode[[]api.Task](y.World, y.Drover("list", "--json"))
	require.Len(t, tasks, repos)
	assert.Len(t, launches, repos)
	client, seen := y.Client(), map[string]bool{}
	var attempts []task.Attempt
	for _, listed := range tasks {
		seen[listed.Repo] = true
		assert.Equal(t, 1, launches["Fix "+filepath.Base(listed.Repo)], listed.Repo)
		detail, err := client.Task(y.Ctx, listed.ID)
		require.NoError(t, err)
		require.Len(t, detail.History, 1)
		attempts = append(attempts, detail.History[0])
	}
	assert.Len(t, seen, repos)
	// The test answers no more launches than the limit, so only the records would show one that waited for it.
	most := 0
	for _, a := range attempts {
		most = max(most, underWay(attempts, a.Started))
	}
	assert.Equal(t, limit, most)
}

func underWay(attempts []task.Attempt, at time.Time) (n int) {
	for _, a := range attempts {
		if !a.Started.After(at) && a.Ended.After(at) {
			n++
		}
	}
	return n
}
