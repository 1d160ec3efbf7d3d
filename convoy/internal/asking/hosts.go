package asking

import (
	"slices"

	"drover/agents/sandbox/proxy"
	"drover/convoy/task"
	"drover/store"
)

// listHost keeps a host that is allowed for a project in its settings, where its commands find it too.
// It reports false for any other request, and for a host that the list cannot take.
func listHost(choices *store.ProjectChoices, r task.Request) bool {
	host, err := task.CleanHost(r.Host())
	if err != nil || len(choices.Settings.Hosts) >= task.MaxHosts {
		return false
	}
	choices.Settings = task.ProjectSettings{Hosts: []string{host}}.Over(choices.Settings)
	return true
}

// listsHost reports whether a project of the task has come to list the host since the turn began.
func (s *Service) listsHost(t task.Task, r task.Request) bool {
	return r.Host() != "" && slices.ContainsFunc(t.Workspaces, func(w task.Workspace) bool {
		choices, err := s.Store.ProjectChoices(w.Project)
		return err == nil && proxy.Lists(choices.Settings.Hosts, r.Host())
	})
}

// SettingsChanged allows the open requests that a project's new settings cover.
func (s *Service) SettingsChanged() { s.allowCovered() }
