package workspace

import (
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"time"

	"drover/agents/hosts"
	"drover/agents/sandbox"
	"drover/convoy/api"
	"drover/convoy/internal/folders"
	"drover/convoy/shell"
	"drover/convoy/task"
)

// service is one start of a task's run command, such as a development server.
type service struct {
	port int
	stop context.CancelFunc
	done chan struct{}
	// These two are guarded by shells.mu. state stands in while run is nil.
	run   *shell.Run
	state task.Execution
}

func (s *service) running() bool {
	select {
	case <-s.done:
		return false
	default:
		return true
	}
}

// StartService starts the project's run command in a task's worktree, with a free
// port in PORT. If it is running already, nothing changes.
func (s *Service) StartService(ctx context.Context, ref task.Ref) (api.Service, error) {
	t, release, err := s.Ledger.Claim(ctx, ref)
	if err != nil {
		return api.Service{}, err
	}
	defer release()
	if err := t.RequireChoice(); err != nil {
		return api.Service{}, err
	}
	if s.Commands.Port(t.ID) != 0 {
		running := *s.Commands.DescribeService(t.ID)
		if running.Workspace != t.Workspace().Name {
			return api.Service{}, task.Refuse(task.CodeWrongState, "%s is running, and a task has one run command at a time; stop it first.", running.Name())
		}
		return running, nil
	}
	if err := s.TaskEnv.RequireEnvironment(ctx, t); err != nil {
		return api.Service{}, err
	}
	b, err := s.WorktreeToServe(ctx, t)
	if err != nil {
		return api.Service{}, err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	running := &service{stop: stop, done: make(chan struct{}), state: task.Execution{Command: b.Run, Workspace: b.W.Name, Outcome: task.OutcomeRunning, Started: time.Now().UTC()}}
	if err := s.Commands.admit(ctx, t.ID, running); err != nil {
		stop()
		return api.Service{}, err
	}
	go func() {
		defer s.Ledger.Touch(t.ID)
		defer close(running.done)
		defer stop()
		s.serve(ctx, b, running)
	}()
	s.Ledger.Touch(t.ID)
	return *s.Commands.DescribeService(t.ID), nil
}

func (s *Service) WorktreeToServe(ctx context.Context, t task.Task) (PreparedWorktree, error) {
	w := *t.Workspace()
	if t.State.Closed() {
		return PreparedWorktree{}, task.Refuse(task.CodeWrongState, "Task %s is %s, so it has no worktree to run in.", t.ID, t.State)
	}
	repo, err := s.Git.Open(ctx, w.Repo)
	if err != nil {
		return PreparedWorktree{}, err
	}
	if t.State.Settled() {
		_, err = repo.Ensure(ctx, t.ID, w)
		if err != nil {
			return PreparedWorktree{}, err
		}
	}
	b, sound, err := s.WorktreeOf(ctx, repo, t, w)
	if err == nil {
		err = s.Projects.RequireAnswer(w.Project, b.Settings, task.ForRun)
	}
	switch {
	case err != nil:
	case b.Run == "":
		err = task.Refuse(task.CodeInvalid, "This project has no run command; add one in its settings, or with `drover project set --run CMD`.")
	case !sound:
		err = task.Refuse(task.CodeWrongState, "Task %s has no worktree yet; start the command once the agent is working.", t.ID)
	}
	return b, err
}

func (s *Service) serve(ctx context.Context, b PreparedWorktree, running *service) {
	_, _, err := b.Provision(ctx)
	if err == nil {
		b, err = b.withEnvironment(ctx, task.ForRun, b.Run)
	}
	ctx = hosts.WithRefusalLog(ctx)
	job := b.job(b.Run)
	job.Timeout = 0
	job.Serves = true
	job.Env = job.Env.With("PORT=" + strconv.Itoa(running.port))

	s.Commands.mu.Lock()
	if err == nil || ctx.Err() != nil {
		running.run = folders.CommandLedger(s.Home).Start(ctx, job)
	} else {
		running.state.Outcome = task.OutcomeFailed
		running.state.Output = err.Error() + "\n"
		running.state.Ended = time.Now().UTC()
	}
	run := running.run
	s.Commands.mu.Unlock()
	if run != nil {
		b.noteCommand(context.WithoutCancel(ctx), task.ForRun, b.awaitServer(ctx, run))
	}
}

// StopService ends a task's run command and all that it started.
func (s *Service) StopService(_ context.Context, ref task.Ref) (api.Service, error) {
	t, err := s.Store.FindRef(ref)
	if err != nil {
		return api.Service{}, err
	}
	s.Commands.Stop(t.ID)
	if described := s.Commands.DescribeService(t.ID); described != nil {
		return *described, nil
	}
	return api.Service{}, task.Refuse(task.CodeWrongState, "The run command of task %s was not started, so there is nothing to stop.", t.ID)
}

// admit gives a service a port that nothing listens on and no other task was
// given. A task keeps its port while it can, so that a browser tab stays good.
func (s *commands) admit(ctx context.Context, id task.ID, next *service) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.services == nil {
		s.services = map[task.ID]*service{}
	}
	wanted := 0
	if before := s.services[id]; before != nil {
		wanted = before.port
	}
	others := slices.Collect(maps.Values(s.services))
	for next.port == 0 {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(wanted))
		if err != nil && wanted == 0 {
			return fmt.Errorf("no port is free: %w", err)
		}
		if err == nil {
			defer listener.Close()
			if port := listener.Addr().(*net.TCPAddr).Port; wanted != 0 || !slices.ContainsFunc(others, func(o *service) bool { return o.port == port }) {
				next.port = port
			}
		}
		wanted = 0
	}
	s.services[id] = next
	return nil
}

// Stop returns once the services of the tasks have ended.
func (s *commands) Stop(ids ...task.ID) {
	var ending []*service
	s.mu.Lock()
	for _, id := range ids {
		if service := s.services[id]; service != nil {
			service.stop()
			ending = append(ending, service)
		}
	}
	s.mu.Unlock()
	for _, service := range ending {
		<-service.done
	}
}

// Serving lists the tasks whose run command is running.
func (s *commands) Serving() (ids []task.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, service := range s.services {
		if service.running() {
			ids = append(ids, id)
		}
	}
	return ids
}

// Port is 0 unless the task's run command is running.
func (s *commands) Port(id task.ID) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if service := s.services[id]; service != nil && service.running() {
		return service.port
	}
	return 0
}

// DescribeService returns the task's last start under this engine, or nil.
func (s *commands) DescribeService(id task.ID) *api.Service {
	s.mu.Lock()
	defer s.mu.Unlock()
	service := s.services[id]
	if service == nil {
		return nil
	}
	described := api.Service{Execution: service.state, Port: service.port, URL: fmt.Sprintf("http://localhost:%d/", service.port)}
	if service.run != nil {
		described.Execution = service.run.Now()
		described.Workspace = service.state.Workspace
	}
	return &described
}

// PublishedPorts returns the servers that the task's run command has started in its sandbox.
func (s *commands) PublishedPorts(id task.ID) sandbox.Ports {
	s.mu.Lock()
	defer s.mu.Unlock()
	if service := s.services[id]; service != nil && service.running() && service.run != nil {
		return service.run.Ports()
	}
	return nil
}
