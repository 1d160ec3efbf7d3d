package proc

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"time"
)

// RunTool runs a trusted tool such as Git to its end, and returns its exit
// status. Unlike [Start] it leaves the tool's daemons alone: a signing agent or
// a file monitor is meant to outlive it.
func RunTool(ctx context.Context, spec Spec, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	if err := ctx.Err(); err != nil {
		return -1, err
	}
	if spec.Marker != "" {
		spec.Env = spec.Env.Marked(spec.Marker)
	}
	cmd := spec.command()
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.SysProcAttr = apart()
	spec.isolate(cmd)
	// A daemon that a hook started may hold the pipes open. The wait is long
	// because it also covers a slow reader of the tool's last output.
	cmd.WaitDelay = 30 * time.Second
	if err := cmd.Start(); err != nil {
		return -1, err
	}
	done := make(chan struct{})
	defer close(done)
	defer context.AfterFunc(ctx, func() {
		askToLeave(cmd.Process)
		select {
		case <-done:
		case <-time.After(termGrace):
			_ = cmd.Process.Kill()
		}
	})()

	err := cmd.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = ctx.Err()
	}
	return cmd.ProcessState.ExitCode(), err
}
