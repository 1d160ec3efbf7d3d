package agy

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
	"drover/convoy/claim"
	"drover/convoy/internal/ledger"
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
	turns claim.Each[task.ID]
	mu    sync.Mutex
	open  map[task.ID]*session
	// spared holds what an earlier engine left around its turns, until they are adopted.
	spared map[task.Key]*session
}

// session is a tmux server with a run home. Its turns launch the CLI in it.
type session struct {
	runHome
	trace
	// process is nil, and holdErr may be set, for a session that an earlier engine started.
	holdErr error
	process *proc.Process
	secrets agents.Secrets
	// launch and worktree are what the CLI read as it started.
	launch       [sha256.Size]byte
	worktree     fs.FileInfo
	conversation string
	expiry       *time.Timer
}

// trace is what the next engine needs to adopt or sweep a session.
type trace struct {
	Marker string      `json:"marker"`
	Server pane.Server `json:"server"`
	// Overflow holds the socket, if the run home's path is too long for that.
	Overflow string `json:"overflow,omitempty"`
}

func (all *sessions) Of(id task.ID) *session {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.open[id]
}

func (all *sessions) Tasks() []task.ID {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.Collect(maps.Keys(all.open))
}

func (s *Service) setSession(id task.ID, live *session) {
	s.Sessions.mu.Lock()
	if s.Sessions.open == nil {
		s.Sessions.open = map[task.ID]*session{}
	}
	s.Sessions.open[id] = live
	if live == nil {
		delete(s.Sessions.open, id)
	}
	s.Sessions.mu.Unlock()
	s.Ledger.Touch(id)
}

func (s *session) pass() bridge.PassFile {
	return bridge.PassFile(filepath.Join(s.folder, "bridge.json"))
}

// runLiveTurn runs a turn in the task's session, which is kept only if the turn settled.
func (s *Service) runLiveTurn(ctx context.Context, turn Turn, job agents.Job, supervise func(agents.Job) task.Verdict) task.Verdict {
	id := turn.Task
	release, err := s.Sessions.turns.Take(ctx, id)
	if err != nil {
		return runHomeFailed(ctx, err)
	}
	defer release()
	live, err := s.sessionFor(ctx, id, job)
	if b := job.Turn.Bridge; err == nil && b != nil {
		err = live.pass().Write(b.URL, b.Token)
	}
	if err != nil {
		return runHomeFailed(ctx, errors.Join(err, s.closeSession(id)))
	}
	setup := pane.Setup{Server: live.Server, Executable: job.Executable, Conversations: agy.Conversations(job.Turn.Env.Home()), Conversation: job.Turn.Resume}
	if job.Turn.Account != "" {
		setup.Trusted = job.Turn.Worktree
	}
	described, _ := json.Marshal(setup)
	job.Executable = s.Self
	job.Turn.Env = job.Turn.Env.With(pane.SetupVariable + "=" + string(described))
	if job.Started != nil {
		// The session's processes are not the runner's, and count too.
		job.Started(live.process)
	}
	verdict := supervise(job)
	_ = os.Remove(string(live.pass()))
	failure := turn.checkHook(&live.runHome)
	live.conversation = verdict.Conversation
	if failure == nil && verdict.State == task.Ready {
		s.expireSession(id, live)
	} else if failure = errors.Join(failure, s.closeSession(id)); failure != nil {
		verdict = verdict.Overruled(ledger.SetupFailed(failure))
	}
	return verdict
}

// sessionFor returns the task's session, after replacing one that was launched for anything else.
func (s *Service) sessionFor(ctx context.Context, id task.ID, job agents.Job) (*session, error) {
	turn := job.Turn
	folder, err := os.Stat(turn.Worktree)
	if err != nil {
		return nil, err
	}
	launch := launchOf(job)
	if live := s.Sessions.Of(id); live != nil && live.launch == launch && live.conversation == turn.Resume && os.SameFile(live.worktree, folder) && live.check() == nil && live.Server.Look(ctx).Alive {
		live.expiry.Stop()
		return live, nil
	}
	if err := s.closeSession(id); err != nil {
		return nil, err
	}
	live := &session{launch: launch, worktree: folder, secrets: job.Adapter.Info().Secrets(turn.Env, turn.Account != "")}
	live.folder = filepath.Join(runHomesFolder(s.Home), string(id))
	live.Marker = proc.NewMarker()
	if err := s.openSession(ctx, live, job); err != nil {
		return nil, errors.Join(err, live.close())
	}
	s.setSession(id, live)
	return live, nil
}

