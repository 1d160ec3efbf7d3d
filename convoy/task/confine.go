package task

import (
	"path"
	"strings"
	"unicode"
)

// Confines says whether a task's commands and Git calls run in a sandbox once a turn in
// this mode has started. Only in full_unconfined is an agent known to have all the user's
// rights: in default and edit, any CLI's settings may hold it back. A mode that cannot
// write changes nothing, since the files are still those of the turn before.
func (m Mode) Confines(before bool) bool {
	if m.Restricted() {
		return before
	}
	return m != ModeFullUnconfined
}

// An engine that starts with SandboxVariable set to SandboxFullOnly uses
// its sandbox only for tasks in the mode full.
const (
	SandboxVariable = "DROVER_SANDBOX"
	SandboxFullOnly = "full-only"
)

// ForAgent is the purpose of a file with which a project would make an agent's CLI run programs,
// such as its hooks. The text names the file, shows what it would run, and ends in a digest.
const ForAgent Purpose = "agent"

// The purposes of folders that a project opens to its sandbox. They are no
// commands, but those of a repository's file need the same approval.
const (
	ForCache   Purpose = "cache"
	ForReading Purpose = "read"
)

// WidensSandbox tells those two, and that of a host, from the purposes of commands.
func (p Purpose) WidensSandbox() bool { return p == ForCache || p == ForReading || p == ForHost }

const maxFolders = 50

// SandboxListsOf returns settings that list the folders and hosts among commands.
func SandboxListsOf(commands []Command) (s ProjectSettings) {
	for _, c := range commands {
		switch c.Purpose {
		case ForCache:
			s.Caches = append(s.Caches, c.Text)
		case ForReading:
			s.Reads = append(s.Reads, c.Text)
		case ForHost:
			s.Hosts = append(s.Hosts, c.Text)
		}
	}
	return s
}

// cleanFolders tidies folders as they were typed. It refuses what would not read as the folder that it opens.
func cleanFolders(typed []string) (folders []string, err error) {
	for _, folder := range typed {
		folder = unquoted(folder)
		for _, home := range []string{"$HOME/", "${HOME}/"} {
			if rest, found := strings.CutPrefix(folder, home); found {
				folder = "~/" + rest
			}
		}
		switch hidden := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Cf, r) }; {
		case folder == "":
		case !strings.HasPrefix(folder+"/", "~/") && !path.IsAbs(folder), strings.Contains(folder+"/", "/../"), strings.ContainsFunc(folder, hidden):
			return nil, Refuse(CodeInvalid, "%q is not a whole path; give one that starts with / or ~/ and has no .. in it, such as ~/.npm.", OneLine(folder, 80))
		default:
			folders = append(folders, path.Clean(folder))
		}
	}
	folders = distinct(folders)
	if len(folders) > maxFolders {
		return nil, Refuse(CodeInvalid, "A project can list at most %d folders of each kind; list a folder that holds several.", maxFolders)
	}
	return folders, nil
}
