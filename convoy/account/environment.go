package account

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/proc"
	"drover/agents/registry"
)

// place is a variable, and the path that stands for it when it is unset.
type place struct{ variable, path string }

var xdgFolders = []place{
	{"XDG_CONFIG_HOME", ".config"}, {"XDG_DATA_HOME", ".local/share"}, {"XDG_STATE_HOME", ".local/state"}, {"XDG_CACHE_HOME", ".cache"},
}

// toolHomes are what tool managers would no longer find under a private home.
// Each path starts with ~ or one of xdgFolders.
var toolHomes = []place{
	{"CARGO_HOME", "~/.cargo"}, {"RUSTUP_HOME", "~/.rustup"}, {"GOPATH", "~/go"}, {"GOENV", "XDG_CONFIG_HOME/go/env"},
	{"NVM_DIR", "~/.nvm"}, {"VOLTA_HOME", "~/.volta"}, {"FNM_DIR", "XDG_DATA_HOME/fnm"}, {"NPM_CONFIG_USERCONFIG", "~/.npmrc"},
	{"ASDF_DATA_DIR", "~/.asdf"}, {"PYENV_ROOT", "~/.pyenv"}, {"RBENV_ROOT", "~/.rbenv"}, {"SDKMAN_DIR", "~/.sdkman"},
	{"MISE_DATA_DIR", "XDG_DATA_HOME/mise"}, {"MISE_CONFIG_DIR", "XDG_CONFIG_HOME/mise"}, {"MISE_STATE_DIR", "XDG_STATE_HOME/mise"},
	{"UV_PYTHON_INSTALL_DIR", "XDG_DATA_HOME/uv/python"}, {"GRADLE_USER_HOME", "~/.gradle"},
	// For signed commits, and for X11 programs such as the clipboard's.
	{"GNUPGHOME", "~/.gnupg"}, {"XAUTHORITY", "~/.Xauthority"},
}

// userPath resolves a path that starts with ~ or one of xdgFolders, or returns "" if nothing is there.
func userPath(env proc.Env, path string) string {
	root, rest, _ := strings.Cut(path, "/")
	folder := env.Home()
	if at := slices.IndexFunc(xdgFolders, func(p place) bool { return p.variable == root }); at >= 0 {
		folder = cmp.Or(env.Get(root), filepath.Join(folder, xdgFolders[at].path))
	}
	path = filepath.Join(folder, rest)
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		return ""
	}
	return path
}

var credentialName = regexp.MustCompile(`(?i)KEY|TOKEN|SECRET`)

// withoutKeys removes every key that some agent could bill. Those that take many
// providers read more variables than any list here could name, hence the suffix.
func withoutKeys(env proc.Env) proc.Env {
	var names []string
	for _, adapter := range registry.All() {
		for _, provider := range adapter.Info().Providers {
			names = append(names, provider.KeyVariable)
			if keyed, ok := adapter.(agents.Keyed); ok {
				rivals := slices.Clone(keyed.AccountSetup("", provider).Unset)
				names = append(names, slices.DeleteFunc(rivals, func(name string) bool { return !credentialName.MatchString(name) })...)
			}
		}
	}
	return slices.DeleteFunc(env.Without(names...), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return strings.HasSuffix(strings.ToUpper(name), "_API_KEY")
	})
}

// environment turns the user's environment into the account's.
func (a Account) environment(user proc.Env, key string) proc.Env {
	set := []string{"HOME=" + a.Home, "USERPROFILE=" + a.Home}
	for _, folder := range xdgFolders {
		set = append(set, folder.variable+"="+a.path(folder.path))
	}
	for _, tool := range toolHomes {
		if path := userPath(user, tool.path); path != "" && user.Get(tool.variable) == "" {
			set = append(set, tool.variable+"="+path)
		}
	}
	return withoutKeys(user).Without(a.setup.Unset...).With(set...).With(a.setup.Env...).With(a.provider.KeyVariable + "=" + key)
}

// EnvWithoutKey is the account's environment for finding its settings, which needs no keychain.
func (a Account) EnvWithoutKey(user proc.Env) proc.Env { return a.environment(user, "") }

func (a Account) makeFolders() error {
	folders := slices.Clone(a.setup.Folders)
	for _, folder := range xdgFolders {
		folders = append(folders, folder.path)
	}
	for _, folder := range folders {
		if err := os.MkdirAll(a.path(folder), 0o700); err != nil {
			return err
		}
	}
	return nil
}
