package availability

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"drover/agents"
	"drover/agents/proc"
)

// scanWait is how long one dead drive among the usual folders may delay a check.
const scanWait = 2 * time.Second

// searchPath is the folders in which programs are found. No file is touched
// while its lock is held.
type searchPath struct {
	env proc.Env
	// user is the PATH of env, and self holds the folder of the drover binary.
	user, self []string
	// ready is closed when the first scan has ended or been given up.
	ready chan struct{}

	mu    sync.Mutex
	extra []string
	// hints are folders from the PATHs of clients; see [Checker.Hint].
	hints []string
	// usual is the usual tool folders, and present those of them that exist.
	usual, present []string
	scanned        time.Time
	companions     map[string]companion
}

func newSearchPath(config Config) *searchPath {
	s := &searchPath{
		env:        config.Env,
		user:       distinct(filepath.SplitList(config.Env.Get("PATH"))),
		ready:      make(chan struct{}),
		companions: map[string]companion{},
	}
	if config.Self != "" {
		s.self = []string{filepath.Dir(config.Self)}
	}
	s.setExtra(config.ExtraPath)
	s.usual = slices.DeleteFunc(s.expand(usualFolders), isVersioned)
	s.present = s.usual
	go func() {
		s.rescan()
		close(s.ready)
	}()
	return s
}

func (s *searchPath) setExtra(pasted []string) (before, now []string) {
	// A relative folder is left out.
	now, _ = ReadFolders(pasted, s.env)
	s.mu.Lock()
	defer s.mu.Unlock()
	before = s.extra
	s.extra = now
	return before, s.extra
}

// rescan looks again at which of the usual folders exist.
func (s *searchPath) rescan() {
	done := make(chan struct{})
	started := time.Now()
	go func() {
		defer close(done)
		var usual []string
		for _, folder := range s.expand(usualFolders) {
			usual = append(usual, versions(folder)...)
		}
		present := slices.DeleteFunc(slices.Clone(usual), func(folder string) bool {
			_, err := os.Stat(folder)
			return err != nil
		})
		s.mu.Lock()
		defer s.mu.Unlock()
		if !started.Before(s.scanned) {
			s.usual = usual
			s.present = present
			s.scanned = started
		}
	}()
	select {
	case <-done:
	case <-time.After(scanWait):
	}
}

// folders returns the PATH that every program gets.
func (s *searchPath) folders() []string { return s.foldersFor("") }

func (s *searchPath) foldersFor(executable string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	beside := s.companions[executable]
	folders := slices.Concat(s.user, []string{beside.folder}, s.extra, s.self, s.present)
	if beside.first {
		folders = slices.Insert(folders, 0, beside.folder)
	}
	return distinct(folders)
}

func (s *searchPath) environment(executable string) proc.Env {
	return s.env.With("PATH=" + strings.Join(s.foldersFor(executable), string(filepath.ListSeparator)))
}

// shown returns every folder that a search covers, whether or not it exists.
func (s *searchPath) shown(infos []agents.Info) []string {
	s.mu.Lock()
	folders := slices.Concat(s.user, s.extra, s.self, s.usual)
	s.mu.Unlock()
	for _, info := range infos {
		folders = append(folders, s.expand(info.Folders)...)
	}
	folders = append(folders, s.hinted()...)
	return slices.DeleteFunc(distinct(folders), func(folder string) bool { return !filepath.IsAbs(folder) })
}

// expand fills in the ~ or $NAME with which a folder starts, and leaves the
// folder out if that has no value.
func (s *searchPath) expand(templates []string) []string {
	var folders []string
	for _, folder := range templates {
		root, rest, _ := strings.Cut(folder, "/")
		if name, variable := strings.CutPrefix(root, "$"); variable {
			root = s.env.Get(name)
		} else if root == "~" {
			root = home(s.env)
		} else {
			root += "/"
		}
		if filepath.IsAbs(root) {
			folders = append(folders, filepath.Join(root, rest))
		}
	}
	return folders
}

// distinct cleans folders, and drops blanks and repeats.
func distinct(folders []string) []string {
	kept := make([]string, 0, len(folders))
	seen := make(map[string]bool, len(folders))
	for _, folder := range folders {
		if clean := filepath.Clean(folder); folder != "" && !seen[clean] {
			seen[clean] = true
			kept = append(kept, clean)
		}
	}
	return kept
}

func home(env proc.Env) string { return env.Get(homeVariable) }
