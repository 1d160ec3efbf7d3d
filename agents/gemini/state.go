package gemini

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents"
)

// ownerFile says whose conversations a folder holds. The CLI goes by it where its list of projects is silent.
const ownerFile = ".project_root"

// State gives Gemini a stand-in for its folder, where it replaces its list of projects beside its settings.
func (Adapter) State(turn agents.Turn) agents.State {
	own := cmp.Or(turn.Env.Get("GEMINI_CLI_HOME"), "~") + "/.gemini"
	settings := agents.In(own, "settings.json", ".env", "GEMINI.md", "policies", "commands", "agents", "extensions", "skills", "hooks", "trustedFolders.json")
	read := agents.Matching(turn.Env, own, "*.md", "installation_id", "state.json", "mcp-server-enablement.json", "*_integrity.json", "integrity.key", "acknowledgments", "tmp/bin")
	// A copy of the sign-in will do, since Google's refresh tokens can be used again.
	read = append(read, agents.In(own, "oauth_creds.json", "google_accounts.json")...)
	conversations := conversationsOf(turn, own)
	return agents.State{
		Read:     slices.Concat(read, settings, []string{"~/.agents/skills"}),
		Write:    []string{conversations},
		Rewrite:  agents.In(own, "mcp-oauth-tokens.json", "gemini-credentials.json"),
		StandIns: []string{own},
		Seeds:    []agents.File{{Name: conversations + "/" + ownerFile, Content: []byte(turn.Worktree)}},
		Sealed:   agents.In(conversations, ownerFile),
		// The last is Antigravity's.
		Settings: append(settings, own+"/config"),
	}
}

// conversationsOf returns the folder that the worktree has, or else a new one.
func conversationsOf(turn agents.Turn, own string) string {
	for _, file := range agents.Matching(turn.Env, own, "tmp/*/"+ownerFile) {
		owner, _ := agents.ReadSettings(os.DirFS(filepath.Dir(file)), ownerFile)
		if strings.TrimSpace(string(owner)) == turn.Worktree {
			return filepath.Dir(file)
		}
	}
	sum := sha256.Sum256([]byte(turn.Worktree))
	return fmt.Sprintf("%s/tmp/drover-%x", own, sum[:8])
}
