//go:build linux

package desktop_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
	"drover/convoy/desktop"
)

func TestTheEditorIsDetectedInOrder(t *testing.T) {
	for _, c := range []struct {
		installed, env []string
		name           string
		inTerminal     bool
	}{
		{[]string{"code", "vim"}, []string{"VISUAL=vim"}, "Vim", true},
		{[]string{"code", "subl"}, []string{"EDITOR=subl -w"}, "Sublime Text", false},
		{[]string{"code", "nano"}, []string{"EDITOR=nano", "VISUAL=gone"}, "VS Code", false},
		{[]string{"joe"}, []string{"EDITOR=joe"}, "joe", true},
		{[]string{"vi"}, nil, "", false},
	} {
		bin := t.TempDir()
		for _, name := range c.installed {
			require.NoError(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"), 0o700))
		}
		editor, err := desktop.FindEditor("", proc.Env(c.env).With("PATH="+bin))
		assert.Equal(t, c.name == "", err != nil, c.env)
		assert.Equal(t, c.name, editor.Name)
		assert.Equal(t, c.inTerminal, editor.InTerminal, c.env)
	}
}

func TestAnEmptyArgumentOfTheEditorIsKept(t *testing.T) {
	program := filepath.Join(t.TempDir(), "emacsclient")
	require.NoError(t, os.WriteFile(program, []byte("#!/bin/sh\n"), 0o700))

	editor, err := desktop.FindEditor(program+` -c -a ""`, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{program, "-c", "-a", ""}, editor.Command, "or -a would take the file for its value")
}
