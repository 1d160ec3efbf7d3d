package environ

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"drover/agents"
	"drover/agents/proc"
	"drover/convoy/lazy"
)

// oneOf matches a whole name, in any letter case. In a name, * stands for any text.
func oneOf(names string) func() *regexp.Regexp {
	return lazy.Regexp(`(?i)^(` + strings.ReplaceAll(strings.Join(strings.Fields(names), "|"), "*", ".*") + `)$`)
}

var (
	// transient variables describe a terminal, an editor, a prompt or a login. The next shell
	// has other values and no task depends on them, so they are not saved.
	transient = oneOf(`TERM TERM_* TERMINFO* TERMCAP COLORTERM COLORFGBG COLUMNS LINES WINDOWID WINDOWPATH WINDOW STY TMUX TMUX_* ZELLIJ* SHLVL
		ITERM_* LC_TERMINAL* KITTY_* WEZTERM_* ALACRITTY_* GHOSTTY_* KONSOLE_* VTE_* TILIX_* TERMINATOR_* TERMINAL_EMULATOR WARP_* WT_* VSCODE_* INSIDE_EMACS
		CURSOR_(TRACE_ID|CLI|CLI_MODE|CONVERSATION_ID) WINDSURF_(CASCADE_TERMINAL*|EDITOR_APP_ROOT) ZED_(TERM|ENVIRONMENT|WINDOW_ID|CHANNEL) NVIM NVIM_LISTEN_ADDRESS VIM_(TERMINAL|SERVERNAME)
		_*INTELLIJ_* JETBRAINS_(INTELLIJ_*|REMOTE_RUN) IDEA_INITIAL_DIRECTORY (ORIGINAL_XDG_CURRENT|CHROME)_DESKTOP BAMF_DESKTOP_FILE_HINT
		CLAUDE_CODE_(SSE_PORT|SESSION_ID|ENTRYPOINT) ENABLE_IDE_INTEGRATION GEMINI_CLI_IDE_* CODEX_THREAD_ID
		BYOBU_* TABBY_CONFIG_DIRECTORY PTYXIS_* CMUX_(WORKSPACE|SURFACE|PANEL|TAB)_ID CONEMU* (Q|FIG)_(TERM|SET_PARENT_CHECK) (Q|FIG)TERM_SESSION_ID
		PS[0-4] PROMPT PROMPT_* RPROMPT STARSHIP_* P9K_* _P9K_* POSH_* ATUIN_* FZF_* MCFLY_* _ZO_* ZSH ZSH_* HIST(FILE|SIZE|FILESIZE|CONTROL|IGNORE|TIMEFORMAT)
		LS_COLORS LSCOLORS CLICOLOR GREP_COLOR* GCC_COLORS LESS LESS(OPEN|CLOSE|CHARSET) LESS_* PAGER MANPAGER MAIL MOTD_SHOWN DEBUGINFOD_URLS BASH_FUNC_*
		DISPLAY WAYLAND_DISPLAY XAUTHORITY XMODIFIERS XCURSOR_* DBUS_* XDG_(SESSION_*|SEAT*|VTNR|MENU_PREFIX|CURRENT_DESKTOP|ACTIVATION_TOKEN) SESSION_MANAGER
		DESKTOP_* GDMSESSION GDM_* GNOME_* KDE_* GTK* GDK_* GIO_* GJS_* GSM_* QT_* IM_CONFIG_* CLUTTER_* SWAYSOCK I3SOCK HYPRLAND_* PULSE_SERVER WSL* NAME HOSTTYPE
		INVOCATION_ID JOURNAL_STREAM MANAGERPID SYSTEMD_EXEC_PID MEMORY_PRESSURE_* SSH_(CLIENT|CONNECTION|TTY|AGENT_PID|AGENT_LAUNCHER) GPG_(TTY|AGENT_INFO)
		XPC_* __CF* SECURITYSESSIONID LAUNCHINSTANCEID COMMAND_MODE SHELL_SESSION_* OSLOGRATELIMIT FNM_MULTISHELL_PATH
		SESSIONNAME LOGONSERVER EFC_* FPS_BROWSER_* CHROME_CRASHPAD_PIPE_NAME`)

	// harmless variables are known to hold a setting, and never a secret.
	harmless = oneOf(`PATH (PYTHON|NODE_|MAN|INFO|GO|GEM_|CLASS|LD_LIBRARY_|DYLD_LIBRARY_|LIBRARY_|PKG_CONFIG_|C|F|PSMODULE|HOME)PATH PATHEXT
		USER USERNAME USERDOMAIN* LOGNAME HOSTNAME COMPUTERNAME OS PROCESSOR_* NUMBER_OF_PROCESSORS (HOME|SYSTEM)DRIVE
		LANG LANGUAGE LC_(ALL|ADDRESS|COLLATE|CTYPE|IDENTIFICATION|MEASUREMENT|MESSAGES|MONETARY|NAME|NUMERIC|PAPER|TELEPHONE|TIME) TZ
		EDITOR VISUAL GIT_EDITOR GIT_PAGER TERMINAL BROWSER GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL) NO_PROXY
		(NODE|RAILS|RACK|APP|MIX|FLASK)_ENV VIRTUAL_ENV_PROMPT CONDA_(DEFAULT_ENV|PROMPT_MODIFIER|SHLVL) (PYENV|RBENV|NODENV)_(SHELL|VERSION) NVM_CD_FLAGS
		FNM_(ARCH|LOGLEVEL|VERSION_FILE_STRATEGY) MISE_(SHELL|ENV) SDKMAN_PLATFORM (NODE|PYTHON|RUBY|JAVA|GOLANG|YARN)_VERSION RUSTUP_TOOLCHAIN DEBIAN_FRONTEND
		CC CXX (C|CXX|CPP|LD|RUST|MAKE|GO|CGO_C|CGO_LD)FLAGS GO(OS|ARCH|TOOLCHAIN|PRIVATE|RACE|111MODULE) RUST_LOG
		AWS_(DEFAULT_)?(PROFILE|REGION) CLOUD_ML_REGION GOOGLE_CLOUD_(PROJECT|LOCATION) ANTHROPIC_(MODEL|VERTEX_PROJECT_ID) GH_HOST GITLAB_HOST DROVER_SANDBOX`)

	// imported are the login shell's variables that a launch from the desktop lacks, and that all projects need.
	imported = oneOf(`(HTTP|HTTPS|ALL|NO)_PROXY SSL_CERT_(FILE|DIR) NODE_EXTRA_CA_CERTS NODE_USE_(SYSTEM_CA|ENV_PROXY) (REQUESTS|CURL)_CA_BUNDLE GIT_SSL_CA(INFO|PATH)
		AWS_* AZURE_* CLOUDSDK_* CLOUD_ML_REGION GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_*|GENAI_USE_VERTEXAI) VERTEX_REGION_*
		CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY) ANTHROPIC_(BEDROCK|VERTEX|FOUNDRY)_* (GH|GITHUB|GH_ENTERPRISE|GITLAB)_TOKEN (GH|GITLAB)_HOST`)

	agentSetting = oneOf(`(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|COPILOT|OPENCODE)_*`)
	forgeSetting = oneOf(`(GH|GITHUB|GITLAB|GLAB)_* GIT_(SSH*|ASKPASS|CONFIG_*)`)

	secretName    = oneOf(`(*_)?(API)?KEYS?(_*)? *TOKEN(_*)? *SECRET* *PASS(WORD|WD|PHRASE)(_*)? (*_)?(PASS|AUTH|DSN|PAT)(_*)? *_PWD *CREDENTIAL* *COOKIE*`)
	passwordInURL = lazy.Regexp(`://[^/:@\s]*:([^/@\s]+)@`)
	onOrOff       = oneOf(`0 1 true false yes no on off`)
	// smallSetting is a count, a size, a time, a version or a word that tools take as a choice.
	smallSetting = oneOf(`-?\d{1,5}(\.\d{1,3})?([kmgt]i?b?|ms|[shd]|%)? v?\d{1,3}(\.\d{1,3}){2,3}
		auto always never none default enabled disabled trace debug verbose info warn warning error quiet silent full
		dev development test testing staging prod production local localhost release dark light json text plain utf-?8`)
	// choiceName ends with a word which says that the value is one of a few.
	choiceName = oneOf(`*_(ENV|LEVEL|THEME|REGION|VERSION|PLATFORM|ARCH|EDITOR|PAGER|SHELL)`)
	choice     = lazy.Regexp(`^[\w./ -]{1,24}$`)
	// toolFlags are switches and limits, as in --max-old-space-size=4096 or -Xmx2g.
	toolFlags = lazy.Regexp(`^((--[a-z-]{1,30}(=\d{1,5})?|-Xm[sx]\d{1,5}[kKmMgG]|-j\d{1,3})( +|$))+$`)
	// shortSecret matches the words for a secret that may be as short as a setting.
	shortSecret = lazy.Regexp(`(?i)pass|secret|(^|[^a-z])(pin(code)?|pwd?|[th]?otp|mfa|2fa|cv[vc]|salt|key|token)([^a-z]|$)|code$`)
	// bareAddress has no user, query or path in which a token could stand.
	bareAddress = lazy.Regexp(`^[a-z][a-z0-9]*://[\w.-]+(:\d+)?(/v\d+)?/?$`)
)

