package worktree

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

// pushable returns an edited task whose repository has a bare origin.
func pushable(t *testing.T) (f *fixture, j *job, origin string) {
	f, j = edited(t)
	origin = filepath.Join(f.root, "origin.git")
	f.git(f.root, "init", "-q", "--bare", "-b", "main", origin)
	f.git(f.dir, "remote", "add", "origin", origin)
	f.git(f.dir, "push", "-qu", "origin", "main")
	return f, j, origin
}

func (j *job) tryPush() error {
	j.f.t.Helper()
	pushed, err := j.f.repo.Push(j.f.ctx, j.Workspace, Sending{Checkpoint: j.checkpoint().Commit, Remote: "origin", Message: "Fix it"})
	if err == nil {
		j.Pushed = &pushed
	}
	return err
}

func TestPushSendsTheTasksBranchAndNothingElse(t *testing.T) {
	f, j, origin := pushable(t)
	f.git(f.dir, "tag", "-am", "Private", "v1")
	f.git(f.dir, "config", "push.followTags", "true")
	f.git(f.dir, "config", "remote.origin.push", "+refs/*:refs/*")
	f.git(f.dir, "remote", "set-url", "origin", "../origin.git")
	require.NoError(t, j.tryPush())
	assert.Equal(t, heads+j.Branch+"\n"+heads+"main", f.git(origin, "for-each-ref", "--format=%(refname)"))
	assert.Equal(t, "Test User Fix it", f.git(origin, "log", "--format=%an %s", "main.."+j.Branch))
	assert.Empty(t, j.git("status", "--porcelain"))
	assert.Equal(t, []string{"a.txt"}, j.changed())
}

func TestPushIsNeverForced(t *testing.T) {
	f, j, origin := pushable(t)
	require.NoError(t, j.tryPush())
	first := j.Pushed.Commit
	j.write("a.txt", "amended"+tenLines)
	j.git("commit", "-qam", "Amended", "--amend")
	require.NoError(t, j.tryPush())
	f.git(origin, "merge-base", "--is-ancestor", first, j.Branch)
	assert.Equal(t, "amended"+tenLines, f.git(origin, "show", j.Branch+":a.txt")+"\n")

	colleague := filepath.Join(f.root, "colleague")
	f.git(f.root, "clone", "-q", "-b", j.Branch, origin, colleague)
	theirs := f.commit(colleague, "theirs", "x")
	f.git(colleague, "push", "-q")
	j.write("more", "x")
	refused(t, j.tryPush(), task.CodeDiverged, "commits that the task lacks")
	assert.Equal(t, theirs, f.git(origin, "rev-parse", j.Branch))

	fetched, err := f.repo.FetchPushed(f.ctx, j.Workspace, "origin")
	require.NoError(t, err)
	j.update(fetched)
	require.NoError(t, j.tryPush())
	assert.Equal(t, "a.txt\nb.txt\nmore\ntheirs", f.git(origin, "ls-tree", "--name-only", j.Branch))
}

func TestPushHonoursHooksOnBothSides(t *testing.T) {
	f, j, origin := pushable(t)
	f.hook("pre-push", "head -n 1 a.txt >&2; exit 1")
	refused(t, j.tryPush(), task.CodeRemote, "task1")
	f.hook("pre-push", `echo "not from $(git symbolic-ref --short HEAD)"; exit 1`)
	refused(t, j.tryPush(), task.CodeRemote, "hook refused the push, so nothing was sent. Put this right and try again:\nnot from "+j.Branch)
	f.hook("pre-push", "true")
	f.script(origin, "hooks/pre-receive", "echo protected; exit 1")
	refused(t, j.tryPush(), task.CodeRemote, "remote: protected")
	assert.Empty(t, f.git(origin, "branch", "--list", j.Branch))
}

func TestPushGivesUpOnSilence(t *testing.T) {
	f, j, _ := pushable(t)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-f.ctx.Done() }))
	t.Cleanup(server.Close)
	f.git(f.dir, "remote", "set-url", "origin", server.URL)
	f.git(f.dir, "config", "http.proxy", "")
	f.engine.silence = 200 * time.Millisecond
	refused(t, j.tryPush(), task.CodeRemote, "silent")
}

func TestPushNeverPrompts(t *testing.T) {
	f, j, _ := pushable(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(server.Close)
	f.git(f.dir, "config", "http.proxy", "")
	f.script(f.root, "askpass", `touch "$0.asked"`)
	f.git(f.dir, "config", "core.askPass", filepath.Join(f.root, "askpass"))
	for _, user := range []string{"", "s3cret@", "me:s3cret@"} {
		f.git(f.dir, "remote", "set-url", "origin", strings.Replace(server.URL, "://", "://"+user, 1))
		err := j.tryPush()
		refused(t, err, task.CodeRemote, "sign in")
		assert.NotContains(t, err.Error(), "s3cret")
	}
	assert.NoFileExists(t, filepath.Join(f.root, "askpass.asked"))
}

func TestChoosingTheRemote(t *testing.T) {
	f, j := edited(t)
	_, _, err := f.repo.Remotes(f.ctx, j.Workspace, "")
	refused(t, err, task.CodeInvalid, "no remote")
	f.git(f.dir, "remote", "add", "fork", "/fork")
	f.git(f.dir, "remote", "add", "upstream", "/upstream")
	for _, name := range []string{"", "--mirror"} {
		_, _, err = f.repo.Remotes(f.ctx, j.Workspace, name)
		refused(t, err, task.CodeInvalid, "fork, upstream")
	}
	f.git(f.dir, "config", "branch.main.remote", "upstream")
	f.git(f.dir, "config", "remote.pushDefault", "fork")
	push, base, err := f.repo.Remotes(f.ctx, j.Workspace, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"fork", "upstream"}, []string{push.Name, base.Name})
}

func TestNeitherPushNorUpdateMovesABranchOfTheUsers(t *testing.T) {
	f, j, _ := pushable(t)
	j.git("switch", "-qc", "release")
	f.commit(f.dir, "later", "x")
	refused(t, j.tryPush(), task.CodeWrongState, "not Drover's to move")
	_, err := j.tryUpdate("")
	refused(t, err, task.CodeWrongState, "not Drover's to move")
	assert.Equal(t, j.BaseCommit, f.git(f.dir, "rev-parse", "release"))
}
