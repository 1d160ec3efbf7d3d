package worktree

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// SystemSettings are the Git settings that work in a worktree needs on this system. Git for
// Windows refuses a path of over 260 characters, and a worktree may lie deeper than its checkout.
var SystemSettings = []string{"core.longpaths=true"}

// lendCommands are the launcher's lines that fill $lent from $packages. Here `ln -s` would copy every package.
const lendCommands = lendByNode

// lend makes the file or folder from appear under a name in to. A symbolic link needs Developer
// Mode, so a folder gets a junction. A file is copied, since a hard link cannot lead to another drive.
func lend(from string, to *os.Root, name string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return lendCopy(from, to, name)
	}
	if err := to.Mkdir(name, 0o755); err != nil {
		return err
	}
	return makeJunction(filepath.Join(to.Name(), name), filepath.Clean(from))
}

func lendCopy(from string, to *os.Root, name string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}

// makeJunction turns an empty folder into a junction.
func makeJunction(folder, target string) error {
	path, err := windows.UTF16PtrFromString(`\\?\` + folder)
	if err != nil {
		return err
	}
	handle, err := windows.CreateFile(path, windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_OPEN_REPARSE_POINT|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	data := junctionData(target)
	var returned uint32
	err = windows.DeviceIoControl(handle, windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)), nil, 0, &returned, nil)
	return errors.Join(err, windows.CloseHandle(handle))
}
