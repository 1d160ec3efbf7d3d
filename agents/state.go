package agents

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"drover/agents/proc"
	"drover/agents/sandbox"
)

// Stateful is an adapter that knows what its CLI needs inside a sandbox.
type Stateful interface {
	// State is for one turn, or one visit in a terminal.
	State(turn Turn) State
}

// State is a CLI's own files. Each path is absolute, or starts with ~ or $NAME. Settings can name
// programs that the CLI would later run with no sandbox, so only what Write and Rewrite list outlasts a turn.
type State struct {
	// Read holds its settings, and where its installers put it.
	Read []string
	// Write holds folders, which are made if need be. Rewrite holds files that may be changed in place.
	// These, and Locks, are the user's real ones, shared with every other run of the CLI.
	Write, Rewrite []string
	// Locks are readable folders in which the CLI makes empty folders, such as locks.
	Locks []string
	// StandIns are folders that the CLI writes all over, or that hold its other conversations. The turn
	// gets private ones, which show only what the other lists name. They are made if need be.
	StandIns []string
	// Sealed stays read-only inside a folder of Write.
	Sealed []string
	// Seeds are written first if they are missing, and their folder is not. Their names are paths. A missing folder is made for one only if that lies directly in a stand-in.
	Seeds []File
	// Unpacked holds the copy of itself that the CLI makes on first use. Its check has
	// made the user's own, so only that of a named account may be written.
	Unpacked []string
	// Settings can name programs. Where neither a stand-in nor a seal covers one, a turn that changes it says so.
	Settings []string
	// SignIns are shared files that can name programs too.
	SignIns SignIns
	// Temp, if set, returns files to put in the private temp folder, and NAME=value pairs to set.
	Temp func(folder string) ([]File, []string)
}

func (job Job) state(env proc.Env) State {
	stateful, ok := job.Adapter.(Stateful)
	if !ok {
		return State{}
	}
	turn := job.Turn
	turn.Env = env
	// A CLI files its conversations under the folder's real path.
	if real, err := filepath.EvalSymlinks(turn.Worktree); err == nil {
		turn.Worktree = real
	}
	state := stateful.State(turn)
	if turn.Account != "" {
		state.Write = append(state.Write, state.Unpacked...)
	}
	return state
}

// open makes what must exist, and returns the state's part of a sandbox.
func (s State) open(env proc.Env) (sandbox.Policy, error) {
	own := sandbox.Policy{
		Write: sandbox.Expand(env, s.Write...), Locks: sandbox.Expand(env, s.Locks...), StandIns: sandbox.Expand(env, s.StandIns...),
		Sealed: sandbox.Expand(env, s.Sealed...), Read: sandbox.Expand(env, s.Unpacked...),
	}
	for _, folder := range slices.Concat(own.Write, own.Locks, own.StandIns) {
		if _, err := os.Stat(folder); err == nil {
			continue
		}
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return own, err
		}
	}
	for _, seed := range s.Seeds {
		for _, path := range sandbox.Expand(env, seed.Name) {
			if _, err := os.Lstat(path); err == nil {
				continue
			}
			// The CLI says so if it cannot do without.
			if slices.Contains(own.StandIns, filepath.Dir(filepath.Dir(path))) {
				_ = os.MkdirAll(filepath.Dir(path), 0o700)
			}
			_ = os.WriteFile(path, seed.Content, 0o600)
		}
	}
	own.Write = append(own.Write, sandbox.Expand(env, s.Rewrite...)...)
	for _, folder := range sandbox.Expand(env, s.Read...) {
		own.Read = append(own.Read, sandbox.WithLinks(folder)...)
	}
	return own, nil
}

// In returns the paths of names inside a folder.
func In(folder string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = folder + "/" + name
	}
	return paths
}

// Matching returns the paths that exist inside a folder, and match one of the patterns.
func Matching(env proc.Env, folder string, patterns ...string) (paths []string) {
	for _, root := range sandbox.Expand(env, folder) {
		for _, pattern := range patterns {
			names, _ := fs.Glob(os.DirFS(root), pattern)
			paths = append(paths, In(root, names...)...)
		}
	}
	return paths
}

// PathScript returns a script for a login shell, which may reset PATH and cannot read the user's profile to mend it.
func PathScript(env proc.Env) File {
	return File{Name: "path.sh", Content: []byte("export PATH=" + proc.QuoteForSh(env.Get("PATH")) + "\nunset BASH_ENV\n")}
}
