package account

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"drover/agents/proc"
)

// keychainFiles are what macOS looks for under HOME: the login keychain, and the list of the user's
// others. Without them Git's credential helper and code signing fail, and macOS offers to reset the keychain.
var keychainFiles = []string{"Library/Keychains", "Library/Preferences/com.apple.security.plist"}

// linkKeychain links those of keychainFiles that the user has into the account's home.
func (a Account) linkKeychain(user proc.Env) error {
	for _, name := range keychainFiles {
		target := userPath(user, "~/"+name)
		if target == "" {
			continue
		}
		link := a.path(name)
		if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
			return err
		}
		// macOS may have left an empty folder here. Nothing with content is removed.
		if info, err := os.Lstat(link); err == nil && info.IsDir() {
			_ = os.Remove(link)
		}
		if err := os.Symlink(target, link); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
