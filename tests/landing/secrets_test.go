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
	assert.Contains(t, y.Drover("review", "--json", id).Stdout, "holds the value of DB_PASSWORD in .env")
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

func TestASecretInThePromptIsInNoBranchNameOrMessage(t *testing.T) {
	y := newYard(t)
	origin := y.withSecrets()
	const later = "Battery.Staple_4821"
	started := y.Start("claude", y.repo, "Try "+password+" or "+later)
	id := string(started.ID)
	assert.Equal(t, "drover/"+id+"/try-hidden-or-battery-staple-4821", started.Branch)
	turn := y.cli.Turn()
	turn.Write("login.txt", "fixed\n")
	turn.Finish("Done.")
	y.settled(id, task.Ready, "")

	// One value is no longer known, and the other only now.
	for _, dir := range []string{y.repo, started.Worktree} {
		y.Write(filepath.Join(dir, ".env"), "DB_PASSWORD="+later+"\n")
	}
	y.commit(y.repo, "other.txt", "other\n")
	y.Must("update", id)
	y.Must("push", id)
	y.Must("update", "--pushed", id)
	y.fails(3, "The branch was pushed, but no pull request was opened", "pr", "open", id)
	y.Must("merge", "--method", "merge", id)

	assert.Equal(t, "drover/"+id+"/try-hidden-or-hidden\nmain", y.Git(origin, "branch", "--format=%(refname:short)"))
	messages := y.Git(origin, "log", "--all") + y.Git(y.repo, "log", "main")
	assert.Contains(t, messages, "Try [hidden] or [hidden]")
	assert.NotRegexp(t, "(?i)horse|staple", messages)
}

func TestASecretOfTheTasksEnvironmentDoesNotLeave(t *testing.T) {
	y := newYard(t)
	y.withSecrets()
	const exported = "plainish-Pass-2024"
	y.Setenv("STRIPE_SECRET=" + exported)
	id, _ := y.ready("conf.yml", "stripe: "+exported+"\n")
	const found = "holds the value of STRIPE_SECRET in the task's environment"
	assert.Contains(t, y.Drover("review", "--json", id).Stdout, found)
	y.fails(2, found, "push", id)
	y.Must("quit")
	y.fails(2, found, "merge", id)
}

func TestAPushSaysWhoseCommitsItCarries(t *testing.T) {
	y := newYard(t)
	y.withSecrets()
	first, _ := y.ready("first.txt", "new\n")
	follower, _ := y.ready("second.txt", "new\n", "--after", first)
	pushed := y.Drover("push", follower)
	assert.Contains(t, pushed.Stdout+pushed.Stderr, "carries the work of task "+first)
	assert.NotContains(t, pushed.Stdout+pushed.Stderr, "origin lacks")

	own := y.commit(y.repo, "db.conf", password+"\n")
	id, _ := y.ready("third.txt", "new\n")
	refusal := y.Drover("push", id).Stderr
	assert.Contains(t, refusal, "db.conf, in your own commit "+own[:8])
	assert.Contains(t, refusal, "Merge the task into the branch that it started from")
	assert.NotRegexp(t, "(?i)revert|squash", refusal)
	y.Must("merge", id)
}
