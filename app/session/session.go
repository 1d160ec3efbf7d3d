// Package session is what every screen shares: the connection to the engine,
// a way to call it off the UI thread, its updates, and what the window remembers.
//
// Everything here is called on the UI thread, and every callback runs there.
package session

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// ErrStarting answers a call that is made before the engine is up.
var ErrStarting = errors.New("Drover is still starting; try again in a moment.")

// Config is what a session needs from the program around it.
type Config struct {
	// Connect reaches the engine, and starts it if need be.
	Connect func(context.Context) (*api.Client, error)
	// OnUI runs a function on the UI thread, in the order given: fyne.Do.
	OnUI func(func())
	// State is what Store was last given.
	State State
	Store Store
}

// Toast is a short message at the foot of the window.
type Toast struct {
	Text string
	// Undo, if set, is offered as a button.
	Undo func()
	// Do, if set, is offered in its place, as a button with Label.
	Do    func()
	Label string
	// Problem keeps the message up until it is dismissed.
	Problem bool
}

// Session is one window's link to the engine.
type Session struct {
	// The window sets these. Until then they do nothing.
	ShowAgents          func()
	ShowConnections     func()
	ShowDigest          func()
	AddAccount          func(task.AgentID)
	ShowTask            func(task.ID)
	ShowConvoy          func(task.ConvoyID)
	Toast               func(Toast)
	ShowProjectSettings func(task.ProjectID)
	// Now is the clock.
	Now func() time.Time

	config  Config
	ctx     context.Context
	cancel  context.CancelFunc
	pending atomic.Int64
	retry   chan struct{}
	leaving atomic.Bool
	state   State
	saver   *saver
	edits   map[task.AgentID]chan struct{}
	// askedForChecks belongs to the goroutine that connects.
	askedForChecks bool

	reached  bool
	client   *api.Client
	problem  error
	status   api.Status
	agents   []api.Agent
	projects []task.Project

	onTask                                                             []func(api.Task)
	onForgotten                                                        []func(task.ID)
	onStatus, onAgents, onProjects, onConnected, onConnection, onClock listeners
}

// New returns a session that is not connected yet; see [Session.Start].
func New(config Config) *Session {
	s := &Session{
		ShowAgents: func() {}, ShowConnections: func() {}, ShowDigest: func() {}, AddAccount: func(task.AgentID) {}, ShowTask: func(task.ID) {}, Toast: func(Toast) {}, Now: time.Now,
		ShowProjectSettings: func(task.ProjectID) {}, ShowConvoy: func(task.ConvoyID) {},
		config: config, state: config.State.clone(), problem: ErrStarting, retry: make(chan struct{}, 1),
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.saver = &saver{store: config.Store, failed: func(err error) {
		s.onUI(func() {
			s.Toast(Toast{Text: "Drafts and window settings cannot be saved: " + err.Error(), Problem: true})
		})
	}}
	return s
}

// Close ends every call and the event stream, and saves the remembered state.
// It waits for the disk, so call it once the window has gone.
func (s *Session) Close() {
	s.cancel()
	s.saver.flush()
}

// Client returns the engine's client, or why there is none: [ErrStarting],
// [api.ErrDisconnected], or the error of the last try to connect.
func (s *Session) Client() (*api.Client, error) { return s.client, s.problem }

// Connected reports whether there is an engine to call.
func (s *Session) Connected() bool { return s.problem == nil }

// Status returns the engine's newest status.
func (s *Session) Status() api.Status { return s.status }

// Agents returns every agent.
func (s *Session) Agents() []api.Agent { return s.agents }

// Agent returns one agent. An unknown one has only its id, which is also its name.
func (s *Session) Agent(id task.AgentID) api.Agent {
	for _, agent := range s.agents {
		if agent.ID == id {
			return agent
		}
	}
	return api.Agent{ID: id, Name: string(id)}
}

// Projects returns every project.
func (s *Session) Projects() []task.Project { return s.projects }

// Project returns one project, if it is still there.
func (s *Session) Project(id task.ProjectID) (task.Project, bool) {
	for _, project := range s.projects {
		if project.ID == id {
			return project, true
		}
	}
	return task.Project{}, false
}

type listeners []func()

func (l listeners) call() {
	for _, listener := range l {
		listener()
	}
}

// CatchUp runs build, which makes a screen. If the engine was reached before, the
// listeners that build added are called as they would have been then.
func (s *Session) CatchUp(build func()) {
	before := s.connectListeners()
	build()
	if !s.reached {
		return
	}
	for i, now := range s.connectListeners() {
		now[len(before[i]):].call()
	}
}

// connectListeners are called on connecting, in this order.
func (s *Session) connectListeners() []listeners {
	return []listeners{s.onConnection, s.onStatus, s.onAgents, s.onProjects, s.onConnected}
}

// OnTask calls f when a task changes or its output grows, at most once a frame for each task.
func (s *Session) OnTask(f func(api.Task)) { s.onTask = append(s.onTask, f) }

// OnStatus calls f when [Session.Status] changes.
func (s *Session) OnStatus(f func()) { s.onStatus = append(s.onStatus, f) }

// OnAgents calls f when [Session.Agents] changes.
func (s *Session) OnAgents(f func()) { s.onAgents = append(s.onAgents, f) }

// OnProjects calls f when [Session.Projects] changes.
func (s *Session) OnProjects(f func()) { s.onProjects = append(s.onProjects, f) }

// OnConnected calls f after the first connection and each later one. Updates
// may have been missed, so f loads its screen anew.
func (s *Session) OnConnected(f func()) { s.onConnected = append(s.onConnected, f) }

// OnConnection calls f when what [Session.Client] returns changes.
func (s *Session) OnConnection(f func()) { s.onConnection = append(s.onConnection, f) }

// OnSecond calls f once a second while an attempt runs, for elapsed times.
func (s *Session) OnSecond(f func()) { s.onClock = append(s.onClock, f) }
