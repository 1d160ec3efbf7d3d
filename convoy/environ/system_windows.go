package environ

import (
	"golang.org/x/sys/windows"

	"drover/agents/proc"
)

// userDefaults returns what Windows gives to a program that the user starts from the desktop.
func userDefaults() proc.Env {
	var token windows.Token
	if windows.OpenProcessToken(windows.CurrentProcess(), windows.TOKEN_QUERY|windows.TOKEN_DUPLICATE, &token) != nil {
		return nil
	}
	defer token.Close()
	env, _ := token.Environ(false) // The session's variables are enough to run on.
	return env
}

func mayHaveKeychain() bool { return true }
