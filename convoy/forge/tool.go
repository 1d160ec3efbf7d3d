package forge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/task"
)

// patience is how long a tool may stay silent.
const patience = time.Minute

// ErrNoTool means that no installed tool is signed in to a host.
var ErrNoTool = errors.New("no tool for this forge")

// failure is the refusal of a tool that ran to its end.
type failure struct{ *task.Refusal }

func (f failure) Unwrap() error { return f.Refusal }

// Tools finds and runs gh and glab.
type Tools struct {
	// Env returns the environment of a call, which holds its sign-in.
	Env func(context.Context) (proc.Env, error)
	// Dir is where they run. It should be no repository, whose settings they would read.
	Dir string
}

// tool is gh or glab, aimed at one host.
type tool struct {
	Tools
	kind       Kind
	path, host string
	env        proc.Env
}

func (t Tools) tool(ctx context.Context, kind Kind, host string) (tool, error) {
	env, err := t.Env(ctx)
	if err != nil {
		return tool{}, err
	}
	path := availability.FindTool(env, kind.Program())
	if path == "" {
		return tool{}, task.Refuse(task.CodeRemote, "%s was not found on PATH. Install it and sign in, then try again.", kind.Program())
	}
	return tool{t, kind, path, host, env}, nil
}

// signedIn returns the tool that the user has signed in to a project's host. So
// a token is never sent to a host on the strength of its name.
func (t Tools) signedIn(ctx context.Context, p Project) (tool, error) {
	if _, err := t.Env(ctx); err != nil {
		return tool{}, err
	}
	for _, kind := range []Kind{GitHub, GitLab} {
		found, err := t.tool(ctx, kind, p.Host)
		if err != nil || p.Kind != "" && p.Kind != kind {
			continue
		}
		err = found.run(ctx, nil, io.Discard, "auth", "status", "--hostname", p.Host)
		if _, signedOut := errors.AsType[failure](err); !signedOut {
			return found, err
		}
	}
	return tool{}, ErrNoTool
}

// run runs the tool, which can ask the user nothing.
func (t tool) run(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	if err := os.MkdirAll(t.Dir, 0o700); err != nil {
		return err
	}
	silent := task.Refuse(task.CodeRemote, "%s was silent for %s, so Drover gave up. Check the connection, then try again.", t.kind.Program(), patience)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(patience, func() { cancel(silent) })
	defer timer.Stop()
	env := t.env.Without("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GLAB_DEBUG_HTTP").
		With("NO_COLOR=1", "GH_PROMPT_DISABLED=1", "GLAB_NO_PROMPT=1", "GH_NO_UPDATE_NOTIFIER=1", "GLAB_CHECK_UPDATE=false")
	said := ending{limit: 1 << 10}
	code, err := proc.RunTool(ctx, proc.Spec{Path: t.path, Args: args, Dir: t.Dir, Env: env}, stdin, io.MultiWriter(stdout, resetting{timer}), &said)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return fmt.Errorf("running %s: %w", t.path, err)
	case code != 0:
		return failure{&task.Refusal{Code: task.CodeRemote, Message: t.kind.Program() + " failed: " + task.OneLine(said.String(), 500)}}
	}
	return nil
}

type resetting struct{ timer *time.Timer }

func (r resetting) Write(p []byte) (int, error) {
	r.timer.Reset(patience)
	return len(p), nil
}

// ending keeps the end of a stream.
type ending struct {
	limit int
	kept  []byte
}

func (e *ending) Write(p []byte) (int, error) {
	e.kept = append(e.kept, p...)
	e.kept = e.kept[max(0, len(e.kept)-e.limit):]
	return len(p), nil
}

func (e *ending) String() string {
	return strings.TrimSpace(strings.ReplaceAll(ansi.Strip(strings.ToValidUTF8(string(e.kept), "")), "\r", ""))
}
