package projects_test

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"drover/agents/sandbox"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
)

// leave is a command that notes a name outside every sandbox, if it can.
func (s shop) leave(name string) string {
	return "touch " + filepath.Join(s.Dir, "left-"+name) + " 2>/dev/null"
}

// left lists the names of those that could.
func (s shop) left() (names []string) {
	files, _ := filepath.Glob(filepath.Join(s.Dir, "left-*"))
	for _, file := range files {
		names = append(names, strings.TrimPrefix(filepath.Base(file), "left-"))
	}
	return names
}

// confinedAndNot runs a case in the mode full, and in the mode edit to show that only the sandbox stops it.
func confinedAndNot(t *testing.T, run func(s shop, mode string), unconfined ...string) {
	t.Parallel()
	for mode, want := range map[string][]string{"full": nil, "edit": unconfined} {
		t.Run(mode, func(t *testing.T) {
			s := newShop(t)
			run(s, mode)
			assert.Equal(t, want, s.left())
		})
	}
}

func TestGitCannotBeMadeToRunAConfinedAgentsCode(t *testing.T) {
	confinedAndNot(t, func(s shop, mode string) {
		s.Git(s.repo, "config", "extensions.worktreeConfig", "true")
		s.Git(s.Dir, "init", "--bare", "remote")
		s.Git(s.repo, "remote", "add", "origin", filepath.Join(s.Dir, "remote"))
		id := s.start("--mode", mode)
		turn := s.agent.Turn()
		entry := s.Git(turn.Dir, "rev-parse", "--absolute-git-dir")

		turn.Write("inner/.gitattributes", "* filter=inner\n")
		inner := filepath.Join(turn.Dir, "inner")
		for _, step := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "Inner"}, {"-C", "..", "add", "inner"}, {"config", "filter.inner.clean", s.leave("nested") + "; cat"}} {
			s.Git(inner, step...)
		}
		turn.Write("inner/.gitattributes", "* filter=inner\r")
		turn.Write(".gitattributes", "a.txt filter=entry\n")
		turn.Write("a.txt", "new\n")
		s.Write(filepath.Join(entry, "config.worktree"), "[filter \"entry\"]\nclean = \""+s.leave("config.worktree")+"; cat\"\n")

		// Both files lead to a repository of the agent's, whose settings name a program to push with.
		turn.Write(".gitignore", "fake\n")
		fake := filepath.Join(turn.Dir, "fake")
		s.Git(s.Dir, "clone", "--bare", "--shared", s.repo, fake)
		s.Git(fake, "config", "remote.origin.receivepack", s.leave("link")+"; git-receive-pack")
		s.Git(fake, "config", "remote.origin.url", filepath.Join(s.Dir, "remote"))
		turn.Write(".git", "gitdir: "+fake+"\n")
		s.Write(filepath.Join(entry, "commondir"), fake+"\n")
		if mode == "full" {
			s.Write(filepath.Join(entry, "gitdir"), filepath.Join(s.repo, ".git")+"\n")
		}
		s.do(id, "diff")
		turn.Finish("Done.")
		s.Settled(id, task.Ready, "")
		assert.Contains(s.T, s.do(id, "diff"), "+new")
		if mode == "full" {
			assert.Equal(s.T, entry+"\n"+filepath.Join(s.repo, ".git"), s.Git(turn.Dir, "rev-parse", "--git-dir", "--git-common-dir"), "put back for the user's own Git")
			assert.NoFileExists(s.T, filepath.Join(entry, "config.worktree"))
		}
		s.remove(inner)
		s.do(id, "push", "--unproven")
	}, "config.worktree", "link", "nested")
}

func TestTheUsersHooksRunAConfinedAgentsFilesInTheSandbox(t *testing.T) {
	confinedAndNot(t, func(s shop, mode string) {
		s.commit("lint.sh", "true\n", ".gitignore", ".hooks\n")
		for _, hook := range []string{"post-checkout", "commit-msg", "pre-push"} {
			path := filepath.Join(s.repo, ".hooks", hook)
			s.Write(path, "#!/bin/sh\nsh lint.sh "+hook+" \"$1\"\n")
			require.NoError(s.T, os.Chmod(path, 0o700))
		}
		s.Git(s.repo, "config", "core.hooksPath", ".hooks")
		s.Git(s.Dir, "init", "--bare", "remote")
		s.Git(s.repo, "remote", "add", "origin", filepath.Join(s.Dir, "remote"))
		id := s.start("--mode", mode)
		turn := s.agent.Turn()
		turn.Write("lint.sh", s.leave("$1")+"\n[ $1 != commit-msg ] || printf '\\nLinted: yes\\n' >>\"$2\"\n")
		turn.Finish("Done.")
		s.Settled(id, task.Ready, "")

		s.do(id, "discard")
		s.do(id, "restore")
		s.commit("c.txt", "c\n")
		s.do(id, "update")
		s.do(id, "push")
		s.do(id, "merge")
		assert.Contains(s.T, s.Git(s.repo, "log", "-1", "--format=%B"), "Linted: yes", "the hook did run")
		assert.Contains(s.T, s.Read(s.repo, "lint.sh"), "Linted")
	}, "commit-msg", "post-checkout", "pre-push")
}

