package tools

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"drover/agents/sandbox"
	"drover/agents/sandbox/proxy"
	"drover/convoy/bridge"
	"drover/convoy/browser"
	"drover/convoy/runner"
	"drover/convoy/task"
)

// policy takes the hosts from the user's own settings, and never from a file of the repository.
func (b *browsing) policy(caller bridge.Caller) (browser.Policy, error) {
	s := b.service
	t, err := s.Store.FindTask(caller.Task)
	if err != nil {
		return browser.Policy{}, err
	}
	var policy browser.Policy
	ports := taskPorts{service: s, id: t.ID, journal: s.Store.JournalPath(t.ID, t.Last().Number)}
	// The browser runs outside the sandbox, and must not be the agent's way to this computer's services.
	ports.confined = t.Last().Mode == task.ModeFull && sandbox.Complete() == nil
	for _, w := range t.Workspaces {
		choices, err := s.Store.ProjectChoices(w.Project)
		if err != nil {
			return policy, err
		}
		policy.Hosts = append(policy.Hosts, choices.Settings.BrowserHosts...)
		ports.listed = slices.Concat(ports.listed, choices.Settings.BrowserHosts, choices.Settings.Hosts)
	}
	policy.Local = ports.local
	return policy, nil
}

// taskPorts decides which of this computer's ports a task's browser may reach.
type taskPorts struct {
	service *Service
	id      task.ID
	journal string
	// confined closes all but the task's own ports, and those of the hosts in listed.
	confined bool
	listed   []string
}

// newServerPatience covers the moment before a new server in a sandbox is noticed.
const newServerPatience = time.Second

func (p taskPorts) local(port int) int {
	if own := p.own(port); own != 0 {
		return own
	}
	if p.reserved(port) {
		return 0
	}
	if !p.confined || proxy.Lists(p.listed, "localhost:"+strconv.Itoa(port)) {
		return port
	}
	deadline := time.Now().Add(newServerPatience)
	for p.own(port) == 0 && time.Now().Before(deadline) {
		time.Sleep(serverPause)
	}
	return p.own(port)
}

// own returns where a server of the task can be reached, or 0 if it has none at that port.
func (p taskPorts) own(port int) int {
	commands := &p.service.Workspace.Commands
	if port == commands.Port(p.id) {
		return port
	}
	return cmp.Or(runner.PortsOf(p.journal)[port], commands.PublishedPorts(p.id)[port])
}

// reserved reports whether a port is Drover's own, or that of another task's run command.
func (p taskPorts) reserved(port int) bool {
	s := p.service
	if port == s.Port || port == s.Bridge.Port() || s.Runners.Listens(port) {
		return true
	}
	return slices.ContainsFunc(s.Workspace.Commands.Serving(), func(id task.ID) bool { return s.Workspace.Commands.Port(id) == port })
}
