// Package sandbox confines a process, and all that it starts, to listed files and hosts:
// with namespaces and Landlock on Linux, and with Seatbelt on macOS.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"drover/agents/proc"
)

// Command is the first argument that makes drover call [Enter].
const Command = "confine"

// Policy lists all that a process may touch, besides the system's own programs
// and the user's tools. A path is absolute, covers all below it, and may be missing.
type Policy struct {
	// Helper is the drover command, which enters the sandbox and then becomes the program.
	Helper      string
	Read, Write []string
	// Records may hold only plain files and folders. Programs outside the sandbox
	// write there too, and a link would send their writes elsewhere.
	Records []string
	// Locks are readable folders in which empty folders may be made and removed.
	Locks []string
	// Hidden is cut out of any listed folder that holds it. A path inside it must be listed by itself.
	Hidden []string
	// Sealed can only be read, though it is inside a folder of Write or Locks. What is missing is not sealed,
	// and on Linux nothing is unless the sandbox is [Complete].
	Sealed []string
	// Substitutes are heeded only where [CanMount] says so.
	Substitutes []Substitute
	// Cache, if set, is a folder for the caches of build tools, which then also get the user's settings.
	Cache string
	// StandIns are folders in whose place the process gets empty ones of its own, which go with it. What the other
	// lists name inside one is still there. A file gets the null device. Without [CanMount], the real ones are opened.
	StandIns []string
	Network  Network
}

// With returns a policy that also has the lists of another.
func (p Policy) With(more Policy) Policy {
	p.Read = slices.Concat(p.Read, more.Read)
	p.Write = slices.Concat(p.Write, more.Write)
	p.Records = slices.Concat(p.Records, more.Records)
	p.Locks = slices.Concat(p.Locks, more.Locks)
	p.Hidden = slices.Concat(p.Hidden, more.Hidden)
	p.Sealed = slices.Concat(p.Sealed, more.Sealed)
	p.Substitutes = slices.Concat(p.Substitutes, more.Substitutes)
	p.Cache = cmp.Or(p.Cache, more.Cache)
	p.StandIns = slices.Concat(p.StandIns, more.StandIns)
	p.Network = p.Network.with(more.Network)
	return p
}

// Confine returns a spec that runs inside the policy, with a temp folder of its own.
// The caller serves its network until it calls release, which it must once the process has ended.
func (p Policy) Confine(spec proc.Spec) (_ proc.Spec, release func(), err error) {
	if err := Supported(); err != nil {
		return spec, nil, fmt.Errorf("it must run in a sandbox, but %w", err)
	}
	temp, err := os.MkdirTemp("", "drover-tmp")
	if err != nil {
		return spec, nil, err
	}
	serving, stopServing := context.WithCancel(context.Background())
	release = func() {
		stopServing()
		_ = os.RemoveAll(temp)
	}
	spec, plan, err := p.Network.open(serving, spec)
	if err != nil {
		release()
		return spec, nil, fmt.Errorf("the sandbox's network could not be made: %w", err)
	}
	usersTools := tools(spec.Env)
	if p.Cache != "" {
		if p, spec.Env, err = p.withCaches(spec, temp); err != nil {
			release()
			return spec, nil, fmt.Errorf("the sandbox's build caches could not be made: %w", err)
		}
	}
	p = p.With(Policy{Read: append(installation(spec.Path), p.Helper), Write: []string{temp}, Hidden: []string{os.TempDir()}}).With(usersTools)
	if !CanMount() {
		p = p.withRealStandIns()
	}
	spec.Args = slices.Concat([]string{Command}, p.args(), plan.args(), []string{"--", spec.Path}, spec.Args)
	spec.Path = p.Helper
	spec.Env = withGitSettings(spec.Env).Without(doorways...).With("TMPDIR="+temp, "TMP="+temp, "TEMP="+temp)
	return spec, release, nil
}

// doorways name services that act with the user's full rights. Without them a
// program gives up at once, instead of failing on a blocked socket.
var doorways = []string{"DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK", "GPG_AGENT_INFO", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "TMUX", "TMUX_PANE"}

// withGitSettings turns off what would make a commit fail for want of a key or of the rest of the Git directory.
func withGitSettings(env proc.Env) proc.Env {
	return env.WithGitSettings("commit.gpgSign=false", "gc.auto=0", "maintenance.auto=false", "rerere.enabled=false")
}

// lists names each list by the letter that marks its paths among the helper's arguments.
func (p *Policy) lists() map[byte]*[]string {
	return map[byte]*[]string{'r': &p.Read, 'w': &p.Write, 'p': &p.Records, 'l': &p.Locks, 'h': &p.Hidden, 's': &p.Sealed, 'i': &p.StandIns}
}

func (p Policy) args() (args []string) {
	for letter, paths := range p.lists() {
		for _, path := range *paths {
			args = append(args, string(letter)+path)
		}
	}
	for _, substitute := range p.Substitutes {
		args = append(args, substitute.argument())
	}
	slices.Sort(args)
	return slices.Compact(args)
}

// isolation is what the helper sets up in its namespaces. With no ports, it has none.
type isolation struct {
	// ports are listened on inside, and served from outside.
	ports   []string
	publish bool
}

const portLetter, publishArgument = 'n', "+publish"

func (plan isolation) args() (args []string) {
	for _, port := range plan.ports {
		args = append(args, string(portLetter)+port)
	}
	if plan.publish {
		args = append(args, publishArgument)
	}
	return args
}

// connectorArgument makes the helper a connector, which lets servers in a sandbox be reached.
const connectorArgument = "connector"

var errNotForUsers = errors.New("this command is for Drover's own use; choose the mode full instead")

// Enter confines this process as the arguments from [Policy.Confine] say, and replaces
// it with their program. It returns only if that failed, or when a connector's work is over.
func Enter(args []string) error {
	if slices.Equal(args, []string{connectorArgument}) {
		return runConnector()
	}
	end := slices.Index(args, "--")
	if end < 0 || end == len(args)-1 {
		return errNotForUsers
	}
	var p Policy
	var plan isolation
	lists := p.lists()
	lists[portLetter] = &plan.ports
	for _, arg := range args[:end] {
		switch {
		case arg == publishArgument:
			plan.publish = true
		case arg != "" && arg[0] == substituteLetter:
			p.Substitutes = append(p.Substitutes, parseSubstitute(arg[1:]))
		case arg == "" || lists[arg[0]] == nil:
			return errNotForUsers
		default:
			*lists[arg[0]] = append(*lists[arg[0]], arg[1:])
		}
	}
	if err := Supported(); err != nil {
		return err
	}
	return p.With(system).enter(plan, args[end+1:])
}