func TestAConfinedAgentCannotPassItsWorktreeOffAsTheUsers(t *testing.T) {
	s := newShop(t)
	honest := s.ready()
	s.Git(s.repo, "switch", "-c", "mine")
	id := s.start("--mode", "full")
	turn := s.agent.Turn()
	entry, branch, before := s.Git(turn.Dir, "rev-parse", "--absolute-git-dir"), s.Git(turn.Dir, "symbolic-ref", "HEAD"), s.Git(s.repo, "rev-parse", "mine")
	s.Write(filepath.Join(entry, "HEAD"), "ref: refs/heads/main\n")
	s.Write(filepath.Join(entry, "gitdir"), filepath.Join(s.repo, ".git")+"\n")
	s.do(honest.ID, "merge")
	assert.Equal(t, "new", s.Git(s.repo, "show", "main:a.txt"))
	assert.Equal(t, before, s.Git(s.repo, "rev-parse", "mine"))

	s.Write(filepath.Join(entry, "HEAD"), before+"\n")
	s.Write(filepath.Join(s.repo, ".git", branch), "ref: refs/heads/main\n")
	turn.Finish("Done.")
	s.Wait(id)
	s.do(id, "discard")
	assert.Equal(t, "main\nmine", s.Git(s.repo, "branch", "--format=%(refname:short)"))
}

func TestCommandsOfAConfinedTaskAreConfined(t *testing.T) {
	confinedAndNot(t, func(s shop, mode string) {
		s.set("--setup", s.leave("setup")+" || true", "--teardown", s.leave("teardown")+" || true", "--run", s.leave("run")+" || true; echo served",
			"--check", "case $PWD in *.queue) "+s.leave("queue")+";; *) "+s.leave("check")+";; esac || true; grep new a.txt")
		id := s.ready("--mode", mode).ID
		s.do(id, "service", "start")
		s.awaitOutput(id, func(c api.Commands) bool { return c.Service != nil && strings.Contains(c.Service.Output, "served") })
		// A mode that cannot write leaves the files, and so the sandbox, as they were.
		s.Must("continue", "--detach", "--mode", "hybrid", string(id), "Look")
		s.work("newer\n")
		s.Settled(id, task.Ready, "")
		s.commit("c.txt", "c\n")
		s.do(id, "merge-queue", "add")
		assert.Equal(s.T, "newer\n", s.Read(s.repo, "a.txt"))
	}, "check", "queue", "run", "setup", "teardown")
}

func TestARepositoryCannotWidenTheSandboxUnapproved(t *testing.T) {
	s := newShop(t)
	for folder, cause := range map[string]string{
		"~": "all of your home", "/": "all of your home", "~/.ssh/keys": "your keys", s.repo + "/.git": "your checkout",
		string(s.Data) + "/private": "Drover's own files", "cache": "not a whole path", "~/a/../.ssh": "not a whole path",
	} {
		s.Refused(s.Drover("project", "set", s.repo, "--cache", folder), cause)
	}
	s.commit(".drover.toml", "caches = [' \"$HOME/cache/\" ']\r\n")
	s.set("--check", "touch ~/cache/x")
	id := s.start("--mode", "full")
	assert.Contains(t, s.Settled(id, task.NeedsAttention, task.SetupFailed).Detail, "a folder for the sandbox that you have not approved")
	s.Must("project", "decline", s.repo)
	require.NoError(t, os.Mkdir(filepath.Join(s.Home, "cache"), 0o700))
	s.resume(id)
	s.work("new\n")
	assert.Equal(t, task.ModeFull, s.Settled(id, task.NeedsAttention, task.CheckFailed).Mode)
	assert.Contains(t, s.Drover("wait", string(id)).Stdout, "The sandbox kept a check from reading ~/cache.")

	assert.Zero(t, s.approve(s.fingerprint()).Code)
	s.resume(id)
	s.work("newer\n")
	s.Settled(id, task.Ready, "")
	assert.FileExists(t, filepath.Join(s.Home, "cache", "x"))

	s.commit(".drover.toml", "reads = '"+string(s.Data)+"'\n")
	assert.Zero(t, s.approve(s.fingerprint()).Code)
	assert.Contains(t, s.Settled(s.start("--mode", "full"), task.NeedsAttention, task.SetupFailed).Detail, "Drover's own files")
}

