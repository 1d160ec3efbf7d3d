package sandbox

import (
	"slices"

	"drover/agents/proc"
)

// View says what a process in a policy's sandbox can reach. Its methods take paths with no link in them.
type View struct {
	grants []grant
	// named holds what the policy lists, even if that is missing.
	named   []string
	signIns []string
}

// signInFiles may be listed, unlike the secrets, but nobody should be led to.
var signInFiles = []string{
	"~/.netrc", "~/.git-credentials", "~/.pypirc", "~/.pgpass", "~/.vault-token", "~/.password-store", "~/.docker", "~/.kube", "~/.azure",
	"~/.gem/credentials", "~/.cargo/credentials", "~/.cargo/credentials.toml", "~/.terraform.d", "$XDG_CONFIG_HOME/gcloud", "$XDG_CONFIG_HOME/glab-cli",
	"~/.claude", "~/.claude.json", "~/.codex", "~/.gemini", "~/.copilot", "~/.pi", "$XDG_DATA_HOME/opencode",
	"~/.mozilla", "$XDG_CONFIG_HOME/google-chrome", "$XDG_CONFIG_HOME/chromium",
}

// View returns what a process with this environment would reach, as the files are now.
func (p Policy) View(env proc.Env) View {
	p = p.With(tools(env)).With(system).With(Policy{Read: []string{p.Helper}})
	view := View{grants: p.grants(), signIns: Expand(env, signInFiles...)}
	for _, tool := range toolSettings {
		view.signIns = append(view.signIns, Expand(env, tool.places...)...)
	}
	for _, path := range slices.Concat(p.Read, p.Write, p.Records, p.Locks) {
		view.named = append(view.named, resolved(path))
	}
	return view
}

// Reads reports whether the path can be read.
func (v View) Reads(path string) bool { return v.has(path, reading) }

// Writes reports whether the path can be written.
func (v View) Writes(path string) bool { return v.has(path, recording) }

func (v View) has(path string, least access) bool {
	return slices.ContainsFunc(v.grants, func(g grant) bool { return g.access >= least && holdsPath(g.path, path) })
}

// Surrounds reports whether a path is, or holds, something that the policy lists.
func (v View) Surrounds(path string) bool {
	return slices.ContainsFunc(v.named, func(named string) bool { return holdsPath(path, named) })
}

// HasSignIns reports whether a path holds, or is part of, a place where programs keep their tokens.
func (v View) HasSignIns(path string) bool {
	return slices.ContainsFunc(v.signIns, func(place string) bool { return Holds(place, path) || Holds(path, place) })
}
