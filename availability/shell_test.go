//go:build unix

package availability

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
)

// importFrom asks a shell for its PATH, with drover in a folder that is hard to quote.
func (r *rig) importFrom(shell string, timeUp <-chan time.Time) ([]string, error) {
	self := filepath.Join(r.home, `it's "my" $HOME \ drover`)
	assert.NoError(r, os.Symlink(r.testBinary(), self))
	env, err := loginShell(r.patience(), r.config.Env.With("SHELL="+shell, "PATH=/usr/bin:/bin"), self, timeUp)
	return PathFolders(env), err
}

func TestImportSurvivesABashProfile(t *testing.T) {
	for name, profile := range map[string]string{
		"a banner":            `printf 'Welcome! PATH=/wrong'; echo oops >&2; trap 'echo bye' EXIT`,
		"a question":          `read -p 'Update now? ' answer; read answer </dev/tty`,
		"a handover to tmux":  `case $- in *i*) exec /bin/sh -c 'exit 1';; esac`,
		"a job that stays on": `/bin/sleep 900 & cd /`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.write(".bash_profile", profile+"\nPATH='/my tools:.::/設計:/my tools/'\n")
			folders, err := r.importFrom("/bin/bash", nil)
			require.NoError(t, err)
			assert.Equal(t, []string{"/my tools", "/設計"}, folders)
		})
	}
}

func TestImportFromAShellThatRefusesLoginFlags(t *testing.T) {
	r := newRig(t)
	shell := r.write("tcsh", "#!/bin/sh\n[ \"$1\" = -c ] || exit 1\nPATH=/from/tcsh\neval \"$2\"\n")
	folders, err := r.importFrom(shell, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"/from/tcsh"}, folders)
}

func TestImportEndsAShellThatHangs(t *testing.T) {
	r := newRig(t)
	shell := r.install("fish")
	timeUp, failed := make(chan time.Time), make(chan error)
	go func() {
		_, err := r.importFrom(shell, timeUp)
		failed <- err
	}()
	hung := r.next()
	close(timeUp)
	require.ErrorContains(t, <-failed, "did not finish starting")
	assert.False(t, hung.alive())
}

func TestImportSaysWhyItFailed(t *testing.T) {
	r := newRig(t)
	for shell, says := range map[string]string{
		r.write("mute", "#!/bin/sh\necho /usr/bin\n"): "without printing its PATH",
		filepath.Join(r.home, "gone"):                 "could not be started",
	} {
		_, err := LoginShell(r.patience(), proc.Env{"SHELL=" + shell, "HOME=" + r.home}, "drover")
		require.ErrorContains(t, err, says)
	}
}
