package task

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Defaults and limits of a project's settings.
const (
	DefaultBranchPrefix   = "drover"
	DefaultCommandTimeout = 30 * time.Minute
	MaxCheckRetries       = 10
	maxChecks             = 20
	maxCommand            = 16 << 10
)

// ProjectSettings say how a project's worktrees are made, checked and run.
// A zero field means the default.
type ProjectSettings struct {
	// Copy holds .gitignore patterns. Ignored files of the checkout that match
	// are copied into each new worktree.
	Copy     []string `json:"copy,omitempty"`
	Setup    string   `json:"setup,omitempty"`
	Checks   []string `json:"checks,omitempty"`
	Run      string   `json:"run,omitempty"`
	Teardown string   `json:"teardown,omitempty"`
	// CheckRetries is how many times in a row failed checks go back to the agent.
	CheckRetries int `json:"check_retries,omitempty"`
	// TimeoutSeconds limits the set-up, the teardown and each check.
	TimeoutSeconds float64 `json:"timeout_seconds,omitempty"`
	BranchPrefix   string  `json:"branch_prefix,omitempty"`
	Base           string  `json:"base,omitempty"`
	Agent          AgentID `json:"agent,omitempty"`
	// Mode is that of the tasks which name none. Only the user can set it, never the repository.
	Mode Mode `json:"mode,omitempty"`
	// Autopilot is the choice of the tasks that make none. Only the user can set it, since it spends tokens.
	Autopilot bool `json:"autopilot,omitempty"`
	// BrowserHosts are those that an agent's browser may reach, besides loopback.
	BrowserHosts []string `json:"browser_hosts,omitempty"`
	// Submodules are filled unless this is false.
	Submodules *bool `json:"submodules,omitempty"`
	// Caches are further folders that the mode full may write, and Reads those that it may read.
	Caches []string `json:"caches,omitempty"`
	Reads  []string `json:"reads,omitempty"`
	// Hosts are further hosts that the mode full may reach.
	Hosts []string `json:"hosts,omitempty"`
	// Unconfined runs the commands and commit hooks with the user's own rights. A repository cannot set it.
	Unconfined bool `json:"unconfined,omitempty"`
}

// Timeout returns how long one command may run.
func (s ProjectSettings) Timeout() time.Duration {
	return cmp.Or(time.Duration(s.TimeoutSeconds*float64(time.Second)), DefaultCommandTimeout)
}

// SkipsSubmodules reports whether submodules are left empty.
func (s ProjectSettings) SkipsSubmodules() bool { return s.Submodules != nil && !*s.Submodules }

// Over lays s over other settings: lists add up, and elsewhere s wins.
func (s ProjectSettings) Over(under ProjectSettings) ProjectSettings {
	return ProjectSettings{
		Copy: distinct(slices.Concat(under.Copy, s.Copy)), Checks: distinct(slices.Concat(under.Checks, s.Checks)),
		Setup: cmp.Or(s.Setup, under.Setup), Run: cmp.Or(s.Run, under.Run), Teardown: cmp.Or(s.Teardown, under.Teardown),
		CheckRetries: cmp.Or(s.CheckRetries, under.CheckRetries), TimeoutSeconds: cmp.Or(s.TimeoutSeconds, under.TimeoutSeconds),
		BranchPrefix: cmp.Or(s.BranchPrefix, under.BranchPrefix), Base: cmp.Or(s.Base, under.Base),
		Agent: cmp.Or(s.Agent, under.Agent), Mode: cmp.Or(s.Mode, under.Mode), Submodules: cmp.Or(s.Submodules, under.Submodules),
		Autopilot:    s.Autopilot || under.Autopilot,
		Unconfined:   s.Unconfined || under.Unconfined,
		BrowserHosts: distinct(slices.Concat(under.BrowserHosts, s.BrowserHosts)),
		Caches:       distinct(slices.Concat(under.Caches, s.Caches)), Reads: distinct(slices.Concat(under.Reads, s.Reads)),
		Hosts: distinct(slices.Concat(under.Hosts, s.Hosts)),
	}
}

