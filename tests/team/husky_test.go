//go:build real

package team_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/sandbox"
	"drover/tests/harness"
)

const (
	untidy = "let   total={a:1}\n"
	tidy   = "let total = { a: 1 };\n"
)

// withHusky installs the packages in the checkout alone: tasks get no set-up.
func withHusky(t *testing.T) team {
	m := newTeam(t)
	programs := harness.InstallNPM(t, "husky@9.1.7", "lint-staged@15.5.2", "prettier@3.6.2")
	require.NoError(t, os.CopyFS(filepath.Join(m.repo, "node_modules"), os.DirFS(filepath.Dir(programs))))
	m.Setenv("npm_config_offline=true", "npm_config_update_notifier=false")
	m.commit(".gitignore", "node_modules/\n", "package.json", `{"lint-staged": {"*.js": "prettier --write"}}`+"\n",
		".husky/pre-commit", "npx --no lint-staged\n", ".husky/pre-push", "echo prettier $(prettier --version) on $(git symbolic-ref --short HEAD)\n")
	m.run(filepath.Join(m.repo, "node_modules", ".bin", "husky"))
	return m
}

func TestLintStagedFormatsAMerge(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"edit", "full"} {
		t.Run(mode, func(t *testing.T) {
			if mode == "full" && runtime.GOOS == "windows" {
				t.Skip("Windows has no sandbox")
			}
			m := withHusky(t)
			task := m.ready("total.js", untidy, "--mode", mode, "--check", "test ! -e node_modules")
			m.commit("later.txt", "x\n")
			m.Write(filepath.Join(m.repo, "a.txt"), "the user's\n")
			m.Git(m.repo, "stash")

			said := m.do(task, "merge")
			assert.Contains(t, said, "A commit hook changed total.js")
			assert.Contains(t, said, "prettier --write")
			assert.NotContains(t, said, "were moved to")
			assert.Equal(t, tidy, m.Read(m.repo, "total.js"))
			assert.Equal(t, "total.js", m.Git(m.repo, "show", "--format=", "--name-only"))
			assert.Equal(t, "the user's", m.Git(m.repo, "show", "stash:a.txt"))
			assert.Equal(t, "* main", m.Git(m.repo, "branch"))
		})
	}
}

func TestLintStagedFormatsAConfinedAgentsOwnCommit(t *testing.T) {
	if !sandbox.CanMount() {
		t.Skip("this system gives no sandbox a stash of its own")
	}
	m := withHusky(t)
	started := m.Start("claude", m.repo, "Commit", "--mode", "full")
	turn := m.cli.Turn()
	turn.Write("total.js", untidy)
	committed := turn.BashInside("git add -A && git commit -m Total")
	require.False(t, committed.Failed, committed.Output)
	turn.Finish("Done.")
	m.Wait(started.ID)
	assert.Equal(t, tidy, m.Git(m.repo, "show", started.Branch+":total.js")+"\n")
	assert.Empty(t, m.Git(m.repo, "stash", "list"))
}

func TestHuskyRunsForTheAgentsCommitsAndForAPush(t *testing.T) {
	m := withHusky(t)
	task := m.ready("total.js", untidy)
	m.do(task, "discard")
	m.do(task, "restore")
	m.Git(task.Worktree, "add", "-A")
	m.Git(task.Worktree, "commit", "-m", "The agent's")
	assert.Equal(t, tidy, m.Read(task.Worktree, "total.js"))
	assert.NoDirExists(t, filepath.Join(task.Worktree, "node_modules"))

	m.Write(filepath.Join(task.Worktree, "more.js"), untidy)
	said := m.do(task, "push", "--unproven")
	assert.Contains(t, said, "prettier 3.6.2 on "+task.Branch)
	assert.Equal(t, tidy, m.Git(m.origin, "show", task.Branch+":more.js")+"\n")
	assert.Empty(t, m.Git(task.Worktree, "status", "--porcelain"))
}
