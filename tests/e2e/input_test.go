package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
	"drover/tests/harness"
)

func TestBadInputIsRefusedInOneLine(t *testing.T) {
	d := newDesk(t, "claude")
	run := func(prompt string, flags ...string) harness.Result {
		return d.Pipe(prompt, append([]string{"run", "-", "--agent", "claude", "--repo", d.repo}, flags...)...)
	}
	d.Refused(run("Do it", "--base", "--output=x"), "--output=x")
	d.Refused(run("Do it", "--timeout", "0s"), "time limit")
	d.Refused(run("\ufeff \r\n"), "empty")
	d.Refused(run(strings.Repeat("x", task.MaxPrompt+1)), "larger than 1 MiB")
	d.Refused(run("caf\xe9"), "UTF-8")
	for _, command := range []string{"show", "log", "diff", "stop", "merge", "discard", "restore", "wait"} {
		d.Refuses("ffff", command, "ffff")
	}
	assert.JSONEq(t, "[]", d.Must("list", "--json"))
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
				if agent == "agy" && len(prompt) > 180_000 {
					d.Refused(d.Pipe(prompt, "run", "--agent", "agy", "--repo", d.repo, "-"), "drops the end")
					prompt = prompt[:180_000]
				}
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
