package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"drover/agents"
)

// State leaves the settings, hooks, plugins and MCP servers read-only, and the
// shell snapshots that the user's other conversations run before each command.
func (Adapter) State(turn agents.Turn) agents.State {
	env := turn.Env
	own := cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), "~/.claude")
	state := agents.State{
		Read:    []string{own, "~/.claude.json", "$XDG_DATA_HOME/claude", "$CLAUDE_ENV_FILE"},
		Write:   agents.In(own, "todos", "tasks"),
		Rewrite: agents.In(own, ".credentials.json"),
		Locks:   agents.In(own, "session-env"),
		StandIns: slices.Concat(agents.In(own, "plans", "debug", "file-history"), []string{"$XDG_CACHE_HOME/claude-cli-nodejs"},
			agents.Matching(env, own, "history.jsonl", "paste-cache")),
		Temp: func(folder string) ([]agents.File, []string) {
			// With no snapshot it uses a login shell.
			path := agents.PathScript(env)
			return []agents.File{path}, []string{"CLAUDE_CODE_TMPDIR=" + folder, "CLAUDE_ENV_FILE=" + cmp.Or(env.Get("CLAUDE_ENV_FILE"), filepath.Join(folder, path.Name))}
		},
	}
	openConversations(&state, turn, own+"/projects")
	return state
}

var (
	// plainPath is one whose folder of conversations has a name that Drover can foresee. The CLI shortens longer ones with a hash.
	plainPath       = regexp.MustCompile(`^[ -~]{1,200}$`)
	notAlphanumeric = regexp.MustCompile(`[^a-zA-Z0-9]`)
)

// openConversations opens the worktree's own conversations, and lets the project's memory be read.
func openConversations(state *agents.State, turn agents.Turn, projects string) {
	if !plainPath.MatchString(turn.Worktree) || turn.Env.Get("CLAUDE_CODE_PROJECT_DIR_NAME") != "" {
		state.Write = append(state.Write, projects)
		return
	}
	folderOf := func(path string) string { return projects + "/" + notAlphanumeric.ReplaceAllString(path, "-") }
	checkout := agents.Disk(os.DirFS).CheckoutOf(cmp.Or(turn.Top, turn.Worktree))
	state.StandIns = append(state.StandIns, projects)
	state.Write = append(state.Write, folderOf(turn.Worktree))
	state.Read = append(state.Read, folderOf(checkout)+"/memory")
	if turn.Resume != "" {
		// The worktree may have been elsewhere when the conversation began.
		state.Rewrite = append(state.Rewrite, agents.Matching(turn.Env, projects, "*/"+turn.Resume+".jsonl")...)
	}
}
