package weakened

import (
	"path"
	"slices"
	"strings"

	"drover/convoy/task"
)

// unsearchedFolders are passed over by the usual test runners, as hidden folders are.
var unsearchedFolders = setOf("build dist venv")

// command is a command that a check runs.
type command struct {
	// places are the files, folders and patterns that it names, or else the folder that it runs in.
	places []string
	// needsPackages is set for unittest, which looks only in folders that have an __init__.py.
	needsPackages bool
}

func (w *walker) noteCommand(program string, args []string, sh *shell) {
	if taskRunners[program] || wrappers[program] || environments[program] || program == "cd" {
		return
	}
	c := command{needsPackages: slices.Contains(args, "unittest")}
	for i, arg := range args {
		isSubcommand := i == 0 && arg == "test" && (program == "go" || program == "cargo" || program == "dotnet")
		if isSubcommand || strings.HasPrefix(arg, "-") {
			continue
		}
		file, _, _ := strings.Cut(strings.TrimSuffix(arg, "/..."), "::")
		c.places = append(c.places, sh.locate(file))
	}
	c.places = append(c.places, sh.dir)
	w.commands = append(w.commands, c)
}

// placeOf returns the first of the command's places that holds a file, or "".
func (c command) placeOf(file string) string {
	for _, place := range c.places {
		matches, _ := path.Match(place, file)
		if matches || place == "." || strings.HasPrefix(file, place+"/") {
			return place
		}
	}
	return ""
}

// loses reports whether the command found a test at one path, and would not at the other.
func (c command) loses(from, to string, after side) bool {
	was := c.placeOf(from)
	now := c.placeOf(to)
	if was == "" {
		return false
	}
	// The last place is the command's own folder, which counts only if it names nothing narrower.
	own := c.places[len(c.places)-1]
	if now == "" || now == own && was != own {
		return true
	}
	if !c.needsPackages {
		return false
	}
	for folder := path.Dir(to); len(folder) > len(now) || now == "." && folder != "."; folder = path.Dir(folder) {
		if after.entry(folder+"/__init__.py") == (Entry{}) {
			return true
		}
	}
	return false
}

// movedOutOfReach finds the test files that went to a folder in which the checks do not look.
func movedOutOfReach(f followedChecks, changes []task.FileChange) ([]Finding, error) {
	moves := slices.DeleteFunc(slices.Clone(changes), func(c task.FileChange) bool {
		return c.OldPath == "" || path.Dir(c.OldPath) == path.Dir(c.Path) || !isSingleTest(c.OldPath)
	})
	if len(moves) == 0 {
		return nil, nil
	}
	commands := f.before().commands
	var found []Finding
	for _, move := range moves {
		isLost := isUnsearched(move.Path) && !isUnsearched(move.OldPath)
		for _, c := range commands {
			isLost = isLost || c.loses(move.OldPath, move.Path, f.newSide)
		}
		if isLost {
			file := testFile{FileChange: move}
			found = append(found, file.finding(task.FlagTestDeleted, "A test file is moved to a folder in which the checks may not look."))
		}
	}
	return found, f.oldSide.err
}

func isUnsearched(file string) bool {
	return strings.Contains("/"+path.Dir(file)+"/", "/.") && path.Dir(file) != "." || inFolder(file, unsearchedFolders)
}
