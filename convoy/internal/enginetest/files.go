package enginetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"

	"drover/agents/registry"
	"drover/convoy/task"
)

// Files holds contents by path.
type Files map[string]string

// Deleted stands in [Files] for a file that is to be removed.
const Deleted = "\x00deleted"

// Write writes files under dir, with the folders above them.
func (f *Fixture) Write(dir string, files Files) {
	f.T.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if content == Deleted {
			require.NoError(f.T, os.RemoveAll(path))
			continue
		}
		require.NoError(f.T, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(f.T, os.WriteFile(path, []byte(content), 0o600))
	}
}

// Read returns the file at the joined path.
func (f *Fixture) Read(path ...string) string {
	f.T.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	require.NoError(f.T, err)
	return string(content)
}

// Git runs Git in dir, and returns its trimmed output.
func (f *Fixture) Git(dir string, args ...string) string {
	f.T.Helper()
	var stderr strings.Builder
	git := exec.CommandContext(f.Ctx, "git", args...)
	git.Dir = dir
	git.Env = f.Env
	git.Stderr = &stderr
	output, err := git.Output()
	require.NoError(f.T, err, stderr.String())
	return strings.TrimSpace(string(output))
}

// Commit writes files in a checkout, and commits all that it then holds.
func (f *Fixture) Commit(dir string, files Files) {
	f.T.Helper()
	f.Write(dir, files)
	f.Git(dir, "add", "--all")
	f.Git(dir, "-c", "maintenance.auto=false", "commit", "--allow-empty", "--message", "Change")
}

// NewRepo makes a repository on main, with a.txt and b.txt in one commit.
func (f *Fixture) NewRepo(name string) string {
	f.T.Helper()
	repo := filepath.Join(f.Dir, name)
	f.Git(f.Dir, "init", "--template=", repo)
	f.Commit(repo, Files{"a.txt": "a\n", "b.txt": "b\n"})
	return repo
}

// Script writes a shell script in Bin, and returns its path.
func (f *Fixture) Script(name, body string) string {
	f.T.Helper()
	if runtime.GOOS == "windows" {
		f.T.Skip("needs sh")
	}
	path := filepath.Join(f.Bin, name)
	require.NoError(f.T, os.MkdirAll(filepath.Dir(path), 0o700))
	// A child that another test forks now would hold the file open for writing, and then it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	require.NoError(f.T, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
	return path
}

// Install puts a program in Bin that passes an agent's check, and returns its path.
// For any other arguments it runs the lines of script.
func (f *Fixture) Install(agent task.AgentID, script ...string) string {
	f.T.Helper()
	adapter, err := registry.All().Find(agent)
	require.NoError(f.T, err)
	info := adapter.Info()
	const answers = "case \"$*\" in\n--version) echo %s; exit;;\n--help) echo '%s'; exit;;\nesac\n"
	return f.Script(info.Program, fmt.Sprintf(answers, info.MinVersion, strings.Join(info.Identity, " "))+strings.Join(script, "\n"))
}
