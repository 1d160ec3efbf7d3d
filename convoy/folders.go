package convoy

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"drover/convoy/api"
	"drover/convoy/shell"
	"drover/convoy/task"
)

func worktreesFolder(home api.Home) string { return filepath.Join(string(home), "worktrees") }
func keptFolder(home api.Home) string      { return filepath.Join(string(home), "kept") }
func sampleFolder(home api.Home) string    { return filepath.Join(string(home), "sample") }

func commandLedger(home api.Home) shell.Ledger {
	return shell.Ledger(filepath.Join(home.Private(), "commands"))
}

// neutralFolder is where a CLI is asked about itself, with no project's settings in reach.
func neutralFolder(home api.Home) string { return filepath.Join(string(home), "empty") }

// prepareFolders hides Drover's folders from a repository that holds them, as
// one of dot-files does: the token must never be committed.
func prepareFolders(home api.Home) error {
	for _, folder := range []string{home.Private(), worktreesFolder(home), keptFolder(home)} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, ".gitignore"), []byte("*\n"), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Some CLIs stumble over a dot or a space in the name of their folder.
var awkward = regexp.MustCompile(`[^A-Za-z0-9_]+`)

func worktreeFolder(parent string, id task.ID, project task.Project) string {
	name := string(id) + "-" + task.Clip(awkward.ReplaceAllString(project.Name, "-"), 24)
	return filepath.Join(parent, strings.TrimRight(name, "-"))
}

func within(outer, inner string) bool {
	return strings.HasPrefix(filepath.Clean(inner)+string(filepath.Separator), filepath.Clean(outer)+string(filepath.Separator))
}
