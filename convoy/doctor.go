package convoy

import (
	"context"
	"io"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/host"

	"drover/agents"
	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/internal/roster"
	"drover/convoy/lazy"
	"drover/convoy/task"
	"drover/store"
)

const (
	// diagnosisPatience keeps a hung probe or Git from holding up the report of it.
	diagnosisPatience = 15 * time.Second
	logLines          = 30
	logBytes          = 32 << 10
)

// Diagnose describes the engine for a bug report.
func (e *Engine) Diagnose(ctx context.Context, caller api.Fingerprint) (api.Diagnosis, error) {
	patient, cancel := context.WithTimeout(ctx, diagnosisPatience)
	defer cancel()
	shared, _ := e.environs.Shared(ctx) // The report says what is wrong with the keychain.
	// With both, since the log may quote a secret of either.
	d := Examine(ctx, e.home, append(slices.Clone(shared.Env), e.TaskEnv.ProgramEnv(ctx)...))
	// An agent that is still being checked is reported as that.
	_ = e.checker.Settled(patient)
	list, err := e.Roster.Agents(ctx)
	for _, agent := range list {
		d.Agents = append(d.Agents, api.AgentDiagnosis{ID: agent.ID, Availability: agent.Availability, Custom: agent.Custom != nil, Accounts: len(agent.Accounts)})
	}
	d.Folders = e.checker.Folders()
	d.Environment = differences(caller, api.NewFingerprint(caller.Salt, shared.Env))
	return d, err
}

// Examine returns the part of a diagnosis that needs no engine.
func Examine(ctx context.Context, home api.Home, env proc.Env) api.Diagnosis {
	d := api.Diagnosis{
		Version: api.Version, System: runtime.GOOS + "/" + runtime.GOARCH, Go: runtime.Version(), Home: string(home), Format: store.Format,
		Agents: []api.AgentDiagnosis{}, Folders: []string{}, Environment: []api.Difference{}, Log: logTail(home, env),
	}
	var asking sync.WaitGroup
	asking.Go(func() { d.Keychain = roster.ReachKeychain(ctx, home) })
	if name, _, release, err := host.PlatformInformationWithContext(ctx); err == nil {
		d.Platform = strings.TrimSpace(name + " " + release)
	}
	d.Git = gitVersion(ctx, env)
	asking.Wait()
	return d
}

func gitVersion(ctx context.Context, env proc.Env) string {
	git, err := availability.FindGit(env)
	if err != nil {
		return err.Error()
	}
	ctx, cancel := context.WithTimeout(ctx, diagnosisPatience)
	defer cancel()
	said, err := proc.Capture(ctx, proc.Spec{Path: git, Args: []string{"--version"}, Env: env})
	if err == nil && said.Code != 0 {
		err = agents.Complaint(said)
	}
	if err != nil {
		return git + " failed: " + err.Error()
	}
	return strings.TrimPrefix(task.OneLine(string(said.Stdout), 100), "git version ") + " " + git
}

var (
	// matters picks the variables that decide what an agent finds, reaches or pays with.
	matters = lazy.Regexp(`(?i)^(HOME|USERPROFILE|SSH_AUTH_SOCK|DBUS_SESSION_BUS_ADDRESS|NODE_EXTRA_CA_CERTS|NODE_OPTIONS|GH_TOKEN|GITHUB_TOKEN|XDG_\w+_HOME)$` +
		`|^(ANTHROPIC|CLAUDE|OPENAI|CODEX|GEMINI|GOOGLE|AGY|COPILOT|OPENCODE|PI|AWS|AZURE|SSL_CERT|GIT_CONFIG|GIT_SSH)(_|$)` +
		`|_(API_KEY|BASE_URL|PROXY)$`)
	secretName = regexp.MustCompile(`(?i)KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH`)
	// keyLike is a long unbroken word, or the sign-in part of a URL.
	keyLike = lazy.Regexp(`[A-Za-z0-9_+=-]{32,}|\bsk-[A-Za-z0-9_-]+|[^\s/:@]+:[^\s/@]+@`)
)

func differences(caller, engine api.Fingerprint) []api.Difference {
	names := slices.AppendSeq(slices.Collect(maps.Keys(caller.Digests)), maps.Keys(engine.Digests))
	slices.Sort(names)
	found := []api.Difference{}
	for _, name := range slices.Compact(names) {
		switch theirs, ours := caller.Digests[name], engine.Digests[name]; {
		case theirs == ours || !matters().MatchString(name):
		case ours == "":
			found = append(found, api.Difference{Name: name, Where: "caller"})
		case theirs == "":
			found = append(found, api.Difference{Name: name, Where: "engine"})
		default:
			found = append(found, api.Difference{Name: name, Where: "both"})
		}
	}
	return found
}

// logTail returns the end of the engine's log. The engine writes no secret
// there, but an error may quote another program, so what could be one is hidden.
func logTail(home api.Home, env proc.Env) []string {
	lines := []string{}
	file, err := os.Open(home.LogFile())
	if err != nil {
		return lines
	}
	defer file.Close()
	_, short := file.Seek(-logBytes, io.SeekEnd)
	tail, _ := io.ReadAll(file)
	var secrets agents.Secrets
	for _, pair := range env {
		if name, value, _ := strings.Cut(pair, "="); secretName.MatchString(name) && len(value) >= 6 {
			secrets = append(secrets, []byte(value))
		}
	}
	text := keyLike().ReplaceAllString(string(secrets.Mask(tail)), "[hidden]")
	if short == nil {
		// The first line was cut, perhaps through a key.
		_, text, _ = strings.Cut(text, "\n")
	}
	for line := range strings.Lines(text) {
		line = task.OneLine(line, 300)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines[max(len(lines)-logLines, 0):]
}
