//go:build unix

package availability

import "golang.org/x/sys/unix"

const homeVariable = "HOME"

// usualFolders are what a shell profile adds to PATH, and a launch from the
// desktop lacks. A manager's own choice of version comes before the others.
var usualFolders = []string{
	"~/.local/bin", "~/bin",
	"$NPM_CONFIG_PREFIX/bin", "$npm_config_prefix/bin", "~/.npm-global/bin", "~/.npm-packages/bin",
	"$VOLTA_HOME/bin", "~/.volta/bin",
	"$MISE_DATA_DIR/shims", "$XDG_DATA_HOME/mise/shims", "~/.local/share/mise/shims",
	"$ASDF_DATA_DIR/shims", "~/.asdf/shims",
	"$FNM_DIR/aliases/default/bin", "$XDG_DATA_HOME/fnm/aliases/default/bin", "~/.local/share/fnm/aliases/default/bin",
	"~/.fnm/aliases/default/bin", "~/Library/Application Support/fnm/aliases/default/bin",
	"$NVM_DIR/versions/node/<version>/bin", "~/.nvm/versions/node/<version>/bin", "~/.config/nvm/versions/node/<version>/bin",
	"$BUN_INSTALL/bin", "~/.bun/bin",
	"$PNPM_HOME", "$PNPM_HOME/bin", "~/.local/share/pnpm", "~/.local/share/pnpm/bin", "~/Library/pnpm", "~/Library/pnpm/bin",
	"~/.yarn/bin", "~/.cargo/bin", "~/go/bin", "~/.nix-profile/bin",
	"$HOMEBREW_PREFIX/bin", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin", "~/.linuxbrew/bin",
	"/usr/local/bin", "/usr/local/go/bin", "/opt/local/bin", "/snap/bin",
	"/run/wrappers/bin", "/nix/var/nix/profiles/default/bin", "/run/current-system/sw/bin",
	"/usr/bin", "/bin", "/usr/local/sbin", "/usr/sbin", "/sbin",
	"$FNM_DIR/node-versions/<version>/installation/bin", "$XDG_DATA_HOME/fnm/node-versions/<version>/installation/bin",
	"~/.local/share/fnm/node-versions/<version>/installation/bin", "~/.fnm/node-versions/<version>/installation/bin",
	"~/Library/Application Support/fnm/node-versions/<version>/installation/bin",
	"~/.local/share/mise/installs/node/<version>/bin", "~/.asdf/installs/nodejs/<version>/bin",
}

func spellings(path string) []string { return []string{path} }

func mayRun(path string) bool { return unix.Access(path, unix.X_OK) == nil }
