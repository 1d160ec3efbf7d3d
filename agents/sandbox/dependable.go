package sandbox

import (
	"errors"
	"runtime"
)

// Dependable says why nothing should be confined here unless the user asks for it, or returns nil.
func Dependable() error {
	if runtime.GOOS == "darwin" {
		return errors.New("Drover's sandbox has never run on a Mac, and is used there only in the mode full")
	}
	return Supported()
}
