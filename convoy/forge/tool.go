package forge

import (
	"context"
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
	site
	kind Kind
	path string
	env  proc.Env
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
	return tool{Tools: t, site: site{host: host}, kind: kind, path: path, env: env}.withPortToken(ctx), nil
}

// request runs the tool's api command.
func (t tool) request(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) error {
	if t.host == withoutPort(t.host) {
		args = append([]string{"--hostname", t.host}, args...)
	} else {
		// Both tools refuse a port in the flag, and take one from the environment.
		t.env = t.env.With("GH_HOST="+t.host, "GITLAB_HOST="+t.host)
	}
	reply := ending{limit: 64 << 10}
	said := ending{limit: 1 << 10}
	code, err := t.execute(ctx, stdin, io.MultiWriter(stdout, &reply), &said, append([]string{"api"}, args...)...)
	if err == nil && code != 0 {
		return t.explain(said.String(), reply.kept)
	}
	return err
}

// execute runs the tool, which can ask the user nothing, and returns its exit status.
func (t tool) execute(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer, args ...string) (int, error) {
	if err := os.MkdirAll(t.Dir, 0o700); err != nil {
		return 0, err
	}
	silent := task.Refuse(task.CodeRemote, "%s was silent for %s, so Drover gave up. Check the connection, then try again.", t.kind.Program(), patience)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(patience, func() { cancel(silent) })
	defer timer.Stop()
	env := t.env.Without("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG", "GLAB_DEBUG_HTTP").
		With("NO_COLOR=1", "GH_PROMPT_DISABLED=1", "GLAB_NO_PROMPT=1", "GH_NO_UPDATE_NOTIFIER=1", "GLAB_CHECK_UPDATE=false")
	code, err := proc.RunTool(ctx, proc.Spec{Path: t.path, Args: args, Dir: t.Dir, Env: env}, stdin, io.MultiWriter(stdout, resetting{timer}), stderr)
	switch {
	case ctx.Err() != nil:
		return 0, context.Cause(ctx)
	case err != nil:
		return 0, fmt.Errorf("running %s: %w", t.path, err)
	}
	return code, nil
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
