package api

import (
	"regexp"
	"slices"
	"sync"
)

// sessionPair matches the variables that describe the user and the login
// session. None of them holds a secret, or belongs to a project.
var sessionPair = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(` +
		// The user.
		`HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LANGUAGE|LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)|LOCALE_ARCHIVE|EDITOR|VISUAL|TERMINAL|BROWSER|` +
		`XDG_(CONFIG|DATA|STATE|CACHE)_HOME|XDG_(CONFIG|DATA)_DIRS|` +
		// Where tool managers keep their programs.
		`NVM_DIR|NVM_HOME|NVM_SYMLINK|FNM_DIR|VOLTA_HOME|MISE_DATA_DIR|ASDF_DATA_DIR|BUN_INSTALL|PNPM_HOME|HOMEBREW_PREFIX|NPM_CONFIG_PREFIX|SCOOP|` +
		// The desktop.
		`DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_(SESSION|SYSTEM)_BUS_ADDRESS|SSH_AUTH_SOCK|XDG_(RUNTIME_DIR|CURRENT_DESKTOP|SESSION_TYPE)|` +
		`DESKTOP_SESSION|__CF_USER_TEXT_ENCODING|WSL_(DISTRO_NAME|INTEROP)|` +
		// Windows.
		`SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|TEMP|TMP|USERPROFILE|USERNAME|USERDOMAIN|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA|` +
		`PROGRAMDATA|(COMMON)?PROGRAM(FILES|FILES\(X86\)|W6432)|` +
		// Settings for Drover itself, and for the Go runtime and Git under it.
		`DROVER_(HOME|SANDBOX|BROWSER|AGY_MANIFESTS|CPU_PROFILE)|GORACE|GIT_CONFIG_NOSYSTEM` +
		`)=`)
})

// SessionVariables returns the NAME=value pairs of environ that an engine may take
// from whoever starts it. PATH is not among them.
func SessionVariables(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(pair string) bool { return !sessionPair().MatchString(pair) })
}
