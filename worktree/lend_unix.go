//go:build unix

package worktree

import "os"

// SystemSettings are the Git settings that work in a worktree needs on this system.
var SystemSettings []string

// lendCommands are the launcher's lines that fill $lent from $packages.
const lendCommands = `mkdir "$lent/.bin"
	ln -s "$packages"/* "$lent"
	ln -s "$packages"/.bin/* "$lent/.bin"`

// lend makes the file or folder from appear under a name in to.
func lend(from string, to *os.Root, name string) error { return to.Symlink(from, name) }
