package agents

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"drover/agents/proc"
	"drover/agents/sandbox"
	"drover/convoy/task"
)

// Stateful is an adapter that knows what its CLI needs inside a sandbox.
type Stateful interface {
	State(env proc.Env) State
}

// State is a CLI's own files. Each path is absolute, or starts with ~ or $NAME.
// Settings can name programs that the CLI would later run with no sandbox, so
// they are only read wherever the CLI can work that way.
type State struct {
	// Read holds its settings, and where its installers put it.
	Read []string
	// Write holds folders, which are made if need be. Rewrite holds files that may be changed in place.
	Write, Rewrite []string
	// Locks are readable folders in which the CLI makes empty folders, such as locks.
	Locks []string
	// Unpacked holds the copy of itself that the CLI makes on first use. Its check has
	// made the user's own, so only that of a named account may be written.
	Unpacked []string
	// Exposed are settings that Write cannot leave out. A turn that changes one says so.
	Exposed []string
	// Temp, if set, returns files to put in the private temp folder, and NAME=value pairs to set.
	Temp func(folder string) ([]File, []string)
}

// Confine returns the spec of the job's CLI inside its sandbox, with its own state, its sign-in and the turn's folder.
// It leaves the spec alone in any other mode than full. Call release when the CLI has ended.
func (job Job) Confine(spec proc.Spec) (_ proc.Spec, release func(), err error) {
	switch {
	case job.Turn.Mode != task.ModeFull:
		return spec, func() {}, nil
	case job.Sandbox == nil:
		return spec, nil, errors.New("the mode full has no sandbox here")
	}
	opened, spec, stopRenewing := job.keepSignedIn(spec)
	job.Sandbox = new(job.Sandbox.With(opened))
	spec, leave, err := job.confineWithState(spec)
	if err != nil {
		stopRenewing()
		return spec, nil, err
	}
	return spec, func() {
		stopRenewing()
		leave()
	}, nil
}

func (job Job) confineWithState(spec proc.Spec) (_ proc.Spec, release func(), err error) {
	state := stateOf(job.Adapter, spec.Env)
	if job.Turn.Account != "" {
		state.Write = append(state.Write, state.Unpacked...)
	}
	own := sandbox.Policy{Write: sandbox.Expand(spec.Env, state.Write...), Locks: sandbox.Expand(spec.Env, state.Locks...), Records: []string{job.Turn.Folder}}
	for _, folder := range slices.Concat(own.Write, own.Locks) {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return spec, nil, err
		}
	}
	own.Write = append(own.Write, sandbox.Expand(spec.Env, state.Rewrite...)...)
	own.Read = sandbox.Expand(spec.Env, state.Unpacked...)
	for _, folder := range sandbox.Expand(spec.Env, state.Read...) {
		own.Read = append(own.Read, sandbox.WithLinks(folder)...)
	}
	if spec, release, err = job.confineWithNetwork(job.Sandbox.With(own), spec); err != nil || state.Temp == nil {
		return spec, release, err
	}
	temp := spec.Env.Get("TMPDIR")
	files, env := state.Temp(temp)
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(temp, file.Name), file.Content, 0o600); err != nil {
			release()
			return spec, nil, err
		}
	}
	spec.Env = spec.Env.With(env...)
	return spec, release, nil
}

func stateOf(adapter Adapter, env proc.Env) State {
	if stateful, ok := adapter.(Stateful); ok {
		return stateful.State(env)
	}
	return State{}
}

// In returns the paths of names inside a folder.
func In(folder string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = folder + "/" + name
	}
	return paths
}

// PathScript returns a script for a login shell, which may reset PATH and cannot read the user's profile to mend it.
func PathScript(env proc.Env) File {
	return File{Name: "path.sh", Content: []byte("export PATH=" + proc.QuoteForSh(env.Get("PATH")) + "\nunset BASH_ENV\n")}
}

// WatchSettings returns a function that names the exposed settings of a CLI that have changed since.
func WatchSettings(adapter Adapter, env proc.Env) (changed func() []string) {
	exposed := sandbox.Expand(env, stateOf(adapter, env).Exposed...)
	before := make([][sha256.Size]byte, len(exposed))
	for i, path := range exposed {
		before[i] = digestOf(path)
	}
	return func() (paths []string) {
		for i, path := range exposed {
			if digestOf(path) != before[i] {
				paths = append(paths, path)
			}
		}
		return paths
	}
}

// digestOf covers the names and contents of all at a path, and follows no link.
func digestOf(path string) [sha256.Size]byte {
	const largest = 1 << 20
	sum := sha256.New()
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && !entry.IsDir() {
			target, _ := os.Readlink(name)
			fmt.Fprintln(sum, name, entry.Type(), target)
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() <= largest {
				content, _ := os.ReadFile(name)
				sum.Write(content)
			}
		}
		return nil
	})
	return [sha256.Size]byte(sum.Sum(nil))
}
