package agents

import "time"

// Launch is how to start a CLI. Its working folder is always the worktree.
type Launch struct {
	Args []string
	// Env holds NAME=value pairs to set, and Unset the names to remove.
	Env   []string
	Unset []string
	// Files are written to the turn's Folder first.
	Files []File
	// Mailbox makes the [MailboxFile], for a decoder that calls [Output.Post].
	Mailbox bool
	// AnswerWithin, if set, ends a CLI that has printed nothing on stdout by
	// then. SilenceHelp is the advice for that, as an imperative clause.
	AnswerWithin time.Duration
	SilenceHelp  string
	// Stamp is undone at the first line of stdout, and again at the end.
	Stamp Stamp
	// Pin, if set, adds arguments for what it finds on the disk.
	Pin func(Disk) []string
	// Vet, if set, may refuse the launch for what it finds on the disk.
	Vet func(Disk) error
}

// File is a file that a launch needs.
type File struct {
	Name    string
	Content []byte
}

// Flag returns a flag with its value, or nothing if the value is empty.
func Flag(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{name, value}
}
