package availability

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"drover/agents/proc"
	"drover/convoy/task"
)

const (
	envStart = "<drover-env>"
	envEnd   = "</drover-env>"
	// printEnv means the same to bash, zsh, fish, tcsh and Nushell. The path of
	// drover travels in a variable, since no one way of quoting it suits them all.
	printEnv = `/bin/sh -c 'exec "$DROVER_SELF" print-env'`
)

// PrintEnv writes an environment between markers, so that [LoginShell] can tell
// it from whatever a shell profile prints.
func PrintEnv(w io.Writer, env proc.Env) error {
	_, err := fmt.Fprintln(w, envStart+strings.Join(env, "\x00")+envEnd)
	return err
}

// LoginShell returns the environment of the user's login shell, by having that
// shell run `self print-env`. It runs the user's profile, so it is only for when
// the user asks.
func LoginShell(ctx context.Context, env proc.Env, self string) (proc.Env, error) {
	if runtime.GOOS == "windows" {
		return nil, task.Refuse(task.CodeInvalid, "Windows has no login shell to ask; add the folders by hand.")
	}
	return loginShell(ctx, env, self, time.After(Timeout))
}

// PathFolders returns the absolute folders on an environment's PATH, each once.
func PathFolders(env proc.Env) []string {
	return slices.DeleteFunc(distinct(filepath.SplitList(env.Get("PATH"))), func(folder string) bool { return !filepath.IsAbs(folder) })
}

func loginShell(ctx context.Context, env proc.Env, self string, timeUp <-chan time.Time) (proc.Env, error) {
	shell := cmp.Or(env.Get("SHELL"), "/bin/sh")
	// Most people set PATH in a file that only an interactive shell reads. But
	// that file may hand over to tmux, and tcsh takes -l only on its own.
	for _, flags := range [][]string{{"-l", "-i", "-c"}, {"-l", "-c"}, {"-c"}} {
		spec := proc.Spec{Path: shell, Args: append(flags, printEnv), Dir: home(env), Env: env.With("DROVER_SELF=" + self)}
		result, err := capture(ctx, spec, timeUp)
		_, rest, _ := strings.Cut(string(result.Stdout), envStart)
		pairs, _, printed := strings.Cut(rest, envEnd)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case printed:
			return strings.Split(pairs, "\x00"), nil
		case errors.Is(err, errTimeout):
			return nil, task.Refuse(task.CodeInvalid, "%s did not finish starting within %v; fix what its profile waits for, or add the folders by hand.", shell, Timeout)
		case err != nil:
			return nil, task.Refuse(task.CodeInvalid, "Your shell could not be started (%v); add the folders by hand.", err)
		}
	}
	return nil, task.Refuse(task.CodeInvalid, "%s ended without printing its PATH; fix its profile, or add the folders by hand.", shell)
}
