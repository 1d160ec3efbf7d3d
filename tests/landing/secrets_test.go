package landing_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

const password = "correct-horse-9157"

// withSecrets gives the project a copied .env and a remote, and returns that remote.
func (y yard) withSecrets() (origin string) {
	y.commit(y.repo, ".gitignore", ".env\n")
	y.commit(y.repo, ".worktreeinclude", ".env\n")
	y.Write(filepath.Join(y.repo, ".env"), "PORT=3000\nDB_PASSWORD="+password+"\n")
	origin = filepath.Join(y.Dir, "origin.git")
	y.Git(y.Dir, "clone", "--bare", y.repo, origin)
	y.Git(y.repo, "remote", "add", "origin", origin)
	y.Git(y.repo, "fetch", "origin")
	return origin
}

func TestASecretLeavesByNoWayUntilTheUserSaysThatItIsNone(t *testing.T) {
	y := newYard(t)
	origin := y.withSecrets()
	id, _ := y.ready(".env.bak", y.Read(y.repo, ".env"))
	for _, way := range [][]string{{"merge"}, {"push"}, {"pr", "open"}} {
		y.fails(2, "Line 2 of .env.bak", append(way, "--unproven", id)...)
	}
	y.fails(3, "Line 2 of .env.bak", "merge-queue", "add", id)
	assert.Equal(t, "* main", y.Git(origin, "branch"))

	refusal := y.Drover("push", id).Stderr
	assert.NotContains(t, refusal, password)
	accept := regexp.MustCompile(`--accept ([\w,]+)`).FindStringSubmatch(refusal)
	require.NotNil(t, accept, refusal)
	y.fails(2, ".env.bak", "push", "--accept", "0000", id)
	y.Must("push", "--accept", accept[1], id)
	y.Must("merge", id)
}

func TestASecretThatOnlyACommitHoldsIsLeftOutByASquash(t *testing.T) {
	y := newYard(t)
	origin := y.withSecrets()
	started := y.Start("claude", y.repo, "Connect")
	id, turn := string(started.ID), y.cli.Turn()
	leaked := y.commit(started.Worktree, "db.conf", "password = "+password+"\n")
	y.commit(started.Worktree, "db.conf", "password = from the environment\n")
	turn.Finish("It connects with " + password + ".\n\nCloses #12 @someone")
	y.settled(id, task.Ready, "")

	for _, way := range [][]string{{"push"}, {"merge", "--method", "merge"}, {"merge", "--method", "rebase"}} {
		y.fails(2, "db.conf, in commit "+leaked[:8], append(way, id)...)
	}
	y.fails(2, "push with --squash", "push", id)
	y.fails(2, "the commit message holds", "push", "--squash", "-m", "Use "+password, id)
	y.fails(2, "pull request's text holds", "pr", "open", "--squash", "--title", "Use "+password, id)

	draft, err := y.Client().DraftPullRequest(y.Ctx, started.ID)
	require.NoError(t, err)
	assert.Contains(t, *draft.Body, "It connects with")
	for _, live := range []string{password, "Closes #12 ", " @someone"} {
		assert.NotContains(t, *draft.Body, live)
	}

	y.Must("push", "--squash", id)
	y.Must("merge", "--method", "merge", id)
	assert.NotContains(t, y.Git(origin, "log", "-p", "--all")+y.Git(y.repo, "log", "-p", "main"), password)
	assert.Equal(t, "password = from the environment\n", y.Read(y.repo, "db.conf"))
}
