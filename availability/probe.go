package availability

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"drover/agents/proc"
	"drover/convoy/task"
)

// reapWait is how long a killed program may stay stuck in the kernel before it
// is left behind.
const reapWait = 10 * time.Second

// examine finds an agent's launcher and probes it. Once ctx has ended, the
// result means nothing.
func (c *Checker) examine(ctx context.Context, k *check) task.Availability {
	found, err := patiently(ctx, c, func() discovery { return c.search.discover(k.info, k.chosen) })
	if err != nil {
		return stuckSearch(k.info)
	}
	// Other programs are called pi and copilot too, and must not hide the agent.
	for i, l := range found.launchers {
		result, stranger := c.probe(ctx, k, l)
		if !stranger {
			return result
		}
		if i == 0 {
			found.failure = result
		}
	}
	return found.failure
}

// probe runs help, and then version. It reports a stranger when the program
// ran to its end and did not show itself to be the agent.
func (c *Checker) probe(ctx context.Context, k *check, l launcher) (result task.Availability, stranger bool) {
	if l.missing != "" {
		return missingInterpreter(l), false
	}
	if k.info.AnyProgram {
		return task.Availability{Status: task.AgentAvailable, Path: l.path}, false
	}
	ask := func(flag string) (proc.Result, error) {
		spec := proc.Spec{Path: l.path, Args: []string{flag}, Dir: l.dir, Env: l.env}
		return capture(ctx, spec, c.after(Timeout))
	}

	help, err := ask("--help")
	text := plain(help.Stdout) + "\n" + plain(help.Stderr)
	stranger = err == nil && slices.ContainsFunc(k.info.Identity, func(sign string) bool { return !strings.Contains(text, sign) })
	switch {
	case err != nil || help.Code != 0:
		result = failedRun(l.path, "--help", help, err)
		if stranger && k.chosen != "" {
			result.Status = task.AgentInvalid
		}
		return result, stranger
	case stranger:
		return invalid(l.path, "%s is not %s; choose the path of `%s`.", l.path, k.info.Name, k.info.Program), true
	}

	reply, err := ask("--version")
	switch {
	case err == nil && reply.Code == 0:
		return judgeVersion(k.info, l.path, readVersion(k.info.Program, plain(reply.Stdout), plain(reply.Stderr))), false
	case k.info.HelpSuffices:
		return judgeVersion(k.info, l.path, ""), false
	}
	return failedRun(l.path, "--version", reply, err), false
}

func plain(output []byte) string { return ansi.Strip(string(output)) }

// capture runs a program to its end. If ctx ends or time is up, it kills and
// reaps the program with no grace, since a probe has nothing to save.
func capture(ctx context.Context, spec proc.Spec, timeUp <-chan time.Time) (proc.Result, error) {
	if err := ctx.Err(); err != nil {
		return proc.Result{}, err
	}
	spec.Marker = proc.NewMarker()
	running, stop := context.WithCancel(ctx)
	defer stop()
	var result proc.Result
	var err error
	done := make(chan struct{})
	go func() {
		result, err = proc.Capture(running, spec)
		close(done)
	}()

	cause := errTimeout
	select {
	case <-done:
		return result, err
	case <-timeUp:
	case <-ctx.Done():
		cause = ctx.Err()
	}
	stop()
	proc.Sweep(spec.Marker)
	select {
	case <-done:
		return result, cause
	case <-time.After(reapWait):
		return proc.Result{}, cause
	}
}
