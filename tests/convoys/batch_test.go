package convoys_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func TestABatchFromTheCommandLine(t *testing.T) {
	y := newYard(t, "shop")
	batch := func(args ...string) []string {
		return append([]string{"batch", "--agent", "claude", "--repo", y.repos[0]}, args...)
	}
	file := filepath.Join(y.Dir, "tonight.md")
	y.Write(file, "\ufeff- [X] Done\r\n- [ ] --force \x1b[31mit\r\n  More\r\n- [ ] Then this (after 2)\r\n")

	shown := y.Drover(batch("--dry-run", file)...)
	assert.Regexp(t, `2 +shop +claude +- +--force.* \(\+1 line\)\n3 +shop +claude +2 +Then this\n`, shown.Stdout)
	assert.NotContains(t, shown.Stdout, "\x1b")
	assert.Regexp(t, `(?s)Skipped \(ticked\): “Done” on line 1.*shop has no checks.*Nothing was started`, shown.Stderr)
	y.Refused(y.Pipe("task;project\nFix;shpo\n", batch("-")...), "item 1 on line 2, “Fix”: There is no project “shpo”")
	y.Refuses("A batch takes no --canary", batch("--canary", file)...)
	y.Refuses("write it as 22:00", batch("--deadline", "7", file)...)

	made := y.Drover(batch("--json", "--start", "2h", "--deadline", "8h", "--batch-budget-usd", "5", "--budget-usd", "1", file)...)
	assert.Contains(t, made.Stderr, "drover wait --all")
	tasks := harness.Decode[[]api.Task](y.World, made)
	require.Len(t, tasks, 2)
	assert.Equal(t, task.HoldBatchStart, tasks[0].Hold)
	assert.Equal(t, task.Budget{CostUSD: 1}, tasks[0].Allowance.Budget)
	assert.Regexp(t, `tonight.md +2 queued .*\$0.00 of \$5.00`, y.Must("batch", "list"))

	edited := harness.Decode[api.Batch](y.World, y.Drover("batch", "edit", "--json", "--start", "none", string(tasks[0].Batch)))
	assert.Equal(t, task.Budget{CostUSD: 5}, edited.Budget)
	assert.NotZero(t, edited.Deadline)
	assert.Contains(t, y.cli.Turn().Prompt, "it\nMore")
}
