package agents

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"drover/agents/proc"
)

// Stamp is a change that a CLI makes to its settings files when it reads them,
// and cannot be told not to. Drover takes it back.
type Stamp struct {
	// Files have forward slashes, and are relative to each of [Turn.Folders]. One
	// that names a $VARIABLE is skipped if that is unset.
	Files []string
	// Apply returns a file's content with the stamp on it.
	Apply func(content []byte) []byte
}

// watch reads the files, and returns a function that restores each one whose
// only change is the stamp. Any other change is someone's work, and stays.
func (s Stamp) watch(folders []string, env proc.Env) (undo func()) {
	originals := map[string][]byte{}
	for _, dir := range folders {
		s.read(dir, env, originals)
	}
	return func() {
		for path, original := range originals {
			if now, err := os.ReadFile(path); err == nil && bytes.Equal(now, s.Apply(original)) {
				// A stamp that stays is untidy, but no reason to fail a turn.
				_ = atomic.WriteFile(path, bytes.NewReader(original))
			}
		}
	}
}

func (s Stamp) read(dir string, env proc.Env, originals map[string][]byte) {
	for _, file := range s.Files {
		set := true
		path := filepath.FromSlash(os.Expand(file, func(name string) string {
			set = set && env.Get(name) != ""
			return env.Get(name)
		}))
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		path, err := filepath.EvalSymlinks(path)
		if !set || err != nil {
			continue
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if content, err := os.ReadFile(path); err == nil {
			originals[path] = content
		}
	}
}
