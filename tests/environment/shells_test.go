//go:build unix

package environment_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
)

const needsPassword = `echo "$A_PASSWORD"; case "$A_PASSWORD" in first*) ;; *) exit 1;; esac`

func TestNothingComesFromTheShellThatStartedTheEngine(t *testing.T) {
	s := newShop(t)
	tools := filepath.Join(s.Dir, "tools-of-a")
	a := s.shell("A_PASSWORD="+password, "PATH="+tools+":"+s.Env.Get("PATH"))
	first := a.start("--check", needsPassword)
	turn := s.agent.Turn()
	assert.Equal(t, password, turn.Getenv("A_PASSWORD"))
	turn.Finish("The password is " + password)
	s.Settled(first, task.Ready, "")

	b := s.shell("B_FLAG=mine")
	b.repo = s.Repo("blog")
	hook := filepath.Join(b.repo, ".git", "hooks", "pre-commit")
	s.Write(hook, "#!/bin/sh\nenv > "+filepath.Join(s.Dir, "hook-env")+"\n")
	require.NoError(t, os.Chmod(hook, 0o700))
	second := b.start("--check", `test "$B_FLAG-$A_PASSWORD" = mine-`)
	turn = b.work(second)
	assert.Equal(t, "mine", turn.Getenv("B_FLAG"))
	assert.NotContains(t, strings.Join(turn.Env, "\n"), tools)
	assert.Empty(t, turn.Getenv("A_PASSWORD"))

	_, err := s.Client().Merge(s.Ctx, second, api.Merge{})
	require.NoError(t, err)
	assert.NotContains(t, s.Read(s.Dir, "hook-env"), "A_PASSWORD")
	assert.Contains(t, s.Read(s.Dir, "hook-env"), "B_FLAG=mine", "a merge's hooks run in the task's environment")

	inWindow := s.work(s.startInWindow())
	a.Must("schedule", "add", "--name", "job", "--cron", "0 3 * * *", "--agent", "claude", "--repo", s.repo, "Work")
	a.Must("schedule", "run", "job", "--detach")
	scheduled := s.agent.Turn()
	for _, env := range [][]string{inWindow.Env, scheduled.Env} {
		assert.NotRegexp(t, "A_PASSWORD|B_FLAG|tools-of-a", strings.Join(env, "\n"))
	}
	if runtime.GOOS == "linux" {
		status, err := s.Client().Status(s.Ctx)
		require.NoError(t, err)
		assert.NotRegexp(t, "A_PASSWORD|tools-of-a", s.Read(fmt.Sprintf("/proc/%d/environ", status.PID)))
	}
	s.Must("quit")
	assert.Empty(t, s.FilesWith(password))
}

func TestEachShellRunsTheAgentOnItsOwnPath(t *testing.T) {
	s := newShop(t)
	own := s.agent.Copy("claude")
	id := s.shell("PATH=" + filepath.Dir(own) + ":" + s.Env.Get("PATH")).start()
	s.work(id)
	usual := s.startInWindow()
	s.work(usual)
	for id, want := range map[task.ID]string{id: own, usual: s.agent.Path} {
		detail, err := s.Client().Task(s.Ctx, id)
		require.NoError(t, err)
		assert.Equal(t, want, detail.History[0].Executable)
	}
}

func TestWithAKeychainATaskOutlivesTheEngine(t *testing.T) {
	s := newShop(t)
	keyring := s.Keyring()
	s.Must("queue", "pause")
	id := s.shell("A_PASSWORD="+password).start("--check", needsPassword)
	s.Must("quit")

	other := s.shell("A_PASSWORD=" + otherPassword)
	other.Must("queue", "resume")
	assert.Equal(t, password, other.work(id).Getenv("A_PASSWORD"))
	s.Must("quit")
	assert.Contains(t, other.Drover("continue", "--detach", string(id), "More").Stderr, "differs from this shell's in A_PASSWORD")
	assert.Equal(t, password, other.work(id).Getenv("A_PASSWORD"))
	s.Must("quit")
	assert.Empty(t, s.FilesWith(password))

	keyring.Clear()
	other.Refuses("no longer has the key", "continue", string(id), "More")
}

func TestWithNoKeychainATaskSaysWhatItLacks(t *testing.T) {
	s := newShop(t)
	s.NeedLinux()
	own := s.shell("A_PASSWORD="+password, "JAVA_HOME=/usr/lib/jdk", "WINDOWID=17")
	ready := own.start("--check", needsPassword)
	s.work(ready)
	s.Must("queue", "pause")
	queued := s.shell("A_PASSWORD=" + password).start()
	s.Must("quit")

	other := s.shell("A_PASSWORD=" + otherPassword)
	other.Must("queue", "resume")
	other.Refuses("lacks A_PASSWORD from the shell that started it", "wait", string(queued))
	other.Refuses("drover env use "+string(ready), "continue", string(ready), "More")
	other.Refuses("lacks A_PASSWORD", "checks", "run", string(ready))
	s.Await(queued, func(t api.Task) bool { return t.Hold == task.HoldEnvironment })
	other.Must("env", "use", string(queued))
	assert.Equal(t, otherPassword, other.work(queued).Getenv("A_PASSWORD"))

	// The next morning's terminal has the same profile, and another window.
	s.shell("A_PASSWORD="+password, "WINDOWID=99").Must("continue", "--detach", string(ready), "More")
	turn := s.work(ready)
	assert.Equal(t, password, turn.Getenv("A_PASSWORD"))
	assert.Equal(t, "/usr/lib/jdk", turn.Getenv("JAVA_HOME"))
	s.Must("quit")
	assert.Empty(t, s.FilesWith(password))
}

func TestWithNoKeychainOnlyASecretStopsTheNextMorningsMerge(t *testing.T) {
	s := newShop(t)
	s.NeedLinux()
	ordinary := s.shell("JOBS=4", "CURSOR_TRACE_ID=7f3a9c1e5b2d4f60", "CLAUDE_CODE_SSE_PORT=41234").start("--check", `test "$JOBS" = 4`)
	s.work(ordinary)
	withSecret := s.shell("A_PASSWORD="+password).start("--check", needsPassword)
	s.work(withSecret)
	s.commit("moved.txt", "main moved\n")
	s.Must("quit")

	s.Must("merge", string(ordinary))
	foreseen := s.Drover("merge", "--dry-run", string(withSecret))
	assert.Contains(t, foreseen.Stdout+foreseen.Stderr, "lacks A_PASSWORD")
	assert.Contains(t, s.Drover("merge", string(withSecret)).Stderr, "lacks A_PASSWORD")
	s.shell("A_PASSWORD="+password).Must("merge", string(withSecret))
}

func TestAnAgentThatStartsOnlyWithTheShellsPath(t *testing.T) {
	s := newShop(t)
	interpreter := s.agent.Copy("runtime")
	s.sh(`rm ../bin/claude; printf '#!/bin/sh\nexec runtime "$@"\n' > ../bin/claude; chmod +x ../bin/claude`)
	s.Refuses("cannot be used", "run", "--agent", "claude", "--repo", s.repo, "Work")
	s.work(s.shell("PATH=" + s.Env.Get("PATH") + ":" + filepath.Dir(interpreter)).start())
}