func distinct(items []string) (kept []string) {
	for _, item := range items {
		if item != "" && !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

var prefixPattern = regexp.MustCompile(`^\w[\w-]*(\.[\w-]+)*(/\w[\w-]*(\.[\w-]+)*)*$`)

// Clean tidies settings as they were typed, or refuses the first that cannot be used.
func (s ProjectSettings) Clean() (ProjectSettings, error) {
	s.Copy = slices.Clone(s.Copy)
	s.Checks = slices.Clone(s.Checks)
	commands := []*string{&s.Setup, &s.Run, &s.Teardown}
	for i := range s.Checks {
		commands = append(commands, &s.Checks[i])
	}
	var err error
	for _, command := range commands {
		if *command, err = cleanCommand(*command); err != nil {
			return s, err
		}
	}
	for i, pattern := range s.Copy {
		if s.Copy[i], err = CleanPattern(pattern); err != nil {
			return s, err
		}
	}
	if s.BrowserHosts, err = cleanHosts(s.BrowserHosts); err != nil {
		return s, err
	}
	if s.Hosts, err = cleanSandboxHosts(s.Hosts); err != nil {
		return s, err
	}
	for _, folders := range []*[]string{&s.Caches, &s.Reads} {
		if *folders, err = cleanFolders(*folders); err != nil {
			return s, err
		}
	}
	if s.Mode, err = CleanDefaultMode(s.Mode); err != nil {
		return s, err
	}
	s.Copy = distinct(s.Copy)
	s.Checks = distinct(s.Checks)
	s.BranchPrefix = strings.Trim(strings.TrimSpace(s.BranchPrefix), "/")
	s.Base = strings.TrimSpace(s.Base)
	s.Agent = AgentID(strings.ToLower(strings.TrimSpace(string(s.Agent))))
	switch prefix := s.BranchPrefix; {
	case len(s.Checks) > maxChecks:
		err = Refuse(CodeInvalid, "There can be at most %d checks; put some together in a script.", maxChecks)
	case s.CheckRetries < 0 || s.CheckRetries > MaxCheckRetries:
		err = Refuse(CodeInvalid, "Failed checks can go back to the agent from 0 to %d times.", MaxCheckRetries)
	case s.TimeoutSeconds < 0 || s.TimeoutSeconds > (24*time.Hour).Seconds():
		err = Refuse(CodeInvalid, "The time limit of a command must be above zero and at most 24 hours, such as 10m.")
	case prefix != "" && (len(prefix) > 60 || !prefixPattern.MatchString(prefix) || strings.Contains(prefix+"/", ".lock/")):
		err = Refuse(CodeInvalid, "%q cannot begin a branch name; use letters, digits, dashes and slashes, such as me/tasks.", OneLine(prefix, 60))
	}
	return s, err
}

// cleanCommand refuses what could make a command read as other than it runs.
func cleanCommand(command string) (string, error) {
	command = strings.TrimSpace(CleanText(command))
	hidden := func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}
	switch {
	case len(command) > maxCommand:
		return "", Refuse(CodeInvalid, "A command can be at most 16 KiB; put it in a script, and name the script.")
	case strings.ContainsFunc(command, hidden):
		return "", Refuse(CodeInvalid, "The command %q has a control character in it; remove that.", Clip(command, 60))
	}
	return command, nil
}

// CleanPattern tidies a pattern of files to copy, and refuses one that leads out
// of the repository. As in .gitignore, a first slash means the repository's top.
func CleanPattern(pattern string) (string, error) {
	pattern = unquoted(pattern)
	if rest, found := strings.CutPrefix(pattern, "./"); found {
		pattern = "/" + rest
	}
	parts := strings.Split(strings.ReplaceAll(strings.TrimPrefix(pattern, "!"), `\`, "/"), "/")
	if slices.Contains(parts, "..") || parts[0] == "~" || strings.HasSuffix(parts[0], ":") || strings.ContainsFunc(pattern, unicode.IsControl) {
		return "", OutsideRepository(pattern)
	}
	return pattern, nil
}

// OutsideRepository refuses a pattern of files to copy.
func OutsideRepository(pattern string) error {
	return Refuse(CodeInvalid, "%q is not inside the repository; name files to copy from its top, such as .env or config/local.yml.", OneLine(pattern, 80))
}

// unquoted undoes what pasting adds to a path.
func unquoted(path string) string {
	path = strings.TrimSpace(CleanText(path))
	if len(path) > 1 && strings.Contains(`"'`, path[:1]) && strings.HasSuffix(path, path[:1]) {
		return path[1 : len(path)-1]
	}
	return path
}

// Purpose says when a project's command runs.
type Purpose string

// The purposes.
const (
	ForSetup    Purpose = "setup"
	ForCheck    Purpose = "check"
	ForRun      Purpose = "run"
	ForTeardown Purpose = "teardown"
)

// Label returns the purpose in words.
func (p Purpose) Label() string {
	switch p {
	case ForSetup:
		return "Set-up"
	case ForAgent:
		return "Settings for an agent"
	case ForCache:
		return "Sandbox may write"
	case ForReading:
		return "Sandbox may read"
	case ForHost:
		return "Sandbox may reach"
	}
	return sentenceCase(string(p))
}

// Command is the exact text of one of a project's commands.
type Command struct {
	Purpose Purpose `json:"purpose"`
	Text    string  `json:"text"`
}

// Commands lists the commands that are set, in the order that a task meets them.
func (s ProjectSettings) Commands() []Command {
	commands := []Command{{ForSetup, s.Setup}}
	for _, check := range s.Checks {
		commands = append(commands, Command{ForCheck, check})
	}
	commands = append(commands, Command{ForRun, s.Run}, Command{ForTeardown, s.Teardown})
	for _, folder := range s.Caches {
		commands = append(commands, Command{ForCache, folder})
	}
	for _, folder := range s.Reads {
		commands = append(commands, Command{ForReading, folder})
	}
	for _, host := range s.Hosts {
		commands = append(commands, Command{ForHost, host})
	}
	return slices.DeleteFunc(commands, func(c Command) bool { return c.Text == "" })
}

// Keeping returns s with only those of its commands that are listed.
func (s ProjectSettings) Keeping(listed []Command) ProjectSettings {
	for purpose, text := range map[Purpose]*string{ForSetup: &s.Setup, ForRun: &s.Run, ForTeardown: &s.Teardown} {
		if !slices.Contains(listed, Command{purpose, *text}) {
			*text = ""
		}
	}
	for purpose, texts := range map[Purpose]*[]string{ForCheck: &s.Checks, ForCache: &s.Caches, ForReading: &s.Reads, ForHost: &s.Hosts} {
		*texts = slices.DeleteFunc(slices.Clone(*texts), func(text string) bool { return !slices.Contains(listed, Command{purpose, text}) })
	}
	return s
}
