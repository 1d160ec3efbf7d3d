//go:build unix

package worktree

import (
	"time"

	"golang.org/x/sys/unix"
)

// changeTime returns when the system last recorded a change to a file. No program can set that time back.
func changeTime(file string) (time.Time, error) {
	var stat unix.Stat_t
	err := unix.Lstat(file, &stat)
	return time.Unix(stat.Ctim.Unix()), err
}
