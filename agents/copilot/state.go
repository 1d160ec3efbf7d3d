package copilot

import (
	"cmp"

	"drover/agents"
)

var ownSettings = []string{
	"settings.json", "mcp-config.json", "lsp-config.json", "permissions-config.json", "copilot-instructions.md",
	"hooks", "agents", "extensions", "installed-plugins", "skills", "instructions",
}

// State gives Copilot a stand-in for its folder, where it replaces config.json beside its settings.
func (Adapter) State(turn agents.Turn) agents.State {
	own := cmp.Or(turn.Env.Get("COPILOT_HOME"), "~/.copilot")
	state := agents.State{
		Read:     append(agents.In(own, ownSettings...), agents.In(own, "config.json", "providers.json", "pkg")...),
		Write:    agents.Matching(turn.Env, own, "mcp-oauth-config"),
		StandIns: []string{own},
		Unpacked: []string{"$XDG_CACHE_HOME/copilot", "~/Library/Caches/copilot"},
		Settings: agents.In(own, ownSettings...),
	}
	if turn.Resume == "" {
		state.Write = append(state.Write, own+"/session-state/"+turn.ID)
	} else {
		state.Write = append(state.Write, agents.Matching(turn.Env, own, "session-state/"+turn.Resume)...)
	}
	return state
}
