package convoy

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"drover/agents"
	"drover/agents/agy"
	"drover/agents/agy/pane"
	"drover/agents/agy/runhome"
	"drover/agents/proc"
	"drover/convoy/bridge"
	"drover/convoy/task"
)

const (
	// sessionLife is how long a session is kept with no turn and nobody attached.
	sessionLife = 30 * time.Minute
	// longestSocket fits every system's limit on a socket's path.
	longestSocket = 100
	traceFile     = "session.json"
)

// sessions holds the live Antigravity sessions, at most one a task.
type sessions struct {
	// turns lets one turn, or one ending, at a time have a task's session.
	turns taskLocks
	mu    sync.Mutex
	open  map[task.ID]*session
}

// session is a tmux server on a stage. Its turns launch the CLI in it.
type session struct {
	stage
	trace
	server  pane.Server
	process *proc.Process
	secrets agents.Secrets
	// launch and worktree are what the CLI read as it started.
	launch       [sha256.Size]byte
	worktree     fs.FileInfo
	conversation string
	expiry       *time.Timer
}

// trace is what the next engine needs to sweep a session.
type trace struct {
	Marker string `json:"marker"`
	// Overflow holds the socket, if the stage's path is too long for that.
	Overflow string `json:"overflow,omitempty"`
}

func (all *sessions) of(id task.ID) *session {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.open[id]
}

func (all *sessions) tasks() []task.ID {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.Collect(maps.Keys(all.open))
}

func (e *Engine) setSession(id task.ID, s *session) {
	e.sessions.mu.Lock()
	if e.sessions.open == nil {
		e.sessions.open = map[task.ID]*session{}
	}
	if e.sessions.open[id] = s; s == nil {
		delete(e.sessions.open, id)
	}
	e.sessions.mu.Unlock()
	e.touch(id)
}

func (s *session) pass() bridge.PassFile {
	return bridge.PassFile(filepath.Join(s.folder, "bridge.json"))
}

// runLiveTurn runs a turn in the task's session, which is kept only if the turn settled.
func (e *Engine) runLiveTurn(ctx context.Context, id task.ID, job agents.Job) (task.Verdict, error) {
	release, err := e.sessions.turns.lock(ctx, id)
	if err != nil {
		return stageFailed(ctx, err), nil
	}
	defer release()
	s, err := e.sessionFor(ctx, id, job)
	if b := job.Turn.Bridge; err == nil && b != nil {
		err = s.pass().Write(b.URL, b.Token)
	}
	if err != nil {
		return stageFailed(ctx, errors.Join(err, e.closeSession(id))), nil
	}
	setup := pane.Setup{Server: s.server, Executable: job.Executable, Conversations: agy.Conversations(job.Turn.Env.Home()), Conversation: job.Turn.Resume}
	if job.Turn.Account != "" {
		setup.Trusted = job.Turn.Worktree
	}
	described, _ := json.Marshal(setup)
	job.Executable, job.Turn.Env = e.self, job.Turn.Env.With(pane.SetupVariable+"="+string(described))
	if job.Started != nil {
		// The session's processes are the ones worth measuring.
		job.Started(s.process)
		job.Started = nil
	}
	verdict, err := agents.Supervise(ctx, job)
	_ = os.Remove(string(s.pass()))
	failure := s.check()
	if s.conversation = verdict.Conversation; failure == nil && verdict.State == task.Ready {
		e.expireSession(id, s)
	} else if failure = errors.Join(failure, e.closeSession(id)); failure != nil {
		verdict = verdict.Overruled(setupFailed(failure))
	}
	return verdict, err
}

// sessionFor returns the task's session, after replacing one that was launched for anything else.
func (e *Engine) sessionFor(ctx context.Context, id task.ID, job agents.Job) (*session, error) {
	turn := job.Turn
	folder, err := os.Stat(turn.Worktree)
	if err != nil {
		return nil, err
	}
	launch := launchOf(job)
	if s := e.sessions.of(id); s != nil && s.launch == launch && s.conversation == turn.Resume && os.SameFile(s.worktree, folder) && s.check() == nil && s.server.Look(ctx).Alive {
		s.expiry.Stop()
		return s, nil
	}
	if err := e.closeSession(id); err != nil {
		return nil, err
	}
	s := &session{launch: launch, worktree: folder, secrets: job.Adapter.Info().Secrets(turn.Env, turn.Account != "")}
	s.folder, s.Marker = filepath.Join(stagesFolder(e.home), string(id)), proc.NewMarker()
	if err := e.openSession(ctx, s, job); err != nil {
		return nil, errors.Join(err, s.close())
	}
	e.setSession(id, s)
	return s, nil
}

