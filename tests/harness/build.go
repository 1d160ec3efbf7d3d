// Package harness gives end-to-end tests the real binaries, a throwaway home
// and real repositories.
package harness

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

const droverPackage = "drover/cmd/drover"

// binaries holds the programs that tests have asked for. `make test` gives all its suites
// one folder, because even finding that a program is up to date takes Go a second.
var binaries = os.Getenv("DROVER_TEST_PROGRAMS")

// RaceEngine does for every world of a suite what [World.DetectRaces] does for one.
var RaceEngine = os.Getenv("DROVER_RACE_ENGINE") != ""

// Main is the TestMain of every suite that uses the harness.
func Main(m *testing.M) {
	if binaries != "" {
		os.Exit(m.Run())
	}
	var err error
	binaries, err = os.MkdirTemp("", "drover-bin")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(binaries)
	os.Exit(code)
}

// Build builds a main package once, and returns the program. All programs stand
// in one folder, as they do when installed. One that is given no flags is pure Go.
func Build(t testing.TB, pkg string, flags ...string) string {
	t.Helper()
	return buildIn(t, binaries, pkg, flags...)
}

func buildIn(t testing.TB, folder, pkg string, flags ...string) string {
	t.Helper()
	require.NotEmpty(t, binaries, "call harness.Main from TestMain")
	program := filepath.Join(folder, Executable(path.Base(pkg)))
	if exists(program) {
		return program
	}
	cached := filepath.Join(Root(t), ".cache", "programs", "build"+strings.Join(flags, ""), filepath.Base(program))
	require.NoError(t, errors.Join(os.MkdirAll(folder, 0o755), os.MkdirAll(filepath.Dir(cached), 0o755)))
	lock := flock.New(cached + ".lock")
	require.NoError(t, lock.Lock())
	defer lock.Close()
	if !exists(program) {
		bringUpToDate(t, cached, pkg, flags)
		copyProgram(t, cached, program)
	}
	return program
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// bringUpToDate has Go link a program again, if its code has changed.
func bringUpToDate(t testing.TB, program, pkg string, flags []string) {
	t.Helper()
	args := slices.Concat([]string{"build", "-buildvcs=false", "-ldflags=-w", "-o", program}, flags, []string{pkg})
	build := exec.CommandContext(context.Background(), "go", args...)
	cgo := "CGO_ENABLED=1"
	if len(flags) == 0 {
		cgo = "CGO_ENABLED=0"
	}
	build.Env = append(build.Environ(), cgo)
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// copyProgram gives the copy its name only once it is whole.
func copyProgram(t testing.TB, from, to string) {
	t.Helper()
	source, err := os.Open(from)
	require.NoError(t, err)
	defer source.Close()
	// A child that another test forks now would hold the copy open for writing, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	target, err := os.OpenFile(to+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	require.NoError(t, err)
	_, err = io.Copy(target, source)
	require.NoError(t, errors.Join(err, target.Close()))
	require.NoError(t, os.Rename(target.Name(), to))
}

// Drover returns the drover command.
func Drover(t testing.TB) string {
	if RaceEngine {
		return droverLikeThisTest(t)
	}
	return Build(t, droverPackage)
}

// DetectRaces gives the world's engine and runner the race detector, if the test has it. That makes
// them about four times slower, so it is for journeys in which much happens at once.
// Call it before the engine starts.
func (w *World) DetectRaces() { w.Program = droverLikeThisTest(w.T) }

func droverLikeThisTest(t testing.TB) string {
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return buildIn(t, raceFolder(), droverPackage, "-race")
	}
	return Build(t, droverPackage)
}

func raceFolder() string { return filepath.Join(binaries, "race") }

// Desktop builds a program that opens a real window.
func Desktop(t testing.TB, pkg string) string { return Build(t, pkg, "-tags", "migrated_fynedo") }

// Executable adds the system's extension to a program's name.
func Executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// Root returns the top folder of the project.
func Root(t testing.TB) string {
	module, err := exec.CommandContext(t.Context(), "go", "env", "GOMOD").Output()
	require.NoError(t, err)
	return filepath.Dir(strings.TrimSpace(string(module)))
}
