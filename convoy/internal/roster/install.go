package roster

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"drover/agents"
	"drover/convoy/install"
	"drover/convoy/internal/folders"
	"drover/convoy/shell"
	"drover/convoy/task"
)

// installs holds each agent's last installation since the engine started.
type installs struct {
	mu   sync.Mutex
	last map[task.AgentID]*installation
}

type installation struct {
	stop context.CancelFunc
	done chan struct{}

	// The rest is guarded by installs.mu. While run is set, it has the output.
	state task.Installation
	run   *shell.Run
}

// Running returns the installations under way: all, or those of some agents.
func (s *installs) Running(ids ...task.AgentID) (running []*installation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, i := range s.last {
		if i.state.Outcome == task.OutcomeRunning && (len(ids) == 0 || slices.Contains(ids, id)) {
			running = append(running, i)
		}
	}
	return running
}

// await returns once an agent's files are no longer being replaced.
func (s *installs) await(ctx context.Context, id task.AgentID) error {
	for _, i := range s.Running(id) {
		select {
		case <-i.done:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (s *installs) Stop(ids ...task.AgentID) {
	for _, i := range s.Running(ids...) {
		i.stop()
		<-i.done
	}
}

func (s *installs) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
}

func (s *installs) describe(id task.AgentID) (state task.Installation, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := s.last[id]
	if i == nil {
		return state, false
	}
	state = i.state
	if i.run != nil {
		now := i.run.Now()
		state.Output = now.Output
		state.Cut = now.Cut
	}
	return state, true
}

// planInstall looks again for an agent that was missing, which the user may have installed since.
func (s *Service) planInstall(ctx context.Context, id task.AgentID) (agent install.Agent, plan task.InstallPlan, err error) {
	adapter, err := s.Adapter(id)
	if err != nil {
		return agent, plan, err
	}
	agent.Info = adapter.Info()
	installable, ok := adapter.(agents.Installable)
	if !ok {
		return agent, plan, task.Refuse(task.CodeInvalid, "Drover knows of no installer for %s; install or update it yourself.", agent.Name)
	}
	if len(s.Installs.Running(agent.ID)) > 0 {
		return agent, plan, errInstalling(agent.Name)
	}
	if !s.Checker.Status(agent.ID).Installed() {
		s.Checker.Check(agent.ID)
	}
	found, err := s.SettledAgent(ctx, agent.ID)
	if err != nil {
		return agent, plan, err
	}
	if found.ConfiguredPath != "" && !found.Installed() {
		return agent, plan, task.Refuse(task.CodeInvalid, "You chose %s for %s, so a new copy would not be used; correct or clear that path first.", found.ConfiguredPath, agent.Name)
	}
	base, err := s.TaskEnv.EnvironmentOf(ctx)
	if err != nil {
		return agent, plan, err
	}
	agent.Installer = installable.Installer()
	agent.Found = found.Availability
	agent.Env = s.Checker.EnvFrom(base.Env, found.Path)
	plan, err = agent.Plan()
	return agent, plan, err
}

func errInstalling(name string) error {
	return task.Refuse(task.CodeWrongState, "%s is being installed already; wait for that, or stop it.", name)
}

// InstallPlan says what installing or updating an agent would do. It changes nothing.
func (s *Service) InstallPlan(ctx context.Context, id task.AgentID) (task.InstallPlan, error) {
	_, plan, err := s.planInstall(ctx, id)
	return plan, err
}

// Install carries out the plan that the user saw, in the background.
func (s *Service) Install(ctx context.Context, id task.AgentID, confirmed task.InstallPlan) (task.Installation, error) {
	agent, plan, err := s.planInstall(ctx, id)
	if err != nil {
		return task.Installation{}, err
	}
	if plan != confirmed {
		return task.Installation{}, task.Refuse(task.CodeChanged, "That is no longer how %s would be installed; read the plan again.", agent.Name)
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), install.Timeout)
	state := task.Installation{Plan: plan, Outcome: task.OutcomeRunning}
	i := &installation{stop: stop, done: make(chan struct{}), state: state}
	if err := s.admitInstall(ctx, agent.Info, i); err != nil {
		stop()
		return task.Installation{}, err
	}
	s.Ledger.Feed.AgentsChanged()
	go func() {
		defer s.Ledger.Feed.AgentsChanged()
		defer close(i.done)
		defer stop()
		outcome, summary := s.runInstall(ctx, agent, plan, i)
		s.Installs.change(func() {
			i.state.Outcome = outcome
			i.state.Summary = summary
		})
	}()
	return state, nil
}

// admitInstall registers the installation before it looks for a turn. A turn
// takes its slot before it looks for an installation, so one always sees the other.
func (s *Service) admitInstall(ctx context.Context, info agents.Info, i *installation) (err error) {
	release, err := s.Configuring.Take(ctx)
	if err != nil {
		return err
	}
	defer release()
	if len(s.Installs.Running(info.ID)) > 0 {
		return errInstalling(info.Name)
	}
	var earlier *installation
	s.Installs.change(func() {
		if s.Installs.last == nil {
			s.Installs.last = map[task.AgentID]*installation{}
		}
		earlier = s.Installs.last[info.ID]
		s.Installs.last[info.ID] = i
	})
	if s.Queue.Closing() {
		err = task.Refuse(task.CodeWrongState, "Drover is quitting; start it again first.")
	} else if id := s.Queue.TaskOf(info.ID); id != "" {
		err = task.Refuse(task.CodeWrongState, "%s is working on task %s; wait for it, or stop it, and then update.", info.Name, id)
	}
	if err == nil {
		return nil
	}
	s.Installs.change(func() {
		delete(s.Installs.last, info.ID)
		if earlier != nil {
			s.Installs.last[info.ID] = earlier
		}
	})
	close(i.done)
	return err
}

// runInstall believes the check that follows, and not an exit status: an installer can pass and install nothing.
func (s *Service) runInstall(ctx context.Context, agent install.Agent, plan task.InstallPlan, i *installation) (task.Outcome, string) {
	var failure string
	if plan.Command != "" {
		// From the home folder, so that no project's .npmrc has a say.
		run := folders.CommandLedger(s.Home).Start(ctx, shell.Job{Command: plan.Command, Dir: agent.Env.Home(), Env: agent.Env})
		s.Installs.change(func() { i.run = run })
		if ended := run.Wait(); ended.Outcome != task.OutcomePassed {
			failure = "The command " + ended.Ending() + ". Read its output, or run it in a terminal."
		}
	} else if err := agent.Download(ctx, plan, func(line string) { s.Installs.change(func() { i.state.Output += line + "\n" }) }); err != nil {
		failure = "Nothing was changed, because " + task.OneLine(err.Error(), 400) + ". Try again, or see " + agent.InstallURL + "."
	}
	s.inquiries.expire(agent.ID)
	s.Checker.Recheck(agent.ID)
	found, err := s.Checker.ResolveFrom(ctx, agent.ID, agent.Env)
	switch before := agent.Found.Version; {
	case ctx.Err() == context.DeadlineExceeded:
		return task.OutcomeTimedOut, "It was stopped after 30 minutes. Check the network, and try again."
	case err != nil || ctx.Err() != nil:
		return task.OutcomeStopped, "It was stopped before it had finished."
	case failure != "":
		return task.OutcomeFailed, failure
	case found.Status != task.AgentAvailable:
		return task.OutcomeFailed, "The installer finished, but " + agent.Name + " cannot be used: " + found.Detail
	case !plan.Update:
		return task.OutcomePassed, task.OneLine(fmt.Sprintf("%s %s is installed.", agent.Name, found.Version), 200)
	case found.Version == before:
		return task.OutcomePassed, task.OneLine(fmt.Sprintf("%s is at the same version as before: %s.", agent.Name, before), 200)
	default:
		return task.OutcomePassed, task.OneLine(fmt.Sprintf("%s was updated from %s to %s.", agent.Name, before, found.Version), 200)
	}
}

// Installation returns an agent's last installation, once that has ended or has printed more than seen bytes.
func (s *Service) Installation(ctx context.Context, id task.AgentID, seen int) (task.Installation, error) {
	adapter, err := s.Adapter(id)
	if err != nil {
		return task.Installation{}, err
	}
	info := adapter.Info()
	for {
		// The pause gathers a burst of output into one answer.
		pause, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		_ = s.Installs.await(pause, info.ID)
		cancel()
		state, found := s.Installs.describe(info.ID)
		switch {
		case !found:
			return state, task.Refuse(task.CodeNotFound, "%s has not been installed since Drover's engine started.", info.Name)
		case state.Outcome != task.OutcomeRunning || state.Printed() > seen || ctx.Err() != nil:
			return state, ctx.Err()
		}
	}
}

// StopInstall ends an agent's installation, with all that it started.
func (s *Service) StopInstall(_ context.Context, id task.AgentID) error {
	adapter, err := s.Adapter(id)
	if err == nil {
		s.Installs.Stop(adapter.Info().ID)
	}
	return err
}
