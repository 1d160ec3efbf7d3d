package pi

import (
	"cmp"
	"regexp"
	"strings"

	"drover/agents"
)

var (
	pathSeparators = strings.NewReplacer("/", "-", `\`, "-", ":", "-")
	// signInProgram finds a value that Pi runs as a command, and variables for a provider's helpers.
	signInProgram = regexp.MustCompile(`":"!|"env":`)
)

// State leaves the settings and extensions read-only, and shows only the worktree's own conversations.
func (Adapter) State(turn agents.Turn) agents.State {
	own := cmp.Or(turn.Env.Get("PI_CODING_AGENT_DIR"), "~/.pi/agent")
	sessions := own + "/sessions"
	conversations := sessions + "/--" + pathSeparators.Replace(strings.TrimPrefix(turn.Worktree, "/")) + "--"
	state := agents.State{
		Read:    []string{own},
		Write:   []string{conversations, "$PI_CODING_AGENT_SESSION_DIR"},
		Rewrite: agents.In(own, "auth.json"),
		Locks:   []string{own},
		// Pi makes this file as it starts, and finds no model if it cannot.
		Seeds:    []agents.File{{Name: own + "/auth.json", Content: []byte("{}")}},
		StandIns: []string{sessions},
		SignIns:  agents.SignIns{Paths: agents.In(own, "auth.json"), RunsPrograms: signInProgram.Match},
	}
	if turn.Resume != "" {
		// The worktree may have been elsewhere when the conversation began.
		state.Rewrite = append(state.Rewrite, agents.Matching(turn.Env, sessions, "*/*"+turn.Resume+"*")...)
	}
	return state
}
