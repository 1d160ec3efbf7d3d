package workspace

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"drover/convoy/task"
)

// Strays warns of what lies in a linked task's folder, but in none of its worktrees.
func Strays(t task.Task) []string {
	if !t.Linked() {
		return nil
	}
	entries, _ := os.ReadDir(t.Folder()) // A folder that is gone holds none.
	var names []string
	for _, entry := range entries {
		if !slices.ContainsFunc(t.Workspaces, func(w task.Workspace) bool {
			return entry.Name() == w.Name || strings.HasPrefix(entry.Name(), w.Name+".kept")
		}) {
			names = append(names, entry.Name())
		}
	}
	if names == nil {
		return nil
	}
	return []string{fmt.Sprintf("Outside every project, and so neither reviewed nor merged: %s, in %s.", task.Names(names, 5), t.Folder())}
}

// DropFolder removes a closed linked task's folder if it is empty, and returns notes on what keeps it.
func DropFolder(t task.Task) []string {
	if t.Linked() {
		_ = os.Remove(t.Folder())
	}
	return Strays(t)
}
