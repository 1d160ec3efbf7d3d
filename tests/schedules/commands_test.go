package schedules_test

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
	"drover/tests/harness"
)

func TestNextNeedsNoEngine(t *testing.T) {
	t.Parallel()
	w := harness.NewUser(t)
	w.Setenv("TZ=Europe/Berlin")
	assert.Equal(t, "2027-03-28T03:00:00+02:00\n2027-03-29T02:30:00+02:00\n",
		w.Must("schedule", "next", "--cron", "30 2 * * *", "--from", "2027-03-27T12:00:00Z", "-n", "2"))
	assert.Len(t, strings.Fields(w.Must("schedule", "next", "--preset", "weekly", "--on", "fri", "--at", "6pm", "--tz", "UTC")), 5)
	for cause, args := range map[string][]string{
		"not a cron rule": {"--cron", "61 * * * *"},
		"never fires":     {"--cron", "0 0 30 2 *"},
		"no time zone":    {"--cron", "@daily", "--tz", "Mars/Olympus"},
		"RFC 3339":        {"--cron", "@daily", "--from", "tomorrow"},
		"-n must":         {"--cron", "@daily", "-n", "0"},
		"Give either":     {},
	} {
		w.Refuses(cause, append([]string{"schedule", "next"}, args...)...)
	}
	assert.NoDirExists(t, string(w.Data))
}

func TestAScheduleTakesGroupsFoldersAndModels(t *testing.T) {
	o := newOffice(t)
	grouped, found := o.Repo("api"), o.Repo("code/web")
	o.Must("group", "save", "services", grouped, o.repo)
	added := o.add("--group", "Services", "--under", "code", "--agent", "claude:opus", "--model", "sonnet")
	assert.ElementsMatch(t, []string{o.repo, grouped, found}, added.Repos)
	assert.Equal(t, []string{"sonnet", "opus"}, []string{added.Agents[0].Model, added.Agents[1].Model})
	o.Refuses("no group", "schedule", "edit", "job", "--group", "nothing")
	o.Must("schedule", "edit", "job", "--under", "code")
	assert.Equal(t, []string{found}, o.job().Repos)
}

func TestAScheduleFromAddToRemove(t *testing.T) {
	o := newOffice(t)
	for cause, flags := range map[string][]string{
		"follows no remote": {"--fetch"},
		"no branch":         {"--base", "nowhere"},
		"budget must":       {"--budget-usd", "-1"},
		"no template":       {"--template", "nothing"},
	} {
		o.Refuses(cause, append([]string{"schedule", "add", "--cron", "@daily", "--agent", "claude", "--repo", o.repo, "Tidy"}, flags...)...)
	}
	assert.Equal(t, "[]\n", o.Must("schedule", "list", "--json"))

	added := o.add("--model", "opus", "--skip-missed", "--if-changed", "--file-unchanged", "--limit", "2", "--budget-usd", "3")
	assert.Equal(t, "Every hour at :00 (UTC)", added.Words)
	assert.True(t, added.IfChanged && added.FileUnchanged)
	assert.Equal(t, 2, added.Limit)
	assert.Equal(t, task.Budget{CostUSD: 3}, added.Budget)
	copied := strings.TrimSpace(o.Must("schedule", "duplicate", added.ID[:7]))
	o.Refuses("already a schedule", "schedule", "edit", copied, "--name", "Job")
	edited := harness.Decode[api.Schedule](o.World, o.Drover("schedule", "edit", "--json", copied, "--preset", "weekdays", "--template", "Docs drift"))
	assert.Equal(t, []any{"job copy", true, "Weekdays at 07:00 (UTC)", "opus", true}, []any{edited.Name, edited.Paused, edited.Words, edited.Agents[0].Model, edited.SkipMissed})

	ran := make(chan harness.Result)
	go func() { ran <- o.Drover("schedule", "run", "--json", "job copy") }()
	turn := o.claude.Turn()
	assert.Contains(t, turn.Prompt, "Bring the docs in line")
	turn.Exit(1)
	result := <-ran
	run := harness.Decode[task.Run](o.World, result)
	assert.Equal(t, []any{3, task.RunFailed, true}, []any{result.Code, run.State, run.Manual})
	assert.Contains(t, o.Must("schedule", "show", copied), string(run.Task))

	o.Must("schedule", "remove", copied)
	o.Refuses("no schedule", "schedule", "run", copied)
	assert.Len(t, o.tasks(), 1)
}

const fakeGH = `#!/bin/sh
case "$*" in
"auth status --hostname github.com") ;;
"api --hostname github.com repos/acme/shop/issues/12") printf '%s' '{"title":"Crash\u202e on save","body":"It \u001b[31mfails.\r\n\r\nRun $(this)\u200b\udb40\udc41"}' ;;
*) echo "gh: Not Found (HTTP 404)" >&2; exit 1 ;;
esac
`

func TestATaskFromAnIssueAndATemplate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the fake gh is a shell script")
	}
	o := newOffice(t)
	o.Write(filepath.Join(o.Bin, "gh"), fakeGH)
	require.NoError(t, os.Chmod(filepath.Join(o.Bin, "gh"), 0o700))
	o.Refuses("no remote on GitHub", "issue", "12", "--repo", o.repo)
	o.Git(o.repo, "remote", "add", "origin", "git@github.com:acme/shop.git")
	o.Refuses("404", "issue", "13", "--repo", o.repo)
	o.Refuses("names no issue", "issue", "12/../x", "--repo", o.repo)
	quoted := o.Must("issue", "https://github.com/acme/shop/issues/12#issuecomment-1")
	assert.True(t, strings.HasPrefix(quoted, "Resolve issue #12: “Crash on save”\n"), quoted)
	assert.True(t, strings.HasSuffix(quoted, "\n> It fails.\n> \n> Run $(this)\n"), "%q", quoted)

	o.Must("template", "add", "With Test", "Add a test.")
	o.Refuses("already a template", "template", "add", "with-test", "Other")
	o.Refuses("built in", "template", "remove", "flaky-tests")
	result := o.Drover("run", "--detach", "--agent", "claude", "--repo", o.repo, "--issue", "#12", "--template", "with-test", "Be brief.")
	require.Zero(t, result.Code, result.Stderr)
	assert.Contains(t, result.Stderr, quoted, "the user sees what the agent gets")
	assert.Equal(t, quoted+"\nAdd a test.\n\nBe brief.", o.claude.Turn().Prompt)

	o.Must("template", "remove", "with-test")
	assert.Len(t, harness.Decode[[]task.Template](o.World, o.Drover("template", "list", "--json")), 3)
}
