package agents

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"drover/agents/proc"
	"drover/agents/renewal"
	"drover/agents/sandbox"
)

const (
	// dueCheck is how often a sandboxed CLI's token is looked at. A timer would not do: the computer may sleep.
	dueCheck = time.Second
	// renewalRetry is the pause after a renewal that left the token due.
	renewalRetry = 30 * time.Second
)

// OutsideRenewal is for a CLI that cannot renew its sign-in safely in the sandbox: it would spend
// its token, and then fail to replace a file that lies among its settings. Drover has a second
// process of the CLI renew it outside, under the same locks as the user's own.
type OutsideRenewal struct {
	// Due reports whether the token must be renewed now, for a CLI that may run this much longer.
	Due func(runsFor time.Duration) bool
	// Renew asks a question that calls no model, for which the CLI renews a token that is due.
	Renew func(CLI) error
	// Env holds the NAME=value pairs that keep the CLI in the sandbox from renewing.
	Env []string
}

// keepSignedIn makes the CLI's sign-in work in the sandbox, until stop is called. It returns
// what the sandbox must open for that, and the spec to confine. It may wait for a renewal.
func (job Job) keepSignedIn(spec proc.Spec) (opened sandbox.Policy, _ proc.Spec, stop func()) {
	signIn := SignInOf(job.Adapter, job.Turn.Model, spec.Env)
	opened = sandbox.Policy{Read: signIn.Cloud.Read, Write: signIn.Cloud.Caches}
	if signIn.Cloud.Service != "" {
		slog.Info("the sandbox opens a cloud sign-in to the CLI", "worktree", job.Turn.Worktree, "service", signIn.Cloud.Service)
	}
	if signIn.Outside == nil {
		return opened, spec, func() {}
	}
	outside := proc.Spec{Path: job.Executable, Env: outsideEnv(signIn.Env(spec.Env), *job.Sandbox, job.Executable)}
	pause := renewIfDue(context.Background(), signIn, outside, job.Turn.Timeout())

	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
				pause = renewIfDue(ctx, signIn, outside, 0)
			}
		}
	}()
	spec.Env = spec.Env.With(signIn.Outside.Env...)
	return opened, spec, func() {
		cancel()
		<-stopped
	}
}

// renewIfDue returns when to look again. After a failure the turn goes on, and its CLI says if it cannot sign in.
func renewIfDue(ctx context.Context, signIn SignIn, spec proc.Spec, runsFor time.Duration) time.Duration {
	signs := signIn.Renewal
	signs.Due = func() bool { return signIn.Outside.Due(runsFor) }
	if !signs.Due() {
		return dueCheck
	}
	err := renew(ctx, signs, signIn.Outside.Renew, spec)
	if signs.Due() {
		slog.Warn("a sign-in was not renewed for a sandboxed turn", "program", spec.Path, "error", err)
		return renewalRetry
	}
	slog.Info("a sign-in was renewed for a sandboxed turn", "program", spec.Path)
	return dueCheck
}

func renew(ctx context.Context, signs renewal.Signs, question func(CLI) error, spec proc.Spec) error {
	watch, err := renewal.Begin(ctx, signs)
	if err != nil {
		return err
	}
	defer watch.Close()
	if !signs.Due() {
		// Another process has just renewed it.
		return nil
	}
	// An empty folder, where the CLI finds no project's settings.
	spec.Dir, err = os.MkdirTemp("", "drover-renewal")
	if err != nil {
		return err
	}
	defer os.RemoveAll(spec.Dir)
	return question(CLI{Ask: func(q Query) (Reply, error) { return ask(ctx, spec, q, watch) }})
}

// outsideEnv returns a turn's environment for a program that runs outside the sandbox, and so must load
// nothing that the agent can write. Among the folders that a turn may read are stand-ins for the worktree's programs.
func outsideEnv(env proc.Env, turn sandbox.Policy, program string) proc.Env {
	leadsInto := func(folders []string) func(string) bool {
		return func(value string) bool {
			return slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && strings.Contains(value, folder) })
		}
	}
	path := slices.DeleteFunc(filepath.SplitList(env.Get("PATH")), leadsInto(slices.Concat(turn.Write, turn.Read)))
	// Its interpreter usually lies beside it.
	path = append(path, filepath.Dir(program))
	env = slices.DeleteFunc(slices.Clone(env), leadsInto(turn.Write))
	return env.With("PATH=" + strings.Join(path, string(os.PathListSeparator)))
}
