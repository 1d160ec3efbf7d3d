package api

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"runtime"
	"strings"

	"drover/convoy/task"
)

// Diagnosis is what a bug report needs. It holds no key, token, prompt or value
// of a variable. It does hold paths, and so perhaps the user's name.
type Diagnosis struct {
	Version string `json:"version"`
	// System is as "linux/amd64", Platform names its release, and Go the compiler.
	System   string `json:"system"`
	Platform string `json:"platform"`
	Go       string `json:"go"`
	// Home is the data folder, and Format the version of the data in it.
	Home   string `json:"home"`
	Format int    `json:"format"`
	// Problem says why no engine could be asked, in which case the rest is what
	// the caller could find by itself.
	Problem string `json:"problem,omitempty"`
	// Git is its version, or why there is none.
	Git      string           `json:"git"`
	Agents   []AgentDiagnosis `json:"agents"`
	Folders  []string         `json:"folders"`
	Keychain Keychain         `json:"keychain"`
	// Environment lists the variables that matter to agents and that differ
	// between the caller and the engine, which gives its own to the window's tasks and to schedules.
	Environment []Difference `json:"environment"`
	// Log is the last lines of the engine's log, less anything that looks like a key.
	Log []string `json:"log"`
}

// AgentDiagnosis is one agent in a [Diagnosis].
type AgentDiagnosis struct {
	ID task.AgentID `json:"id"`
	task.Availability
	Custom bool `json:"custom,omitempty"`
	// Accounts counts the named ones.
	Accounts int `json:"accounts"`
}

// Difference is a variable that the caller and the engine do not share.
type Difference struct {
	Name string `json:"name"`
	// Where is "caller" or "engine" if only that one has it, and "both" if the values differ.
	Where string `json:"where"`
}

// Fingerprint lets two environments be compared without showing a value.
type Fingerprint struct {
	Salt string `json:"salt"`
	// Digests holds, by name, the HMAC-SHA256 of each value under Salt, in hex.
	Digests map[string]string `json:"digests"`
}

// NewFingerprint returns the fingerprint of NAME=value pairs. An empty value counts as none.
func NewFingerprint(salt string, environ []string) Fingerprint {
	f := Fingerprint{Salt: salt, Digests: map[string]string{}}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		if runtime.GOOS == "windows" {
			name = strings.ToUpper(name)
		}
		if value != "" {
			mac := hmac.New(sha256.New, []byte(salt))
			mac.Write([]byte(value))
			f.Digests[name] = hex.EncodeToString(mac.Sum(nil))
		}
	}
	return f
}

// Diagnose describes the engine for a bug report, and compares environ, as from
// os.Environ, with the engine's. It asks the keychain, so it may take 15 seconds.
func (c *Client) Diagnose(ctx context.Context, environ []string) (Diagnosis, error) {
	return post[Diagnosis](ctx, c, "diagnosis", NewFingerprint(rand.Text(), environ))
}

// String returns the diagnosis as `drover doctor` prints it, ready to paste.
func (d Diagnosis) String() string {
	var text strings.Builder
	line := func(format string, args ...any) {
		text.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
	}
	section := func(title string, rows []string) {
		if len(rows) > 0 {
			line("\n%s\n  %s", title, strings.Join(rows, "\n  "))
		}
	}
	line("Drover       %s (%s)", d.Version, d.Go)
	line("System       %s %s", d.System, d.Platform)
	line("Data folder  %s (format %d)", d.Home, d.Format)
	if d.Problem != "" {
		line("Engine       %s", d.Problem)
	}
	line("Git          %s", d.Git)
	line("Keychain     %s", cmp.Or(d.Keychain.Detail, "reachable"))

	var agents, variables []string
	for _, a := range d.Agents {
		row := fmt.Sprintf("%s: %s %s %s", a.ID, a.Status, a.Version, a.Path)
		if a.Accounts > 0 {
			row += " (" + task.Count(a.Accounts, "account") + ")"
		}
		agents = append(agents, task.OneLine(row, 1000))
		if a.Detail != "" {
			agents = append(agents, "  "+a.Detail)
		}
	}
	how := map[string]string{"caller": "is set here, but not in the engine", "engine": "is set in the engine, but not here", "both": "has another value in the engine"}
	for _, difference := range d.Environment {
		variables = append(variables, difference.Name+" "+how[difference.Where])
	}
	section("Agents", agents)
	section("Tasks from the window or a schedule get the engine's environment, which differs from this one. `drover env import` and `drover env set` add to it.", variables)
	section("Folders searched", d.Folders)
	section("End of the engine's log", d.Log)
	return text.String()
}
