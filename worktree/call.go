package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"drover/convoy/task"
)

// caller runs git in one place. Its with- methods return changed copies.
type caller struct {
	runner  Runner
	dir     string
	options []string
	env     []string
	stdin   string
	// reader, if set, takes the place of stdin, and serves one command.
	reader io.Reader
	// store is nil where Git sees the repository alone. alternate is that repository's object folder.
	store         *store
	alternate     string
	alwaysInStore bool
	// reach is set where git must run in a sandbox.
	reach func(context.Context) (Reach, error)
}

func (g *Git) in(dir string) caller {
	c := caller{runner: g.runner, dir: dir, env: []string{
		"GIT_OPTIONAL_LOCKS=0",
		"GIT_TERMINAL_PROMPT=0",
		// English messages, without changing the character set that hooks see.
		"LANGUAGE=en",
	}}
	return c.withConfig(waitForLocks...).withConfig(SystemSettings...)
}

func (c caller) withConfig(settings ...string) caller {
	c.options = slices.Clip(c.options)
	for _, setting := range settings {
		c.options = append(c.options, "-c", setting)
	}
	return c
}

func (c caller) withEnv(env ...string) caller {
	c.env = slices.Concat(c.env, env)
	return c
}

func (c caller) withInput(text string) caller {
	c.stdin = text
	return c
}

func (c caller) withReader(input io.Reader) caller {
	c.reader = input
	return c
}

// alsoWriting adds a folder to the sandbox, if there is one.
func (c caller) alsoWriting(folder string) caller {
	if narrower := c.reach; narrower != nil {
		c.reach = func(ctx context.Context) (Reach, error) {
			reach, err := narrower(ctx)
			reach.Write = append(reach.Write, folder)
			return reach, err
		}
	}
	return c
}

// withoutHooks is for Drover's own records, which are no event in the user's history.
func (c caller) withoutHooks() caller {
	// The last two are for hooks that are set in the configuration.
	return c.withConfig("core.hooksPath="+os.DevNull, "core.fsmonitor=false", "hook.reference-transaction.enabled=false", "hook.post-index-change.enabled=false")
}

// withoutMaintenance leaves garbage collection to the user's own commands. It
// would go on in the background, and hold locks that a later step needs.
func (c caller) withoutMaintenance() caller {
	return c.withConfig("gc.auto=0", "maintenance.auto=false")
}

// stream copies the command's output to out, and returns the end of its stderr.
func (c caller) stream(ctx context.Context, out io.Writer, args ...string) (string, error) {
	usesStore := c.usesStore(args[0])
	if usesStore {
		c = c.inStore()
	}
	// Every snapshot and every forecast ends in one of these.
	if usesStore && (args[0] == "write-tree" || args[0] == "merge-tree") {
		defer c.store.sweepIfDue()
	}
	var stderr tail
	command := Command{Dir: c.dir, Args: slices.Concat(c.options, args), Env: c.env, Stdin: c.reader, Stdout: out, Stderr: &stderr}
	if c.stdin != "" {
		command.Stdin = strings.NewReader(c.stdin)
	}
	if c.reach != nil {
		reach, err := c.reach(ctx)
		if err != nil {
			return "", err
		}
		if usesStore {
			err = c.store.open(&reach)
			if err != nil {
				return "", err
			}
		}
		command.Reach = &reach
	}
	code, err := c.runner.Run(ctx, command)
	said := stderr.String()
	switch {
	case err == nil && code == 0:
		return said, nil
	case ctx.Err() != nil:
		return said, ctx.Err()
	case !exists(c.dir):
		return said, missingFolder(c.dir)
	case err != nil:
		return said, fmt.Errorf("running git %s: %w", args[0], err)
	}
	return said, &exitError{command: args[0], code: code, said: said}
}

// text returns the command's output, less its last newline, even when it fails.
func (c caller) text(ctx context.Context, args ...string) (string, error) {
	// Unlike a strings.Builder, this reads a pipe without a buffer in between.
	var out bytes.Buffer
	_, err := c.stream(ctx, &out, args...)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func (c caller) run(ctx context.Context, args ...string) error {
	_, err := c.stream(ctx, io.Discard, args...)
	return err
}

// list returns the items of NUL-terminated output.
func (c caller) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.text(ctx, args...)
	return splitAtNUL(out), err
}

func splitAtNUL(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}

// lookup is text for commands whose exit status 1 means "there is none".
func (c caller) lookup(ctx context.Context, args ...string) (string, error) {
	out, err := c.text(ctx, args...)
	if exitCode(err) == 1 {
		return "", nil
	}
	return out, err
}

// resolve returns the object id that name stands for, or "".
func (c caller) resolve(ctx context.Context, name string) (string, error) {
	return c.lookup(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name)
}

// exitError is a git command that ran and failed.
type exitError struct {
	command string
	code    int
	said    string
}

func (e *exitError) Error() string {
	if e.said == "" {
		return fmt.Sprintf("git %s exited with status %d", e.command, e.code)
	}
	return fmt.Sprintf("git %s failed: %s", e.command, e.said)
}

// exitCode returns git's exit status if err is one, and otherwise 0.
func exitCode(err error) int {
	if failed, ok := errors.AsType[*exitError](err); ok {
		return failed.code
	}
	return 0
}

// complaint returns what git or a hook said, if err is git's failure.
func complaint(err error) (string, bool) {
	failed, ok := errors.AsType[*exitError](err)
	switch {
	case !ok:
		return "", false
	case failed.said == "":
		return fmt.Sprintf("(no output; exit status %d)", failed.code), true
	}
	return failed.said, true
}

// tail keeps the end of a stream, since a hook may print without limit.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	const limit = 8 << 10
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-limit):]
	return len(p), nil
}

// ReadFrom spares io.Copy its large buffer, since most commands say nothing.
func (t *tail) ReadFrom(r io.Reader) (int64, error) {
	return io.CopyBuffer(struct{ io.Writer }{t}, r, make([]byte, 512))
}

func (t *tail) String() string {
	return strings.TrimSpace(task.Unstyled(strings.ToValidUTF8(string(t.kept), "")))
}
