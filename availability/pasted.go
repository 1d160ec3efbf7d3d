package availability

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"drover/agents/proc"
	"drover/convoy/task"
)

// ReadFolders returns the folders that pasted rows name, each once. A row may be
// blank, quoted, start with ~, or be a whole PATH. A relative folder is refused.
func ReadFolders(rows []string, env proc.Env) ([]string, error) {
	var folders []string
	var refusal error
	for _, row := range rows {
		for _, folder := range filepath.SplitList(unpaste(row, env)) {
			folder = unpaste(folder, env)
			switch {
			case filepath.IsAbs(folder):
				folders = append(folders, folder)
			case folder != "":
				refusal = task.Refuse(task.CodeInvalid, "%q is not a full path; give the folder from the root, or from ~.", task.OneLine(folder, 200))
			}
		}
	}
	return distinct(folders), refusal
}

// ReadProgram returns a pasted program as an absolute path or a bare name, and refuses anything else.
func ReadProgram(pasted string, env proc.Env) (string, error) {
	program := unpaste(pasted, env)
	if program == "" || isRelative(program) {
		return "", task.Refuse(task.CodeInvalid, "%q names no program; give its full path, or a bare name to look for.", task.OneLine(program, 200))
	}
	return program, nil
}

// ReadPath returns a pasted path, which may be quoted, start with ~ or be a file: address.
func ReadPath(pasted string, env proc.Env) string {
	path := unpaste(pasted, env)
	address, err := url.Parse(path)
	if err != nil || address.Scheme != "file" || address.Path == "" || address.Host != "" && address.Host != "localhost" {
		return path
	}
	if filepath.VolumeName(address.Path[1:]) != "" {
		address.Path = address.Path[1:]
	}
	return filepath.FromSlash(address.Path)
}

// isRelative tells a relative path from an absolute one and from a bare name.
func isRelative(path string) bool {
	return !filepath.IsAbs(path) && (filepath.Base(path) != path || path == "." || path == "..")
}

// unpaste undoes what pasting adds to a path: blanks, quotes, and ~ for home.
func unpaste(path string, env proc.Env) string {
	path = strings.TrimSpace(task.CleanText(path))
	if n := len(path); n > 1 && path[0] == path[n-1] && (path[0] == '"' || path[0] == '\'') {
		path = strings.TrimSpace(path[1 : n-1])
	}
	if rest, tilde := strings.CutPrefix(path, "~"); tilde && home(env) != "" && (rest == "" || os.IsPathSeparator(rest[0])) {
		return filepath.Join(home(env), rest)
	}
	return path
}
