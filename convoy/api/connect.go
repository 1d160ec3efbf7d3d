package api

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/mod/semver"

	"drover/convoy/task"
)

// ErrNoEngine means that no engine is running for a data folder.
var ErrNoEngine = errors.New("no engine is running")

// VersionError means that the running engine is of another version, and could
// not be replaced.
type VersionError struct {
	Engine string
}

func (e *VersionError) Error() string {
	if e.older() {
		return fmt.Sprintf("Drover %s is still at work; this is %s and takes over once that is done, or after `drover quit`.", e.Engine, Version)
	}
	return fmt.Sprintf("Drover %s is running, and this is the older %s; use the newer one, or run `drover quit` first.", e.Engine, Version)
}

func (e *VersionError) older() bool { return semver.Compare("v"+e.Engine, "v"+Version) < 0 }

const (
	connectTimeout = 30 * time.Second
	pollInterval   = 5 * time.Millisecond
)

// Attach returns a client of the running engine, whatever its version, or [ErrNoEngine].
func Attach(ctx context.Context, home Home) (*Client, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	for {
		running, err := engineRunning(home)
		if err != nil {
			return nil, err
		}
		if !running {
			return nil, ErrNoEngine
		}
		// The lock is held for a moment before the endpoint is written, and
		// for a moment after the engine stops listening.
		if client := answering(ctx, home); client != nil {
			return client, nil
		}
		if err := pause(ctx); err != nil {
			return nil, fmt.Errorf("an engine holds %s but does not answer; see %s: %w", home, home.LogFile(), err)
		}
	}
}

// Connect returns a client of home's engine. If none is running it starts
// program, the path of the `drover` command; see [FindProgram]. An older engine
// is replaced, and its agents go on; any other mismatch is a [*VersionError], as is an
// older engine that is merging or installing, or one of 0.2.0 that runs an attempt.
func Connect(ctx context.Context, home Home, program string) (*Client, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	for {
		client, err := Attach(ctx, home)
		switch {
		case errors.Is(err, ErrNoEngine):
			err = startEngine(ctx, home, program)
		case err == nil && client.endpoint.Version == Version:
			return client, nil
		case err == nil:
			err = retire(ctx, client, home)
		}
		if err != nil {
			return nil, err
		}
	}
}

func retire(ctx context.Context, client *Client, home Home) error {
	defer client.Close()
	mismatch := &VersionError{Engine: client.endpoint.Version}
	if !mismatch.older() {
		return mismatch
	}
	if _, busy := errors.AsType[*task.Refusal](client.Quit(ctx, Quit{IfIdle: true, Detach: true})); busy {
		return mismatch
	}
	return client.AwaitExit(ctx, home)
}

// AwaitExit waits until this client's engine has let go of home.
func (c *Client) AwaitExit(ctx context.Context, home Home) error {
	for {
		running, err := engineRunning(home)
		if err != nil || !running {
			return err
		}
		if current, err := readEndpoint(home); err == nil && current != c.endpoint {
			return nil
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
}

func engineRunning(home Home) (bool, error) {
	// A shared lock, so that clients asking at once do not mistake each other for an engine.
	lock := flock.New(home.LockFile(), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("cannot use the data folder (%w); set DROVER_HOME to a folder of your own", err)
	}
	return !free, nil
}

func answering(ctx context.Context, home Home) *Client {
	endpoint, err := readEndpoint(home)
	if err != nil {
		return nil
	}
	client := NewClient(endpoint)
	if _, err := client.Status(ctx); err != nil {
		client.Close()
		return nil
	}
	return client
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pollInterval):
		return nil
	}
}
