// Package projectconfig finds the files with which a project would make a CLI run
// programs: hooks, plugins, servers, helper commands and the variables that load code.
package projectconfig

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// Reader is an adapter whose CLI takes such settings from the folder that it works in.
type Reader interface {
	// ProjectConfig lists what the CLI would load in this turn.
	ProjectConfig(turn agents.Turn, disk agents.Disk) []Rule
}

// Rule is one place that a CLI loads.
type Rule struct {
	// Pattern is a glob from the project's folder. A folder that matches stands for all that it holds.
	Pattern string
	// Active returns the part of a file that could run a program, or "". If it is nil, all of a file could.
	Active func(content []byte) string
	// FileOnly passes over a folder of that name.
	FileOnly bool
	// Unavoidable says that the CLI cannot be told to leave this out.
	Unavoidable bool
}

// Finding is a file or a folder that could run a program.
type Finding struct {
	Path        string
	Unavoidable bool
	// Files are those of it that could, and Shown is what the user has to read.
	Files []string
	Shown string
	// Digest covers those files, and the project's files that they name, such as a hook's script.
	Digest string
}

const (
	maxFiles = 2000
	maxDepth = 12
	// maxShown is how much of one finding is shown. Its other files are only named.
	maxShown = 8 << 10
)

// Find returns what the rules match in a project's folder.
func Find(project fs.FS, rules []Rule) (findings []Finding, err error) {
	for _, rule := range rules {
		matches, err := fs.Glob(project, rule.Pattern)
		if err != nil {
			return nil, err
		}
		for _, match := range matches {
			if rule.FileOnly && !isPlainFile(project, match) {
				continue
			}
			finding, err := examine(project, rule, match)
			if err != nil {
				return nil, err
			}
			if finding.Files != nil {
				findings = append(findings, finding)
			}
		}
	}
	return findings, nil
}

func examine(project fs.FS, rule Rule, match string) (Finding, error) {
	finding := Finding{Path: match, Unavoidable: rule.Unavoidable}
	var files []string
	if err := listFiles(project, match, maxDepth, &files); err != nil {
		return finding, err
	}
	sum := sha256.New()
	var shown strings.Builder
	for _, file := range files {
		content, err := agents.ReadSettings(project, file)
		active := strings.TrimSpace(task.CleanText(string(content)))
		switch {
		case err != nil:
			active = "(Drover cannot show this file.)"
		case rule.Active != nil:
			active = rule.Active(content)
		}
		if active == "" {
			continue
		}
		finding.Files = append(finding.Files, file)
		addFile(sum, project, file)
		if file != match {
			fmt.Fprintf(&shown, "%s:\n", task.VisibleName(file))
		}
		if shown.Len()+len(active) > maxShown {
			fmt.Fprintf(&shown, "(%d bytes, too long to show here. Read the file.)\n", len(active))
		} else {
			fmt.Fprintln(&shown, task.Visible(active))
		}
		for _, named := range namedFiles(project, file, active) {
			addFile(sum, project, named)
			fmt.Fprintf(&shown, "(It names %s, which this covers too.)\n", task.VisibleName(named))
		}
	}
	finding.Shown = strings.TrimSpace(shown.String())
	finding.Digest = fmt.Sprintf("%x", sum.Sum(nil)[:16])
	return finding, nil
}

// listFiles follows links, as the CLIs do.
func listFiles(project fs.FS, name string, depth int, files *[]string) error {
	info, err := fs.Stat(project, name)
	switch {
	case err != nil:
		return nil //nolint:nilerr // The CLI cannot load it either.
	case depth == 0 || len(*files) == maxFiles:
		return task.Refuse(task.CodeInvalid, "%s is among more than %d files, or %d levels of folders, that the agent would load as programs. That is too much to approve; move some, or choose the mode full.",
			task.OneLine(name, 200), maxFiles, maxDepth)
	case !info.IsDir():
		*files = append(*files, name)
		return nil
	}
	entries, _ := fs.ReadDir(project, name)
	for _, entry := range entries {
		// What a package manager installed is covered by the files that say what to install.
		if entry.Name() == "node_modules" {
			continue
		}
		if err := listFiles(project, path.Join(name, entry.Name()), depth-1, files); err != nil {
			return err
		}
	}
	return nil
}

// addFile puts a file's name and content into a digest.
func addFile(sum hash.Hash, project fs.FS, name string) {
	content := sha256.New()
	// Opening a named pipe would wait for ever.
	if isPlainFile(project, name) {
		if file, err := project.Open(name); err == nil {
			_, _ = io.Copy(content, file)
			_ = file.Close()
		}
	}
	fmt.Fprintf(sum, "%q %x\n", name, content.Sum(nil))
}

func isPlainFile(project fs.FS, name string) bool {
	info, err := fs.Stat(project, name)
	return err == nil && info.Mode().IsRegular()
}

var (
	pathWord = regexp.MustCompile(`[$\pL\pN_@+./-]+`)
	// folderVariable is how a hook names the project's folder, as in $CLAUDE_PROJECT_DIR/hook.sh.
	folderVariable = regexp.MustCompile(`^(\$\w*)?/`)
)

const maxWords = 2000

// namedFiles returns the project's files whose paths stand in a text, from the top or from the text's own folder.
func namedFiles(project fs.FS, from, text string) (files []string) {
	words := pathWord.FindAllString(text, maxWords)
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		word = folderVariable.ReplaceAllString(word, "")
		for _, name := range []string{path.Clean(word), path.Join(path.Dir(from), word)} {
			if name != from && !slices.Contains(files, name) && isPlainFile(project, name) {
				files = append(files, name)
			}
		}
	}
	return files
}
