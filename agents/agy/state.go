package agy

import "drover/agents"

// State seals the settings and programs that exist. The CLI writes all over their folder, and
// too little is known of what it must keep there for a stand-in to be safe for the user's sign-in.
func (Adapter) State(agents.Turn) agents.State {
	const own = "~/.gemini/antigravity-cli"
	settings := agents.In(own, "settings.json", "hooks.json", "mcp_config.json", "plugins", "skills", "bin")
	return agents.State{
		Read:     []string{"~/.gemini/config", "~/.gemini/GEMINI.md"},
		Write:    []string{own},
		Sealed:   settings,
		Settings: settings,
	}
}
