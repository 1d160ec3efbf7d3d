// Package folders names the places in Drover's data folder.
package folders

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"drover/convoy/api"
	"drover/convoy/shell"
	"drover/convoy/task"
)

// WorktreesFolder is the data folder's own. New worktrees may go elsewhere: see [PrepareWork].
func WorktreesFolder(home api.Home) string { return Work(home).Worktrees() }

func KeptFolder(home api.Home) string { return filepath.Join(string(home), "kept") }

// StoresFolder holds the Git objects that Drover keeps out of each repository.
func StoresFolder(home api.Home) string { return filepath.Join(string(home), "objects") }

func SampleFolder(home api.Home) string { return filepath.Join(string(home), "sample") }

func CommandLedger(home api.Home) shell.Ledger {
	return shell.Ledger(filepath.Join(home.Private(), "commands"))
}

// NeutralFolder is where a CLI is asked about itself, with no project's settings in reach.
func NeutralFolder(home api.Home) string { return filepath.Join(string(home), "empty") }

// PrepareFolders hides Drover's folders from a repository that holds them, as
// one of dot-files does: the token must never be committed.
func PrepareFolders(home api.Home) error {
	for _, folder := range []string{home.Private(), WorktreesFolder(home), KeptFolder(home)} {
		if err := makeHidden(folder); err != nil {
			return err
		}
	}
	// An older data folder lacks this one, and its engine must start on a full disk too.
	_ = makeHidden(StoresFolder(home))
	return nil
}

func makeHidden(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	// Writing it again could fail on a full disk, and would leave it empty.
	ignore := filepath.Join(folder, ".gitignore")
	if present, _ := os.ReadFile(ignore); string(present) == "*\n" {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}

// Awkward matches what some CLIs stumble over in the name of their folder, such as a dot or a space.
var Awkward = regexp.MustCompile(`[^A-Za-z0-9_]+`)

func WorktreeFolder(parent string, id task.ID, project task.Project) string {
	name := string(id) + "-" + task.Clip(Awkward.ReplaceAllString(project.Name, "-"), 24)
	return filepath.Join(parent, strings.TrimRight(name, "-"))
}

func Within(outer, inner string) bool {
	return strings.HasPrefix(filepath.Clean(inner)+string(filepath.Separator), filepath.Clean(outer)+string(filepath.Separator))
}

// HomeMark names what the engines of one data folder start and leave outside it.
func HomeMark(home api.Home) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(home))) }

func UntidyFolder(home api.Home) string { return filepath.Join(home.Private(), "untidy") }

// BuildCachesFolder holds the caches of each project's confined builds. Like the worktrees, they need a path with no space.
func BuildCachesFolder(worktrees string) string { return filepath.Join(worktrees, ".caches") }

// SparesFolder is beside the worktrees, so that taking a spare is a rename.
func SparesFolder(worktrees string) string { return filepath.Join(worktrees, ".spares") }