// launchOf sums up what the CLI reads only as it starts.
func launchOf(job agents.Job) [sha256.Size]byte {
	o, env := job.Turn.Options, job.Turn.Env
	settings, _ := os.ReadFile(agy.Settings(env.Home()))
	// The CLI itself adds to the trusted folders, for any task.
	if fields := (map[string]json.RawMessage{}); json.Unmarshal(settings, &fields) == nil {
		delete(fields, "trustedWorkspaces")
		settings, _ = json.Marshal(fields)
	}
	o.TimeoutSeconds = 0
	return sha256.Sum256(fmt.Appendf(nil, "%#v %q %q %q", o, job.Executable, env.Without("DROVER_BRIDGE_*", "GIT_CONFIG_GLOBAL"), settings))
}

func (e *Engine) openSession(ctx context.Context, s *session, job agents.Job) (err error) {
	turn := job.Turn
	if s.server.Tmux, err = e.findTmux(ctx); err != nil {
		return err
	}
	plan := runhome.Plan{Terminal: turn.Worktree}
	if needsHook(turn.Options) {
		plan.Bridge = &runhome.Server{Command: e.self, Args: []string{bridge.RelayCommand, string(s.pass())}}
	}
	if err := e.raise(ctx, &s.stage, job, plan); err != nil {
		return err
	}
	env := pane.Scrub(s.env).Without("DROVER_BRIDGE_*").With(job.Adapter.Launch(turn).Env...).With(bridge.PassFileVariable + "=" + string(s.pass()))
	if turn.Account != "" {
		// The account's own copy lasts for one turn.
		kept := filepath.Join(s.folder, "gitconfig")
		if err := os.Link(env.Get("GIT_CONFIG_GLOBAL"), kept); err != nil {
			return err
		}
		env = env.With("GIT_CONFIG_GLOBAL=" + kept)
	}
	name := rand.Text()[:12]
	if s.server.Socket = filepath.Join(s.folder, name); len(s.server.Socket) > longestSocket {
		if s.Overflow, err = os.MkdirTemp("", "drover"); err != nil {
			return err
		}
		s.server.Socket = filepath.Join(s.Overflow, name)
	}
	described, _ := json.Marshal(s.trace)
	if err := os.WriteFile(filepath.Join(s.folder, traceFile), described, 0o600); err != nil {
		return err
	}
	s.process, err = s.server.Start(ctx, s.folder, env, s.Marker)
	return err
}

func (s *session) close() error {
	if s.expiry != nil {
		s.expiry.Stop()
	}
	if s.process != nil {
		s.process.End()
		s.process.Close()
	}
	return errors.Join(os.RemoveAll(s.Overflow), s.strike())
}

// closeSession is for the holder of the task's turn.
func (e *Engine) closeSession(id task.ID) error {
	s := e.sessions.of(id)
	if s == nil {
		return nil
	}
	defer e.setSession(id, nil)
	return s.close()
}

// endSession ends a task's session, if it has one, once no turn is using it.
func (e *Engine) endSession(ctx context.Context, id task.ID) error {
	if e.sessions.of(id) == nil {
		return nil
	}
	release, err := e.sessions.turns.lock(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	return e.closeSession(id)
}

func (e *Engine) expireSession(id task.ID, s *session) {
	var expiry *time.Timer
	expiry = time.AfterFunc(sessionLife, func() {
		release, _ := e.sessions.turns.lock(context.Background(), id)
		defer release()
		switch {
		case e.sessions.of(id) != s || s.expiry != expiry:
		case s.server.Look(context.Background()).Attached:
			expiry.Reset(sessionLife)
		default:
			logFailure(e.closeSession(id))
		}
	})
	s.expiry = expiry
}

func (e *Engine) endSessions() {
	for _, id := range e.sessions.tasks() {
		logFailure(e.endSession(context.Background(), id))
	}
}

// sweepStages ends the sessions of an engine that died, and removes every run's files, tokens included.
func (e *Engine) sweepStages() {
	folders, _ := os.ReadDir(stagesFolder(e.home))
	for _, entry := range folders {
		folder := filepath.Join(stagesFolder(e.home), entry.Name())
		var left trace
		if data, err := os.ReadFile(filepath.Join(folder, traceFile)); err == nil && json.Unmarshal(data, &left) == nil && left.Marker != "" {
			proc.Sweep(left.Marker)
			logFailure(os.RemoveAll(left.Overflow))
		}
		logFailure(os.RemoveAll(folder))
	}
}
