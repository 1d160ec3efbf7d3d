package availability

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents/proc"
)

// launcher is a program that may be an agent.
type launcher struct {
	path string
	// dir is where to probe it: never in a project, whose settings a CLI would load.
	dir string
	// missing names the interpreter that it needs, if that is nowhere to be found.
	missing string
	// env is what it is probed in.
	env proc.Env
}

// companion is the folder of an interpreter that lies beside its launcher.
type companion struct {
	folder string
	// first is set when the user's PATH holds another interpreter of that name.
	// A CLI under nvm needs the node that installed it, not the system's.
	first bool
}

// inspect reads a launcher's first line, and records what its PATH must add.
func (s *searchPath) inspect(path string) launcher {
	l := launcher{path: path, dir: home(s.env)}
	if folder, err := os.Stat(l.dir); err != nil || !folder.IsDir() {
		l.dir = filepath.Dir(path)
	}
	var beside companion
	name := interpreter(firstLine(path))
	holds := func(folder string) bool { return filepath.IsAbs(folder) && isProgram(filepath.Join(folder, name)) }
	switch {
	case name == "":
	case filepath.IsAbs(name):
		if !isProgram(name) {
			l.missing = name
		}
	default:
		folders := linkFolders(path)
		if i := slices.IndexFunc(folders, holds); i < 0 {
			hints := s.hinted()
			switch hint := slices.IndexFunc(hints, holds); {
			case slices.ContainsFunc(s.folders(), holds):
			case hint >= 0:
				beside = companion{folder: hints[hint]}
			default:
				l.missing = name
			}
		} else if !slices.Contains(s.user, folders[i]) {
			beside = companion{folder: folders[i], first: slices.ContainsFunc(s.user, holds)}
		}
	}
	s.mu.Lock()
	s.companions[path] = beside
	s.mu.Unlock()
	l.env = s.environment(path)
	return l
}

// linkFolders returns the folder of path, and of each link on the way to its file.
func linkFolders(path string) []string {
	var folders []string
	for range 16 {
		folders = append(folders, filepath.Dir(path))
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return folders
}

func firstLine(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 512))
	line, _, _ := strings.Cut(string(head), "\n")
	return line
}

// interpreter returns the program that a #! line runs, looking through env.
// It returns "" if the line does not make that plain.
func interpreter(line string) string {
	line, script := strings.CutPrefix(line, "#!")
	words := strings.Fields(line)
	if !script || len(words) == 0 {
		return ""
	}
	if filepath.Base(words[0]) != "env" {
		return words[0]
	}
	for _, word := range words[1:] {
		switch {
		case strings.HasPrefix(word, "PATH=") || word != "-S" && word[0] == '-':
			return ""
		case word != "-S" && !strings.Contains(word, "="):
			return word
		}
	}
	return ""
}
