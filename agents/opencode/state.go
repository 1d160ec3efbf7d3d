package opencode

import (
	"bytes"
	"slices"

	"drover/agents"
)

// State leaves the settings read-only, and the plugins and tools in the cache. The data folder
// itself is shared, since one database there holds every conversation.
func (Adapter) State(turn agents.Turn) agents.State {
	const data, state, cache = "$XDG_DATA_HOME/opencode", "$XDG_STATE_HOME/opencode", "$XDG_CACHE_HOME/opencode"
	settings := []string{"$XDG_CONFIG_HOME/opencode", "$OPENCODE_CONFIG_DIR", "~/.opencode"}
	var seeds []agents.File
	for _, folder := range settings {
		// OpenCode writes this in each folder of settings, and gives up if that is mounted read-only.
		seeds = append(seeds, agents.File{Name: folder + "/.gitignore", Content: []byte("node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore")})
	}
	return agents.State{
		Seeds: seeds,
		Read: slices.Concat(settings, []string{"$OPENCODE_CONFIG"},
			agents.In(state, "model.json", "kv.json"),
			// One by one, so that the turn can fetch others beside them.
			agents.Matching(turn.Env, cache, "*.json", "version", "node_modules", "skills", "bin/*", "packages/[^@]*", "packages/@*/*")),
		Write: []string{data, state + "/locks"},
		// Its snapshots are Git directories, whose settings can name programs.
		StandIns: append([]string{state, cache, data + "/snapshot"}, agents.Matching(turn.Env, data, "bin", "worktree", "repos", "tool-output", "log")...),
		Settings: agents.In(cache, "packages", "bin"),
		// Such an entry names a server from which OpenCode takes settings.
		SignIns: agents.SignIns{Paths: agents.In(data, "auth.json"), RunsPrograms: func(entry []byte) bool { return bytes.Contains(entry, []byte(`"type":"wellknown"`)) }},
	}
}
