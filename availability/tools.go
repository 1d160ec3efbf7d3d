package availability

import (
	"path/filepath"

	"drover/agents/proc"
	"drover/convoy/task"
)

// FindTool returns the first program of a name in the absolute folders of env's PATH, or "".
func FindTool(env proc.Env, name string) string {
	for _, folder := range filepath.SplitList(env.Get("PATH")) {
		if found := programsAt(filepath.Join(folder, name)); len(found) > 0 && filepath.IsAbs(folder) {
			return found[0]
		}
	}
	return ""
}

// FindGit is [FindTool] for Git, and refuses if there is none.
func FindGit(env proc.Env) (string, error) {
	if git := FindTool(env, "git"); git != "" {
		return git, nil
	}
	return "", task.Refuse(task.CodeInvalid, "Git was not found on PATH or in the usual folders; install it, then try again.")
}