// launchOf sums up what the CLI reads only as it starts.
func launchOf(job agents.Job) [sha256.Size]byte {
	o := job.Turn.Options
	env := job.Turn.Env
	settings, _ := os.ReadFile(agy.Settings(env.Home()))
	// The CLI itself adds to the trusted folders, for any task.
	if fields := (map[string]json.RawMessage{}); json.Unmarshal(settings, &fields) == nil {
		delete(fields, "trustedWorkspaces")
		settings, _ = json.Marshal(fields)
	}
	o.TimeoutSeconds = 0
	return sha256.Sum256(fmt.Appendf(nil, "%#v %q %q %q", o, job.Executable, env.Without("DROVER_BRIDGE_*", "GIT_CONFIG_GLOBAL"), settings))
}

func (s *Service) openSession(ctx context.Context, live *session, job agents.Job) (err error) {
	turn := job.Turn
	if live.Server.Tmux, err = s.TaskEnv.FindTmux(ctx); err != nil {
		return err
	}
	plan := runhome.Plan{Terminal: turn.Worktree}
	if needsHook(turn.Options) {
		plan.Bridge = &runhome.Server{Command: s.Self, Args: []string{bridge.RelayCommand, string(live.pass())}}
	}
	if err := s.setUpRunHome(ctx, &live.runHome, job, plan); err != nil {
		return err
	}
	env := pane.Scrub(live.env).Without("DROVER_BRIDGE_*").With(job.Adapter.Launch(turn).Env...).With(bridge.PassFileVariable + "=" + string(live.pass()))
	if turn.Account != "" {
		// The account's own copy lasts for one turn.
		kept := filepath.Join(live.folder, "gitconfig")
		if err := os.Link(env.Get("GIT_CONFIG_GLOBAL"), kept); err != nil {
			return err
		}
		env = env.With("GIT_CONFIG_GLOBAL=" + kept)
	}
	name := rand.Text()[:12]
	live.Server.Socket = filepath.Join(live.folder, name)
	if len(live.Server.Socket) > longestSocket {
		if live.Overflow, err = os.MkdirTemp("", "drover"); err != nil {
			return err
		}
		live.Server.Socket = filepath.Join(live.Overflow, name)
	}
	described, _ := json.Marshal(live.trace)
	if err := os.WriteFile(filepath.Join(live.folder, traceFile), described, 0o600); err != nil {
		return err
	}
	live.process, err = live.Server.Start(ctx, live.folder, env, live.Marker)
	return err
}

func (s *session) close() error {
	if s.expiry != nil {
		s.expiry.Stop()
	}
	if s.process != nil {
		s.process.End()
		s.process.Close()
	} else if s.Marker != "" {
		proc.Sweep(s.Marker)
	}
	return errors.Join(os.RemoveAll(s.Overflow), s.tearDown())
}

// closeSession is for the holder of the task's turn.
func (s *Service) closeSession(id task.ID) error {
	live := s.Sessions.Of(id)
	if live == nil {
		return nil
	}
	defer s.setSession(id, nil)
	return live.close()
}

// EndSessionOf ends a task's session, if it has one, once no turn is using it.
func (s *Service) EndSessionOf(ctx context.Context, id task.ID) error {
	if s.Sessions.Of(id) == nil {
		return nil
	}
	release, err := s.Sessions.turns.Take(ctx, id)
	if err != nil {
		return err
	}
	defer release()
	return s.closeSession(id)
}

func (s *Service) expireSession(id task.ID, live *session) {
	var expiry *time.Timer
	expiry = time.AfterFunc(sessionLife, func() {
		release, _ := s.Sessions.turns.Take(context.Background(), id)
		defer release()
		switch {
		case s.Sessions.Of(id) != live || live.expiry != expiry:
		case live.Server.Look(context.Background()).Attached:
			expiry.Reset(sessionLife)
		default:
			ledger.LogFailure(s.closeSession(id))
		}
	})
	live.expiry = expiry
}

func (s *Service) EndSessions() {
	for _, id := range s.Sessions.Tasks() {
		ledger.LogFailure(s.EndSessionOf(context.Background(), id))
	}
}
