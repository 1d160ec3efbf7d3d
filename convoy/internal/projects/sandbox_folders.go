package projects

import (
	"os"
	"slices"

	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/convoy/task"
)

// OwnFolders hold the engine's token, the accounts and other tasks' work.
func (s *Service) OwnFolders() []string {
	disk, _ := s.Ledger.DiskSettings() // It has the usual folder even then.
	return []string{string(s.Home), s.Home.Private(), string(s.Ledger.Work), disk.Folder}
}

// ListedFolders returns a project's caches, readable folders and hosts, or refuses a folder that would undo the sandbox.
func (s *Service) ListedFolders(env proc.Env, repo string, settings task.ProjectSettings) (sandbox.Policy, error) {
	listed := sandbox.Policy{Write: sandbox.Expand(env, settings.Caches...), Read: sandbox.Expand(env, settings.Reads...)}
	listed.Network.Hosts = settings.Hosts
	for i, folder := range slices.Concat(listed.Write, listed.Read) {
		holds := func(other string) bool { return sandbox.Holds(folder, other) }
		overlaps := func(other string) bool { return holds(other) || sandbox.Holds(other, folder) }
		var harm string
		switch written := i < len(listed.Write); {
		case slices.ContainsFunc(append(sandbox.Expand(s.Env, "~"), os.TempDir()), holds):
			harm = "all of your home or temp folder"
		case slices.ContainsFunc(append(sandbox.Secrets(s.Env), sandbox.Secrets(env)...), overlaps):
			harm = "your keys"
		case written && overlaps(repo):
			harm = "your checkout"
		case slices.ContainsFunc(s.OwnFolders(), overlaps), written && holds(s.Self):
			harm = "Drover's own files"
		default:
			continue
		}
		return sandbox.Policy{}, task.Refuse(task.CodeInvalid, "The project cannot list %s for the sandbox, since that would open %s; list a narrower folder.", folder, harm)
	}
	return listed, nil
}
