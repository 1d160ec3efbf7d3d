package codex

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"drover/agents"
	"drover/agents/hosts"
)

// State gives Codex a stand-in for its folder, where it makes its databases beside its settings.
// It builds those anew from the conversations that it finds. Its sign-in is renewed outside, so a copy will do.
func (Adapter) State(turn agents.Turn) agents.State {
	env := turn.Env
	own := cmp.Or(env.Get("CODEX_HOME"), "~/.codex")
	settings := agents.Matching(env, own, "*.toml", "*.md", "[^.]*.json", "*.sh", "*.py", "*.js", ".personality_migration", "installation_id",
		"rules", "hooks", "skills", "prompts", "agents", "plugins", "packages", "secrets", ".tmp/plugins*")
	if dotenvWithProxy(hosts.User{Env: env}) == nil {
		settings = append(settings, own+"/.env")
	}
	// While it cannot write this, it does not fetch its catalog of plugins from GitHub, which the user would be asked about.
	catalogLock := own + "/.tmp/plugins.sync.lock"
	state := agents.State{
		Read:     append(settings, "~/.agents/skills", catalogLock),
		Seeds:    []agents.File{{Name: catalogLock}},
		Rewrite:  agents.In(own, ".credentials.json"),
		StandIns: []string{own, "$CODEX_SQLITE_HOME"},
		Settings: agents.In(own, "config.toml", "hooks.json", "rules", "AGENTS.md", ".env"),
		Temp: func(folder string) ([]agents.File, []string) {
			path := agents.PathScript(env)
			return []agents.File{path}, []string{"BASH_ENV=" + filepath.Join(folder, path.Name)}
		},
	}
	openConversations(&state, turn, own+"/sessions")
	return state
}

// startMargin covers a turn that starts just before midnight.
const startMargin = 10 * time.Minute

// openConversations opens the day's folder, in which Codex names a new conversation as it likes.
// The others there are sealed, since each remembers the sandbox that it is to run in.
func openConversations(state *agents.State, turn agents.Turn, sessions string) {
	var resumed []string
	if turn.Resume != "" {
		resumed = agents.Matching(turn.Env, sessions, "*/*/*/*"+turn.Resume+"*")
	}
	state.Rewrite = append(state.Rewrite, resumed...)
	now := time.Now()
	if zone := turn.Env.Get("TZ"); zone != "" {
		if location, err := time.LoadLocation(zone); err == nil {
			now = now.In(location)
		}
	}
	const day = "2006/01/02"
	for _, folder := range slices.Compact([]string{now.Format(day), now.Add(startMargin).Format(day)}) {
		state.Write = append(state.Write, sessions+"/"+folder)
		others := slices.DeleteFunc(agents.Matching(turn.Env, sessions, folder+"/*"), func(file string) bool { return slices.Contains(resumed, file) })
		state.Sealed = append(state.Sealed, others...)
	}
}
