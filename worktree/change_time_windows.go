package worktree

import (
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// changeTime returns when the system last recorded a change to a file.
func changeTime(file string) (time.Time, error) {
	opened, err := os.Open(file)
	if err != nil {
		return time.Time{}, err
	}
	defer opened.Close()
	// This is FILE_BASIC_INFO.
	var info struct {
		Created, Accessed, Written, Changed windows.Filetime
		Attributes                          uint64
	}
	err = windows.GetFileInformationByHandleEx(windows.Handle(opened.Fd()), windows.FileBasicInfo, (*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	return time.Unix(0, info.Changed.Nanoseconds()), err
}
