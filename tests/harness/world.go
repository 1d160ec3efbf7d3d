package harness

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
	"drover/convoy/api"
)

// Patience only turns a hang into a failure. No test may depend on its length.
var Patience = 4 * time.Minute

// World is one user's machine: a home, a data folder and an environment, none
// of them the real ones. Its engine is ended with the test.
type World struct {
	T testing.TB
	// Ctx ends with the test, or when the test has hung.
	Ctx context.Context
	// Dir holds everything else. Bin is first on PATH.
	Dir, Home, Bin string
	Data           api.Home
	// Env is what commands get. An engine keeps only its session's variables.
	Env     proc.Env
	Program string
	// user is set once commands run as someone else.
	user *syscall.SysProcAttr
}

// NewUser returns a world whose user has a Git identity and nothing else.
func NewUser(t testing.TB) *World {
	t.Helper()
	program := Drover(t)
	// Not t.TempDir, whose long names are too much for a socket's path.
	made, err := os.MkdirTemp("", "drover")
	require.NoError(t, err)
	dir, err := filepath.EvalSymlinks(made)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	w := &World{
		T: t, Ctx: ctx, Dir: dir, Program: program,
		Home: filepath.Join(dir, "home"), Bin: filepath.Join(dir, "bin"), Data: api.Home(filepath.Join(dir, "data")),
	}
	t.Cleanup(func() {
		cancel()
		w.end()
	})
	temp := filepath.Join(dir, "tmp")
	require.NoError(t, errors.Join(os.Mkdir(w.Bin, 0o700), os.Mkdir(temp, 0o700)))
	w.Write(filepath.Join(w.Home, ".gitconfig"), "[user]\nname = Test User\nemail = user@example.com\n[init]\ndefaultBranch = main\n"+
		"defaultRefFormat = "+cmp.Or(os.Getenv("DROVER_REF_FORMAT"), "files")+"\n")
	w.Env = proc.Env{
		"PATH=" + w.Bin + string(os.PathListSeparator) + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
		"HOME=" + w.Home, "USERPROFILE=" + w.Home, "TMPDIR=" + temp, "LANG=C.UTF-8",
		"DROVER_HOME=" + string(w.Data), "GIT_CONFIG_NOSYSTEM=1",
		// This makes Bin one of the usual folders, in which the tasks of a window or a schedule find programs.
		"PNPM_HOME=" + w.Bin,
		// An address with nothing behind it, so that the user's own keychain is never found.
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(dir, "no-bus"),
		"DBUS_SYSTEM_BUS_ADDRESS=unix:path=" + filepath.Join(dir, "no-bus"),
		// The suites' checks call their tests back. A test of the sandbox asks for it, or unsets this.
		"DROVER_SANDBOX=full-only",
		"DROVER_CPU_PROFILE=" + os.Getenv("DROVER_CPU_PROFILE"),
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(dir, "race"),
	}
	return w
}

func (w *World) end() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if client, err := api.Attach(ctx, w.Data); err == nil {
		_ = client.Quit(ctx, api.Quit{})
		assert.NoError(w.T, client.AwaitExit(ctx, w.Data), "the engine did not quit")
		client.Close()
	} else if w.Runners() != nil {
		quit := exec.CommandContext(ctx, w.Program, "quit")
		quit.Env = w.Env
		quit.SysProcAttr = w.user
		assert.NoError(w.T, quit.Run(), "the runner did not quit")
	}
	races, _ := filepath.Glob(filepath.Join(w.Dir, "race.*"))
	for _, file := range races {
		report, _ := os.ReadFile(file)
		w.T.Errorf("%s", report)
	}
	if log, _ := os.ReadFile(w.Data.LogFile()); w.T.Failed() && len(log) > 0 {
		w.T.Logf("engine log:\n%s", log)
	}
	_ = os.RemoveAll(w.Dir)
}

// Setenv adds NAME=value pairs to the environment of later commands.
func (w *World) Setenv(pairs ...string) { w.Env = w.Env.With(pairs...) }

// Write writes a file, and the folders above it.
func (w *World) Write(path, content string) {
	w.T.Helper()
	require.NoError(w.T, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(w.T, os.WriteFile(path, []byte(content), 0o600))
}

// Read returns the file at the joined path.
func (w *World) Read(path ...string) string {
	w.T.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(w.T, err)
	return string(content)
}

// Command returns a command that runs in this world.
func (w *World) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.Ctx, program, args...)
	cmd.Dir = w.Dir
	cmd.Env = w.Env
	cmd.SysProcAttr = w.user
	return cmd
}

// Result is what a command printed, and its exit status.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Finish runs a command to its end, whatever its exit status.
func (w *World) Finish(cmd *exec.Cmd) Result {
	w.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	// A process that the command left behind may hold its pipes for ever.
	cmd.WaitDelay = Patience
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(w.T, err)
	}
	require.NoError(w.T, w.Ctx.Err(), "%v hung after printing:\n%s", cmd.Args, &stderr)
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Git runs Git in dir, and returns its trimmed output.
func (w *World) Git(dir string, args ...string) string {
	w.T.Helper()
	result := w.Finish(w.Command("git", append([]string{"-C", dir}, args...)...))
	require.Zero(w.T, result.Code, result.Stderr)
	return strings.TrimSpace(result.Stdout)
}

// Repo makes a repository on main, with a.txt and b.txt in one commit.
func (w *World) Repo(name string) string {
	w.T.Helper()
	repo := filepath.Join(w.Dir, name)
	w.Write(filepath.Join(repo, "a.txt"), "a\n")
	w.Write(filepath.Join(repo, "b.txt"), "b\n")
	// Git's sample hooks would be most of the repository's files.
	w.Git(repo, "init", "--template=")
	require.NoError(w.T, os.Mkdir(filepath.Join(repo, ".git", "hooks"), 0o755))
	w.Write(filepath.Join(repo, ".git", "info", "exclude"), "")
	w.Git(repo, "add", ".")
	w.Git(repo, "-c", "maintenance.auto=false", "commit", "-m", "First")
	return repo
}
