package agy

import (
	"slices"

	"drover/agents"
	"drover/agents/hosts"
)

// Hosts has those that users of the CLI report. Drover has not seen it call them.
func (Adapter) Hosts(user hosts.User, _ agents.Turn) hosts.Needs {
	// It fetches the account's picture as it checks the sign-in.
	withAccount := []string{"cloudcode-pa.googleapis.com", "daily-cloudcode-pa.googleapis.com", "lh3.googleusercontent.com"}
	withKey := hosts.Endpoint(user.Env.Get("GOOGLE_GEMINI_BASE_URL"), "generativelanguage.googleapis.com")
	return hosts.Needs{
		Allowed: slices.Concat(withAccount, hosts.GoogleSignIn(), withKey, user.ServersIn("~/.gemini/config/mcp_config.json")),
		Quiet:   []string{"play.googleapis.com", "antigravity-unleash.goog", "antigravity-cli-auto-updater-974169037036.us-central1.run.app"},
	}
}
