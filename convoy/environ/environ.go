// Package environ gives each task its own environment: that of the shell which
// started it, or its project's. No value that could be a secret is written to a
// file in the clear. Package checkout keeps that environment off the user's checkout.
package environ

import (
	"context"
	"slices"
	"sync"
	"time"

	"drover/agents/proc"
	"drover/convoy/api"
	"drover/convoy/claim"
	"drover/convoy/task"
	"drover/store"
)

// closePatience is how long a closing engine waits for the keychain.
const closePatience = 3 * time.Second

// Config is what a [Service] needs.
type Config struct {
	Store    *store.Store
	Keychain store.Keychain
	// Session is the engine's environment, from [Neutral].
	Session proc.Env
	// WithFolders adds the usual folders of programs to an environment's PATH.
	WithFolders func(proc.Env) proc.Env
	// OnRestored is called, with no lock held, when [Service.Peek] may have another answer.
	OnRestored func()
}

// Service holds the environments of one data folder. It is safe for concurrent use.
type Service struct {
	Config
	// life ends with Close, and background counts what runs until then.
	life       context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	// keyTurn lets one call at a time read or make the key, and editing one change the variables.
	keyTurn, editing claim.One
	key              string

	mu      sync.Mutex
	closed  bool
	session proc.Env
	shells  map[task.EnvironmentID]*shell
	// offers are the environments of the latest callers, newest first.
	offers  []proc.Env
	secrets map[secretKey]string
	exports map[task.ProjectID]export
}

// New returns a service, after deleting the encrypted values that no open task needs.
func New(config Config) (*Service, error) {
	s := &Service{
		Config: config, session: config.Session,
		shells: map[task.EnvironmentID]*shell{}, secrets: map[secretKey]string{}, exports: map[task.ProjectID]export{},
	}
	s.life, s.end = context.WithCancel(context.Background())
	return s, s.deleteUnused()
}

// Close waits a moment for environments that are being saved.
func (s *Service) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	defer time.AfterFunc(closePatience, s.end).Stop()
	s.background.Wait()
	s.end()
}

// goLocked runs work in the background, unless the service is closed.
func (s *Service) goLocked(work func()) {
	if !s.closed {
		s.background.Go(work)
	}
}

// Neutral returns the session's environment, given that of whoever starts the engine.
func Neutral(starter proc.Env) proc.Env {
	return userDefaults().With(api.SessionVariables(starter)...)
}

// ShareSession takes the session's variables from a window.
func (s *Service) ShareSession(window proc.Env) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.session = s.Session.With(proc.Env(api.SessionVariables(window)).Without("DROVER_HOME")...)
}

func (s *Service) sessionNow() proc.Env {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.session
}

// Environment is a task's variables, as far as they could be had.
type Environment struct {
	Env proc.Env
	// Missing names the variables that it lacks.
	Missing []string
	// Notes are for the user, and stop nothing.
	Notes []string
}

// LacksForgeSignIn reports whether a push or a pull request would be made as someone else.
func (e Environment) LacksForgeSignIn() bool {
	return slices.ContainsFunc(e.Missing, forgeSetting().MatchString)
}

// Of returns the environment of a task, for work in the given workspaces. With
// an error it is not whole, and nothing of the task's may run in it. It may ask
// the keychain, and run direnv and mise.
func (s *Service) Of(ctx context.Context, t task.Task, workspaces []task.Workspace) (Environment, error) {
	if t.Environment.FromShell() {
		return s.restore(ctx, t)
	}
	return s.ofProjects(ctx, workspaces)
}

// Known returns as much of a task's environment as needs no waiting.
func (s *Service) Known(t task.Task) proc.Env {
	if !t.Environment.FromShell() {
		return s.knownOfProjects(t.Workspaces)
	}
	sh, err := s.load(t.Environment)
	if err != nil {
		return s.sessionNow()
	}
	return s.snapshot(sh).Env
}

type callerKey struct{}

// WithCaller returns a context for work that a shell has asked for. Nil is no shell.
func WithCaller(ctx context.Context, env proc.Env) context.Context {
	return context.WithValue(ctx, callerKey{}, env)
}

// Caller returns the environment of the shell that asked for this work, or nil.
func Caller(ctx context.Context) proc.Env {
	env, _ := ctx.Value(callerKey{}).(proc.Env)
	return env
}
