package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"drover/agents/proc"
)

const (
	// callPatience is how long a runner may take to start, to answer, or to end a turn.
	callPatience = 30 * time.Second
	// listPatience is shorter, because an engine asks before it serves its clients.
	listPatience = 10 * time.Second
	exitPatience = 5 * time.Second
)

// transport is bare, so that no proxy sees a key.
var transport = &http.Transport{DisableKeepAlives: true}

// Runner is the engine's handle on one runner.
type Runner struct {
	folder   folder
	endpoint endpoint
	// stdin and exited are nil for the runner of an earlier engine.
	stdin  io.Closer
	exited chan struct{}
	// removing lets one caller at a time clear up after it.
	removing sync.Mutex
}

func start(cfg Config) (*Runner, error) {
	if err := os.MkdirAll(cfg.Home.Runners(), 0o700); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(cfg.Home.Runners(), "")
	if err != nil {
		return nil, err
	}
	r := &Runner{folder: folder(dir), exited: make(chan struct{})}
	if err := r.launch(cfg); err != nil {
		_ = os.RemoveAll(dir)
		return nil, fmt.Errorf("the process that runs agents did not start (%w); see %s", err, cfg.Home.LogFile())
	}
	slog.Info("runner started", "pid", r.endpoint.PID)
	return r, nil
}

func (r *Runner) launch(cfg Config) error {
	cmd := proc.Spec{Path: cfg.Self, Args: []string{Command, string(r.folder)}, Dir: string(cfg.Home), Env: cfg.Env}.Detached()
	// Not the engine's stderr, which may be a pipe that goes with it.
	log, err := os.OpenFile(cfg.Home.LogFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stderr = log
	r.stdin, err = cmd.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}

	kill := func() { _ = cmd.Process.Kill() }
	defer time.AfterFunc(callPatience, kill).Stop()
	err = json.NewDecoder(stdout).Decode(&r.endpoint)
	if err == nil && r.endpoint.Protocol != protocol {
		err = errors.New("Drover was replaced by another version; run `drover quit`")
	}
	if err != nil {
		kill()
		return errors.Join(err, cmd.Wait())
	}
	go func() {
		_ = cmd.Wait()
		close(r.exited)
	}()
	return nil
}

// BridgeURL is where the runner's agents find the bridge.
func (r *Runner) BridgeURL() string { return fmt.Sprintf("http://127.0.0.1:%d", r.endpoint.BridgePort) }

func (r *Runner) alive() bool {
	select {
	case <-r.exited:
		return false
	default:
		return !r.removeOnceEnded(0)
	}
}

// release tells the engine's own runner that no more turns will come, and waits for it to exit.
func (r *Runner) release() {
	if r.stdin == nil {
		return
	}
	_ = r.stdin.Close()
	select {
	case <-r.exited:
	case <-time.After(exitPatience):
	}
}

// removeOnceEnded gives the runner some time to end. If it has, it removes its
// folder and those of its turns, which hold their tokens.
func (r *Runner) removeOnceEnded(patience time.Duration) (ended bool) {
	deadline := time.Now().Add(patience)
	for !r.removeIfEnded() {
		if !time.Now().Before(deadline) {
			return false
		}
		time.Sleep(5 * time.Millisecond)
	}
	return true
}

func (r *Runner) removeIfEnded() (ended bool) {
	r.removing.Lock()
	defer r.removing.Unlock()
	lock := flock.New(r.folder.lock())
	free, err := lock.TryLock()
	_ = lock.Close()
	if !free {
		return errors.Is(err, fs.ErrNotExist)
	}
	r.folder.leases().Sweep()
	_ = os.RemoveAll(string(r.folder))
	return true
}

// list returns the journals of the turns that an earlier engine's runner still runs.
func (r *Runner) list() (journals []string, err error) {
	if err := readJSON(r.folder.endpoint(), &r.endpoint); err != nil {
		return nil, err
	}
	if r.endpoint.Protocol != protocol {
		return nil, fmt.Errorf("it speaks protocol %d, and this is %d", r.endpoint.Protocol, protocol)
	}
	ctx, cancel := context.WithTimeout(context.Background(), listPatience)
	defer cancel()
	err = r.call(ctx, routeList, "", nil, &journals)
	return journals, err
}

func (r *Runner) control(ctx context.Context, journal string, c control) (answer receipt, err error) {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	err = r.call(ctx, routeControl, journal, c, &answer)
	return answer, err
}

func (r *Runner) call(ctx context.Context, route, journal string, in, out any) error {
	body, err := r.open(ctx, route, journal, in)
	if err != nil {
		return err
	}
	defer body.Close()
	return json.NewDecoder(body).Decode(out)
}

// errRefused means that the runner answered, and did nothing.
var errRefused = errors.New("the runner refused")

// open sends a request, with no body if in is nil.
func (r *Runner) open(ctx context.Context, route, journal string, in any) (io.ReadCloser, error) {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return nil, err
		}
	}
	address := fmt.Sprintf("http://127.0.0.1:%d%s?journal=%s", r.endpoint.Port, route, url.QueryEscape(journal))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, &body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+r.endpoint.Token)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		said, _ := io.ReadAll(io.LimitReader(response.Body, 1<<10))
		return nil, fmt.Errorf("%w: %s", errRefused, bytes.TrimSpace(said))
	}
	return response.Body, nil
}