// LooksSecret reports whether a variable is plainly a key or a password.
func LooksSecret(name, value string) bool {
	if passwordInURL().MatchString(value) {
		return true
	}
	return secretName().MatchString(name) && !strings.HasPrefix(name, "GIT_CONFIG_KEY_") && value != "" && !onOrOff().MatchString(value) && !isPathList(value)
}

// mayBeWritten reports whether a variable is known to be no secret. Any name can
// hold one, so what is not known is withheld.
func mayBeWritten(name, value string) bool {
	if LooksSecret(name, value) || !utf8.ValidString(value) {
		return false
	}
	return value == "" || harmless().MatchString(name) || onOrOff().MatchString(value) || bareAddress().MatchString(value) || isPathList(value) || isSmallSetting(name, value)
}

// isSmallSetting reports whether a value says too little to be a secret, as in JOBS=4.
func isSmallSetting(name, value string) bool {
	if shortSecret().MatchString(name) || shortSecret().MatchString(value) {
		return false
	}
	return smallSetting().MatchString(value) || toolFlags().MatchString(value) || choiceName().MatchString(name) && choice().MatchString(value)
}

// isPathList asks the disk, since a key in base64 can start with a slash too.
func isPathList(value string) bool {
	return !slices.ContainsFunc(filepath.SplitList(value), func(path string) bool {
		if !filepath.IsAbs(path) {
			return path != ""
		}
		for parent := filepath.Dir(path); parent != filepath.Dir(parent); parent = filepath.Dir(path) {
			path = parent
		}
		_, err := os.Lstat(path)
		return err != nil
	})
}

