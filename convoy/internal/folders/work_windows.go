package folders

import (
	"errors"
	"fmt"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// makeOutsideHome makes a folder at the top of the system's drive, for a user whose name has a space.
// Every user may write what is made there, so this one gets rights of its own, and must be the user's.
func makeOutsideHome(name string) (string, error) {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return "", err
	}
	folder := filepath.VolumeName(system) + `\drover-` + name
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return "", err
	}
	// The user owns it. Only they, the system and administrators have access, and nothing is inherited.
	rights, err := windows.SecurityDescriptorFromString(fmt.Sprintf("O:%sD:P(A;OICI;FA;;;%[1]s)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)", user.User.Sid))
	if err != nil {
		return "", err
	}
	path, err := windows.UTF16PtrFromString(folder)
	if err != nil {
		return "", err
	}
	attributes := windows.SecurityAttributes{SecurityDescriptor: rights}
	attributes.Length = uint32(unsafe.Sizeof(attributes))
	if err := windows.CreateDirectory(path, &attributes); err != nil && !errors.Is(err, windows.ERROR_ALREADY_EXISTS) {
		return "", err
	}
	return folder, requireOwner(folder, user.User.Sid)
}

func requireOwner(folder string, user *windows.SID) error {
	found, err := windows.GetNamedSecurityInfo(folder, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION)
	if err != nil {
		return err
	}
	owner, _, err := found.Owner()
	if err != nil {
		return err
	}
	if !owner.Equals(user) {
		return fmt.Errorf("%s belongs to another user", folder)
	}
	return nil
}
