package task

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// CleanFolder tidies the name of a folder, given from a repository's top. The top itself is "".
func CleanFolder(typed string) (string, error) {
	folder := path.Clean(strings.TrimLeft(strings.ReplaceAll(unquoted(typed), `\`, "/"), "/"))
	if !filepath.IsLocal(folder) {
		return "", Refuse(CodeInvalid, "%q is not inside the repository; name the folder from its top, such as apps/web.", OneLine(typed, 80))
	}
	if folder == "." {
		return "", nil
	}
	return folder, nil
}

// FoldersDownTo lists a folder and those above it, outermost first, without the top.
func FoldersDownTo(folder string) (folders []string) {
	for ; folder != "" && folder != "."; folder = path.Dir(folder) {
		folders = append(folders, folder)
	}
	slices.Reverse(folders)
	return folders
}

// StartFolder is where the agent starts. It is Folder, or a folder inside that.
func (t *Task) StartFolder() string {
	if t.Linked() {
		return t.Folder()
	}
	return filepath.Join(t.Folder(), t.Workspaces[0].Folder)
}

// Absence says why a task's worktree lacks a file as the user's checkout has it.
type Absence string

// The reasons.
const (
	AbsentUntracked Absence = "untracked"
	AbsentIgnored   Absence = "ignored"
	// AbsentEdited is a file with uncommitted edits. The worktree has it without them.
	AbsentEdited Absence = "edited"
	// AbsentFromBase is a file that is committed, but not where the task starts.
	AbsentFromBase Absence = "not_in_base"
)

// AbsentFile is a file or folder that a prompt names, and that only the user's checkout has.
type AbsentFile struct {
	// Path is from the repository's top.
	Path string  `json:"path"`
	Why  Absence `json:"why"`
	// Attach is its full path, if it can be attached.
	Attach string `json:"attach,omitempty"`
}

// DescribeAbsent says which named files the agent will not find, or returns "".
func DescribeAbsent(files []AbsentFile) string {
	if len(files) == 0 {
		return ""
	}
	reasons := map[Absence]string{
		AbsentUntracked: "not committed", AbsentIgnored: "ignored by Git", AbsentEdited: "your edits are not committed", AbsentFromBase: "not in the base",
	}
	var named []string
	for _, file := range files {
		named = append(named, OneLine(file.Path, 200)+" ("+reasons[file.Why]+")")
	}
	return "The prompt names what only your checkout has, and the task's worktree lacks: " + Names(named, 5) + "."
}

// Attachable returns the full paths of those that can be attached.
func Attachable(files []AbsentFile) (paths []string) {
	for _, file := range files {
		if file.Attach != "" {
			paths = append(paths, file.Attach)
		}
	}
	return paths
}
