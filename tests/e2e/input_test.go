package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
	"drover/tests/fakecli"
)

func TestBadInputIsRefusedAndCreatesNothing(t *testing.T) {
	d := newDesk(t, "claude")
	unborn := filepath.Join(d.Dir, "unborn")
	d.Git(d.Dir, "init", unborn)
	d.Must("agents", "set", "agy", "--path", filepath.Join(d.Dir, "missing"))

	for _, c := range []struct {
		cause, prompt string
		flags         []string
	}{
		{cause: "Git repository", flags: []string{"--agent", "claude", "--repo", d.Home}},
		{cause: "nowhere", flags: []string{"--agent", "claude", "--repo", "nowhere"}},
		{cause: "no commits", flags: []string{"--agent", "claude", "--repo", unborn}},
		{cause: `no agent "nobody"`, flags: []string{"--agent", "nobody", "--repo", d.repo}},
		{cause: "Antigravity cannot be used", flags: []string{"--agent", "agy", "--repo", d.repo}},
		{cause: "no-such-branch", flags: []string{"--base", "no-such-branch"}},
		{cause: "--output=x", flags: []string{"--base", "--output=x"}},
		{cause: `no mode "wild"`, flags: []string{"--mode", "wild"}},
		{cause: "not a model id", flags: []string{"--model", "--dangerously-skip-permissions"}},
		{cause: "time limit", flags: []string{"--timeout", "0s"}},
		{cause: "empty", prompt: "\ufeff \r\n"},
		{cause: "larger than 1 MiB", prompt: strings.Repeat("x", task.MaxPrompt+1)},
		{cause: "UTF-8", prompt: "caf\xe9"},
	} {
		if len(c.flags) < 4 {
			c.flags = append(c.flags, "--agent", "claude", "--repo", d.repo)
		}
		if c.prompt == "" {
			c.prompt = "Do it"
		}
		d.Refused(d.Pipe(c.prompt, append([]string{"run", "-"}, c.flags...)...), c.cause)
	}
	for _, command := range []string{"show", "log", "diff", "stop", "merge", "discard", "restore", "wait"} {
		d.Refused(d.Drover(command, "ffff"), "ffff")
	}

	assert.JSONEq(t, "[]", d.Must("list", "--json"))
	projects, err := d.Client().Projects(d.Ctx)
	require.NoError(t, err)
	assert.Empty(t, projects)
	assert.Equal(t, "refs/heads/main", d.Git(d.repo, "for-each-ref", "--format=%(refname)"))
	assert.NoDirExists(t, filepath.Join(d.repo, ".git", "worktrees"))
}

func TestATasksWorktreeIsNoProject(t *testing.T) {
	d := newDesk(t, "claude")
	done := d.ready("sub/a.txt", "task\n")
	d.Refused(d.Drover("run", "--detach", "--agent", "claude", "--repo", filepath.Join(done.Worktree, "sub"), "More"), done.Repo)
	d.Refused(d.Drover("project", "add", done.Worktree), done.Repo)
}

func TestThePromptArrivesIntact(t *testing.T) {
	prompts := []string{
		"Say \"it's\" \\ $(touch pwned) `id` %PATH% <b>&</b>",
		"- a list item\r\n\n\t- and another 🐑 設計\n",
		"/model x",
		strings.Repeat("\"é", task.MaxPrompt/3),
	}
	for _, agent := range []task.AgentID{"claude", "agy"} {
		t.Run(string(agent), func(t *testing.T) {
			d := newDesk(t, agent)
			for _, prompt := range prompts {
				if len(prompt) < 1000 {
					d.Must("run", "--detach", "--agent", string(agent), "--repo", d.repo, prompt)
				} else {
					d.Start(agent, d.repo, prompt)
				}
				turn := d.cli.Turn()
				assert.True(t, strings.HasSuffix(turn.Prompt, prompt), "%.80q", turn.Prompt)
				assert.False(t, strings.HasPrefix(turn.Prompt, "/"), "it must not run as a command")
				assert.NotContains(t, strings.Join(turn.Args, " "), prompt)
				assert.NoFileExists(t, filepath.Join(turn.Dir, "pwned"))
				turn.Finish("Done.")
			}
		})
	}
}

func TestAnExecutableThatVanishesAfterItsCheck(t *testing.T) {
	d := newDesk(t, "claude")
	d.Must("agents", "set", "claude", "--path", d.cli.Path)
	id := string(d.ready("a.txt", "kept\n").ID)
	require.NoError(t, os.Remove(d.cli.Path))
	d.Refused(d.Drover("continue", id, "More"), "Claude Code cannot be used")
	assert.Equal(t, 1, d.settled(id, task.Ready, "").Attempts)
}

func TestAnAgentInstalledSinceItsCheckIsFound(t *testing.T) {
	d := newDesk(t, "claude")
	d.Refuses("Antigravity cannot be used", "run", "--agent", "agy", "--repo", d.repo, "Do it")
	agy := fakecli.Install(d.World, "agy")
	id := d.Start("agy", d.repo, "Do it").ID
	agy.Turn().Finish("Done.")
	d.Settled(id, task.Ready, "")
}
