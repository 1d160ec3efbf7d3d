package worktree

import (
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"time"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

// patience is how long a remote may stay silent. A slow transfer that shows
// progress is never cut off.
func (g *Git) patience() time.Duration { return cmp.Or(g.silence, time.Minute) }

// online runs a command that reaches a remote. It can ask the user nothing, and
// is ended once it has printed nothing for some time.
func (c caller) online(ctx context.Context, patience time.Duration, args ...string) (string, error) {
	silent := task.Refuse(task.CodeRemote, "The remote was silent for %s, so Drover gave up. Check the connection, then try again.", patience)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(patience, func() { cancel(silent) })
	defer timer.Stop()
	c.runner = progressReporter{c.runner, func() { timer.Reset(patience) }}
	out, err := c.withEnv("GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never").withConfig("credential.interactive=false").text(ctx, args...)
	if err != nil && errors.Is(context.Cause(ctx), silent) {
		return out, silent
	}
	return out, err
}

// progressReporter is a runner that tells of every write to stderr, where Git shows progress.
type progressReporter struct {
	Runner
	heard func()
}

func (l progressReporter) Run(ctx context.Context, c Command) (int, error) {
	c.Stderr = io.MultiWriter(c.Stderr, l)
	return l.Runner.Run(ctx, c)
}

func (l progressReporter) Write(p []byte) (int, error) {
	l.heard()
	return len(p), nil
}

var (
	progressLine = lazy.Regexp(`(?m)^(remote: )?((Enumerating|Counting|Compressing|Writing|Receiving) objects|Resolving deltas|Delta compression|Total \d).*\n?`)
	credentials  = regexp.MustCompile(`://[^/@\s]+@`)
	signIn       = lazy.Regexp(`terminal prompts disabled|unable to get password|Permission denied \(|Host key verification failed|Authentication failed`)
)

// remoteRefusal is explain for a command that reached a remote.
func remoteRefusal(err error, sentence string) error {
	said, failed := complaint(err)
	if !failed {
		return err
	}
	if signIn().MatchString(said) {
		sentence = "Git needs you to sign in to the remote, and Drover never prompts. Set up a credential helper or an SSH agent, push once from a terminal, then try again."
	}
	return task.Refuse(task.CodeRemote, "%s\n%s", sentence, withoutProgress(said))
}

// withoutProgress also takes the credentials out of addresses.
func withoutProgress(said string) string {
	return strings.TrimSpace(credentials.ReplaceAllString(progressLine().ReplaceAllString(said, ""), "://"))
}
