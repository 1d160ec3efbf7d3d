// Package server runs an engine as a process: it holds the data folder's lock,
// serves the API on the loopback interface, and knows when to exit.
package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"drover/agents"
	"drover/convoy"
	"drover/convoy/api"
	"drover/store"
)

// ErrRunning means that another engine holds the data folder.
var ErrRunning = errors.New("an engine is already running for this data folder; `drover quit` ends it")

// errQuit ends the requests that are still waiting when the engine exits.
var errQuit = errors.New("The engine was told to quit; queued tasks wait for its next start.")

// Config describes an engine process.
type Config struct {
	convoy.Config
	// IdleExit is how long to go on with no client and no work; 0 is for ever.
	IdleExit time.Duration
	// Listening, if set, is called once clients can connect.
	Listening func(api.Endpoint)
}

type server struct {
	engine   *convoy.Engine
	endpoint api.Endpoint
	clients  activity
	// exit makes Serve return.
	exit context.CancelFunc
}

// Serve runs an engine until it is told to quit, falls idle, or ctx ends, which
// interrupts running attempts.
func Serve(ctx context.Context, cfg Config) (err error) {
	if cfg.Home, err = prepareHome(cfg.Home); err != nil {
		return err
	}
	lock, err := lockHome(cfg.Home)
	if err != nil {
		return err
	}
	defer lock.Close()
	// What a killed engine left must not be taken for ours.
	cfg.Home.Withdraw()

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp4", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("cannot listen on the loopback interface: %w", err)
	}
	defer listener.Close()
	cfg.Port = listener.Addr().(*net.TCPAddr).Port
	engine, err := convoy.Open(cfg.Config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()

	s := &server{engine: engine, endpoint: api.Endpoint{
		Port: cfg.Port, Token: rand.Text() + rand.Text(), PID: os.Getpid(), Version: api.Version,
	}}
	ctx, s.exit = context.WithCancel(ctx)
	defer s.exit()
	withdraw, err := publish(cfg.Home, s.endpoint)
	if err != nil {
		return err
	}
	defer withdraw()
	if cfg.Listening != nil {
		cfg.Listening(s.endpoint)
	}
	if cfg.IdleExit > 0 {
		go s.exitWhenIdle(ctx, cfg.IdleExit)
	}
	return s.serve(ctx, listener)
}

// Recover goes back to the backup of a damaged database, while no engine runs.
func Recover(home api.Home) (store.Recovery, error) {
	home, err := prepareHome(home)
	if err != nil {
		return store.Recovery{}, err
	}
	lock, err := lockHome(home)
	if err != nil {
		return store.Recovery{}, err
	}
	defer lock.Close()
	return store.Recover(home.Private())
}

func (s *server) serve(ctx context.Context, listener net.Listener) error {
	requests, endRequests := context.WithCancelCause(context.Background())
	web := &http.Server{
		Handler: s.guard(s.withEnvironment(s.routes())), ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: maxHeader,
		BaseContext: func(net.Listener) context.Context { return requests },
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()

	var err error
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	// In this order, so that whoever waits for a task still gets its verdict.
	s.engine.Drain(agents.HaltInterrupt)
	endRequests(errQuit)
	_ = listener.Close()
	s.clients.awaitNone(shutdownPatience)
	_ = web.Close()
	return err
}

// shutdownPatience lets a merge finish, but not a client that has stopped reading hold the engine.
const shutdownPatience = 30 * time.Second

// prepareHome resolves links, because CLIs and Git report real paths.
func prepareHome(home api.Home) (api.Home, error) {
	err := errors.Join(os.MkdirAll(home.Private(), 0o700), os.Chmod(home.Private(), 0o700))
	if err != nil {
		return "", fmt.Errorf("cannot use the data folder %s; set DROVER_HOME to a folder of your own", home)
	}
	resolved, err := filepath.EvalSymlinks(string(home))
	return api.Home(resolved), err
}

func lockHome(home api.Home) (*flock.Flock, error) {
	lock := flock.New(home.LockFile())
	for {
		if locked, err := lock.TryLock(); locked || err != nil {
			return lock, err
		}
		// Clients take a shared lock for an instant, to see whether an engine runs.
		shared, err := lock.TryRLock()
		if err != nil {
			return nil, err
		}
		if !shared {
			return nil, ErrRunning
		}
		if err := lock.Unlock(); err != nil {
			return nil, err
		}
		time.Sleep(time.Millisecond)
	}
}

// publish tells clients where the engine is, until withdraw is called. On a full
// disk it writes the endpoint's file as soon as there is room.
func publish(home api.Home, endpoint api.Endpoint) (withdraw func(), err error) {
	inFile, err := home.Publish(endpoint)
	if err != nil {
		return nil, err
	}
	stop := make(chan struct{})
	var retrying sync.WaitGroup
	retrying.Go(func() {
		for !inFile {
			select {
			case <-stop:
				return
			case <-time.After(time.Second):
				inFile, _ = home.Publish(endpoint)
			}
		}
	})
	return func() {
		close(stop)
		retrying.Wait()
		home.Withdraw()
	}, nil
}
