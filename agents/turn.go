package agents

import (
	"path/filepath"
	"regexp"
	"strings"

	"drover/agents/proc"
	"drover/convoy/task"
)

// Turn is what one attempt asks of a CLI. The journal records it, less the prompt.
type Turn struct {
	task.Options
	Prompt string `json:"-"`
	// Worktree is where the CLI starts. If that is a folder inside the task's worktree, Top is the worktree itself.
	Worktree string `json:"worktree"`
	Top      string `json:"top,omitempty"`
	// Resume is the conversation to continue; empty starts one.
	Resume string `json:"resume,omitempty"`
	// ID is a fresh UUID, for protocols that want the host to name things.
	ID string `json:"id"`
	// Spent is what the conversation had spent before this turn, for CLIs that
	// report only running totals. It is nil when that is not known.
	Spent *task.Usage `json:"spent,omitempty"`
	// Earlier lists the task's other modes so far, for CLIs whose conversations remember one.
	Earlier []task.Mode `json:"earlier,omitempty"`
	// Bridge is nil for a turn that has none.
	Bridge *Bridge `json:"bridge,omitempty"`
	// Asks says that somebody answers permission requests. A [Decider] then
	// forwards those that the mode leaves open, instead of refusing them.
	Asks bool `json:"asks,omitempty"`
	// Payer is what will pay by the CLI's settings, as the supervisor read them.
	Payer task.Payer `json:"payer,omitzero"`
	// OutOfReach is set if the turn's sandbox keeps the CLI from its sign-in. See [SignIn.OutOfReach].
	OutOfReach string `json:"out_of_reach,omitempty"`
	// WithoutProjectConfig has the CLI leave out the project's own settings for it, which are not approved.
	WithoutProjectConfig bool `json:"without_project_config,omitempty"`
	// Version is the CLI's, if it is known.
	Version string `json:"version,omitempty"`
	// Folder is a private folder outside the worktree that lasts for the turn.
	Folder string `json:"-"`
	// Env is the environment that the CLI would inherit. Replays lack it, so it
	// may shape what is sent but never the verdict.
	Env proc.Env `json:"-"`
}

// Relative shortens a path inside the turn's worktree, for display.
func (t Turn) Relative(path string) string {
	if t.Worktree == "" {
		return path
	}
	if inside, err := filepath.Rel(t.Worktree, path); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return path
}

// Elsewhere returns the folder that a tool call names, or "" if that is the agent's own.
func (t Turn) Elsewhere(folder string) string {
	if t.Worktree == "" || t.Relative(folder) == "." {
		return ""
	}
	return folder
}

var patchedFile = regexp.MustCompile(`(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$`)

// PatchedFiles lists the files of a patch in the format of the tool apply_patch.
func (t Turn) PatchedFiles(patch string) string {
	var paths []string
	for _, match := range patchedFile.FindAllStringSubmatch(patch, -1) {
		paths = append(paths, t.Relative(strings.TrimSpace(match[1])))
	}
	return strings.Join(paths, ", ")
}

// Folders lists Worktree and the folders above it, up to Top. A CLI may read a project's settings from any of them.
func (t Turn) Folders() []string {
	folders := []string{t.Worktree}
	for folder := t.Worktree; t.Top != "" && len(folder) > len(t.Top); {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	return folders
}