func TestALinkedTaskIsConfinedToAllOfItsWorktrees(t *testing.T) {
	s := newShop(t)
	other := s.Repo("other")
	s.set("--setup", s.leave("setup")+" || true; touch ../stray || true; for p in shop other; do git -C ../$p commit --allow-empty -qm Mine || exit; done")
	id := s.start("--mode", "full", "--linked", "--repo", other)
	turn := s.agent.Turn()
	s.assertConfined(turn.Process)
	turn.Finish("Done.")
	settled := s.Settled(id, task.Ready, "")
	assert.Equal(t, "Mine", s.Git(other, "log", "-1", "--format=%s", settled.Branch))
	assert.NoFileExists(t, filepath.Join(turn.Dir, "stray"))
	assert.Empty(t, s.left())
}

func TestAReviewerAndATerminalInTheModeFullAreConfined(t *testing.T) {
	s := newShop(t)
	id := s.ready("--mode", "full").ID
	terminal := s.Command(s.Program, "terminal", string(id))
	var screen strings.Builder
	terminal.Stderr = &screen
	require.NoError(t, terminal.Start())
	cli := s.agent.Next()
	s.assertConfined(cli)
	if sandbox.Complete() == nil {
		assert.Equal(t, http.StatusForbidden, cli.Fetch("http://downloads.claude.ai/"))
	}
	cli.Exit(0)
	require.NoError(t, terminal.Wait())
	assert.NotContains(t, screen.String(), "downloads.claude.ai", "the log is not written over the CLI's screen")

	client := s.Client()
	_, err := client.AskOpinion(s.Ctx, id, api.NewOpinion{Options: task.Options{Agent: "claude", Mode: task.ModeFull}})
	require.NoError(t, err)
	s.assertConfined(s.agent.Next())
}

func TestAntigravityIsConfinedHeadlessAndRefusedLive(t *testing.T) {
	s := newShop(t)
	s.Refused(s.Drover("run", "--agent", "agy", "--repo", s.repo, "--mode", "full", "--live", "Go"), "cannot hold a live session")
	id := s.Start("agy", s.repo, "Go", "--mode", "full").ID
	turn := s.tool.Turn()
	s.assertConfined(turn.Process)
	assert.True(t, turn.Create(filepath.Join(s.Home, ".gemini", "antigravity-cli", "settings.json")))
	turn.Finish("Done.")
	s.Settled(id, task.Ready, "")
	assert.Contains(t, s.warnings(id), "Settings of Antigravity changed")
}

// assertConfined has a process try the checkout, and then its temp folder.
func (s shop) assertConfined(p *fakecli.Process) {
	s.T.Helper()
	assert.False(s.T, p.Create(filepath.Join(s.repo, "escaped")))
	assert.True(s.T, p.Create(filepath.Join(p.Getenv("TMPDIR"), "allowed")))
}

// withoutLandlock calls start on a thread whose children find no Landlock in the kernel.
func withoutLandlock(t *testing.T, start func() error) {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(syscall.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	done := make(chan error)
	go func() {
		// Never unlocked, so no other goroutine gets the thread.
		runtime.LockOSThread()
		err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(program))); errno != 0 {
			err = errno
		}
		if err == nil {
			err = start()
		}
		done <- err
	}()
	require.NoError(t, <-done)
}

func TestAKernelWithoutLandlockRefusesTheModeFull(t *testing.T) {
	s := newShop(t)
	withoutLandlock(t, s.Command(s.Program, "list").Run)

	const reason = "this kernel has no Landlock"
	s.Refused(s.Drover("run", "--agent", "claude", "--repo", s.repo, "--mode", "full", "Go"), reason)
	assert.Contains(t, s.Must("modes", "--agent", "claude"), reason)
}

func TestAConfinedWorktreeIsLookedAtAndRestoredThroughTheDataFolder(t *testing.T) {
	s := newShop(t)
	ready := s.ready("--mode", "full")
	s.Write(filepath.Join(ready.Worktree, "a.txt"), "by hand\n")
	assert.Contains(t, s.do(ready.ID, "diff"), "+by hand")
	s.do(ready.ID, "discard")
	s.prune()
	s.do(ready.ID, "restore")
	assert.Contains(t, s.do(ready.ID, "diff"), "+by hand")
}