// Secrets returns the values in env to keep out of stored output, longest first.
// A short value, a plain word or a number is left: "postgres" must not vanish from
// all that an agent writes.
func Secrets(env proc.Env) (secrets []string) {
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		if !LooksSecret(name, value) {
			continue
		}
		if match := passwordInURL().FindStringSubmatch(value); match != nil {
			secrets = append(secrets, match[0][len("://"):len(match[0])-1])
			value = match[1]
		}
		word := strings.TrimFunc(value, unicode.IsLetter) == "" && len(value) < 16
		number := strings.TrimFunc(value, unicode.IsDigit) == ""
		if len(value) >= 6 && !word && !number {
			secrets = append(secrets, value)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return secrets
}

// Importable returns the proxy, certificate and cloud variables of a login shell.
// An agent's API key is not among them: it would be billed in place of a subscription.
func Importable(shell proc.Env) proc.Env {
	return slices.DeleteFunc(slices.Clone(shell), func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return value == "" || !imported().MatchString(name)
	})
}

// Differing names the variables that decide whom a task reaches or who pays, and
// that two environments do not share.
func Differing(a, b proc.Env) []string {
	return slices.DeleteFunc(Names(slices.Concat(a, b)), func(name string) bool {
		return a.Get(name) == b.Get(name) || !decidesSignIn(name, a.Get(name)) && !decidesSignIn(name, b.Get(name))
	})
}

func decidesSignIn(name, value string) bool {
	return !transient().MatchString(name) && (imported().MatchString(name) || agentSetting().MatchString(name) || LooksSecret(name, value))
}

// SignInDigest is the same for environments in which [Differing] finds nothing. It is not to be stored.
func SignInDigest(env proc.Env) [sha256.Size]byte {
	var pairs []string
	for _, name := range Differing(env, nil) {
		pairs = append(pairs, name+"="+env.Get(name))
	}
	return sha256.Sum256([]byte(strings.Join(pairs, "\x00")))
}

// Names returns the names in env, sorted.
func Names(env proc.Env) []string {
	names := make([]string, len(env))
	for i, pair := range env {
		names[i], _, _ = strings.Cut(pair, "=")
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Inherited drops the variables that would send a child to another repository, as
// when Drover is called from a Git hook, to another task, or back to a shell's folder.
func Inherited(env proc.Env) proc.Env {
	env = env.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE",
		agents.BridgeURLVariable, agents.BridgeTokenVariable, "DROVER_BRIDGE_FILE", "DROVER_TASK", "DROVER_RUN", "DROVER_REPO", "DROVER_WORKTREE",
		"PWD", "OLDPWD", "_",
		// With these, a shell that an agent starts would undo what direnv, mise or a virtual environment has set.
		"DIRENV_DIFF", "DIRENV_DIR", "DIRENV_FILE", "DIRENV_WATCHES", "__MISE_*", "_OLD_VIRTUAL_*")
	// Windows has nameless entries for the current folder of each drive.
	return slices.DeleteFunc(env, func(pair string) bool { return strings.Index(pair, "=") < 1 })
}

// InTerminal returns a task's environment for a program that runs in the user's terminal.
func InTerminal(env, terminal proc.Env) proc.Env {
	lasting := func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !transient().MatchString(name)
	}
	kept := slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return !lasting(pair) })
	return append(kept, slices.DeleteFunc(slices.Clone(terminal), lasting)...)
}
