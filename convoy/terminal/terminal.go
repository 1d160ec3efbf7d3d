// Package terminal opens a window of the user's terminal emulator on a command.
package terminal

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"drover/agents/proc"
)

// failureWait is how long a terminal is watched for failing to start. Some
// exit at once when they succeed, and others only when their window closes.
const failureWait = time.Second

// Window is what to open.
type Window struct {
	Command []string
	Env     proc.Env
	Dir     string
	// Script is a path, less its extension, at which a system that needs a
	// script to start the command may write one.
	Script string
}

// Open starts a terminal, which outlives the caller. Its error is a sentence for the user.
func Open(w Window) error {
	cmd, err := launcher(w)
	if err != nil {
		return err
	}
	if err := Launch(cmd); err != nil {
		return fmt.Errorf("%s did not open (%w); paste the command into a terminal.", filepath.Base(cmd.Path), err)
	}
	return nil
}

// Launch starts a program with a window, and watches it for a moment in case it fails.
func Launch(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	select {
	case err := <-exited:
		return err
	case <-time.After(failureWait):
		return nil
	}
}

func (w Window) start(program string, args ...string) *exec.Cmd {
	return proc.Spec{Path: program, Args: args, Dir: w.Dir, Env: w.Env}.Foreground()
}

// Quote returns a command as the system's usual shell reads it: sh, or PowerShell.
func Quote(command []string) string {
	if runtime.GOOS == "windows" {
		return quotePowerShell(command)
	}
	return quoteWords(command, strings.NewReplacer(`'`, `'\''`))
}

func quotePowerShell(command []string) string {
	// It takes typographic quotes for quotes too.
	return "& " + quoteWords(command, strings.NewReplacer(`'`, `''`, `‘`, `‘‘`, `’`, `’’`, `‚`, `‚‚`, `‛`, `‛‛`))
}

var bareWord = regexp.MustCompile(`^(/|--)?[A-Za-z][A-Za-z0-9_./-]*$`)

func quoteWords(command []string, escape *strings.Replacer) string {
	words := make([]string, len(command))
	for i, word := range command {
		words[i] = word
		if !bareWord.MatchString(word) {
			words[i] = "'" + escape.Replace(word) + "'"
		}
	}
	return strings.Join(words, " ")
}
