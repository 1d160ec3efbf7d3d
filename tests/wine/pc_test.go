//go:build wine && linux

// Package wine accepts the Windows installer and its programs, as far as Wine can stand in for Windows.
package wine

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/fakecli"
	"drover/tests/fakecli/wire"
	"drover/tests/harness"
)

var packages = flag.String("packages", "", "a folder that `make package` has filled; without it, the suite builds its own")

func TestMain(m *testing.M) {
	harness.Patience = 10 * time.Minute
	harness.Main(m)
}

const (
	profile    = `C:\users\Test User`
	programs   = profile + `\AppData\Local\Programs\Drover`
	dataFolder = profile + `\AppData\Local\Drover`
	droverExe  = programs + `\drover.exe`
	windowExe  = programs + `\drover-desktop.exe`
)

// pc is a new Windows 10 with a display, on which a user with a space in their name has installed Drover.
type pc struct {
	harness.Screen
	prefix, installer string
}

func newPC(t *testing.T) *pc {
	// Before the world, whose patience a first build could outlast.
	installer := harness.Package(t, *packages, "*-setup.exe", "windows")
	w := harness.New(t)
	p := &pc{Screen: harness.Screen{World: w, Width: 1400, Height: 960}, prefix: filepath.Join(w.Dir, "wine"), installer: installer}
	p.Display(p.Width, p.Height)
	// Without mscoree and mshtml, Wine does not offer to download Mono and Gecko.
	p.Env = p.Env.Without("DROVER_HOME", "USERPROFILE", "SYSTEMROOT").With(
		"WINEPREFIX="+p.prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=;winemenubuilder.exe=d", "USER=Test User")
	p.Data = api.Home(p.host(dataFolder))
	require.NoError(t, os.Mkdir(p.prefix, 0o700))
	require.NoError(t, p.Command("wineserver", "--persistent").Run(), "`.ci/packages wine` installs Wine")
	t.Cleanup(func() {
		// This ends the processes of this prefix, and no others.
		end := exec.CommandContext(context.Background(), "wineserver", "--kill")
		end.Env = p.Env
		_ = end.Run()
	})
	p.must("wineboot", "--init")
	p.must("winecfg", "-v", "win10")
	p.Run("x86_64-w64-mingw32-gcc", "-shared", "-o", p.host(`C:\windows\system32\bcryptprimitives.dll`),
		filepath.Join(harness.Root(t), "tests/wine/testdata/bcryptprimitives.c"), "-ladvapi32")
	return p
}

func withDrover(t *testing.T) *pc {
	p := newPC(t)
	p.must(p.installer, "/S")
	return p
}

// host returns the host's path for one of Windows', in either kind of slash.
func (p *pc) host(path string) string {
	return filepath.Join(p.prefix, "drive_c", strings.ReplaceAll(strings.TrimPrefix(path, "C:"), `\`, "/"))
}

// wine runs a Windows program. Its output goes to files, because what it leaves running would hold a pipe open.
func (p *pc) wine(program string, args ...string) harness.Result {
	p.T.Helper()
	create := func(name string) *os.File {
		file, err := os.CreateTemp(p.Dir, name)
		require.NoError(p.T, err)
		return file
	}
	stdout, stderr := create("stdout"), create("stderr")
	defer stdout.Close()
	defer stderr.Close()
	cmd := p.Command("wine", append([]string{program}, args...)...)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	require.NoError(p.T, cmd.Start())
	_ = cmd.Wait()
	require.NoError(p.T, p.Ctx.Err(), "%s %v hung", program, args)
	return harness.Result{Stdout: p.Read(stdout.Name()), Stderr: p.Read(stderr.Name()), Code: cmd.ProcessState.ExitCode()}
}

func (p *pc) must(program string, args ...string) string {
	p.T.Helper()
	result := p.wine(program, args...)
	require.Zero(p.T, result.Code, "%s %v: %s%s", program, args, result.Stdout, result.Stderr)
	return result.Stdout
}

func (p *pc) task(command string, args ...string) api.Task {
	p.T.Helper()
	return harness.Decode[api.Task](p.World, p.wine(droverExe, append([]string{command, "--json"}, args...)...))
}

// start returns the id of a new task, once its agent is running.
func (p *pc) start(prompt string) string {
	p.T.Helper()
	id := string(p.task("run", "--detach", "--agent", "claude", "--repo", repo, prompt).ID)
	p.Until("the task runs", func() bool {
		now := p.task("show", id)
		require.True(p.T, now.State.Active() || now.State == task.Queued, now.Detail)
		return now.State == task.Running
	})
	return id
}

// compile builds a package for Windows.
func (p *pc) compile(pkg, program string) {
	build := exec.CommandContext(p.Ctx, "go", "build", "-buildvcs=false", "-o", p.host(program), pkg)
	build.Env = append(build.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(p.T, err, "%s", output)
}

const (
	npmFolder = profile + `\AppData\Roaming\npm`
	// npmShim is what npm writes for a package whose command is an .exe. Drover starts that itself.
	npmShim = "@ECHO off\nGOTO start\n:find_dp0\nSET dp0=%~dp0\nEXIT /b\n:start\nSETLOCAL\nCALL :find_dp0\n" + `"%dp0%\node_modules\claude\claude.exe"   %*` + "\n"
	// ownBatch has to go through cmd.exe.
	ownBatch = "@echo off\nset WRAPPED=yes\n" + `"%~dp0node_modules\claude\claude.exe" %*` + "\n"
)

// installClaude puts a fake behind a claude.cmd in npm's folder, which is not on PATH.
func (p *pc) installClaude(shim string) *fakecli.CLI {
	const program = npmFolder + `\node_modules\claude\claude.exe`
	cli := fakecli.Install(p.World, "claude")
	p.compile("drover/tests/fakecli/puppet", program)
	p.Write(p.host(program)+wire.SetupFile, p.Read(cli.Path+wire.SetupFile))
	p.Write(p.host(npmFolder+`\claude.cmd`), strings.ReplaceAll(shim, "\n", "\r\n"))
	return cli
}

// windows returns the title of every window on the screen, less Wine's stand-in for the tray.
func (p *pc) windows() (titles []string) {
	for _, id := range strings.Fields(p.Finish(p.Command("xdotool", "search", "--onlyvisible", "--name", ".")).Stdout) {
		titles = append(titles, strings.TrimSpace(p.Finish(p.Command("xdotool", "getwindowname", id)).Stdout))
	}
	return slices.DeleteFunc(titles, func(title string) bool { return title == "Wine System Tray" })
}
