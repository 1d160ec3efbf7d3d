package environ

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"drover/agents/proc"
	"drover/availability"
	"drover/convoy/task"
)

// loaderPatience is long, because an .envrc may build a Nix shell.
const loaderPatience = 5 * time.Minute

// loader is a program that prints a folder's variables as a JSON object. Each
// keeps its own record of what the user trusts, and Drover never adds to that.
type loader struct {
	program string
	args    []string
	// untrusted is what it says of a file that the user has not allowed, and trust the command that allows it.
	untrusted, trust string
	// settings keep it from asking, trusting or installing anything.
	settings []string
}

// loaders run in this order, as in a shell, where direnv's hook comes last.
var loaders = []loader{
	{"mise", []string{"env", "--json"}, "not trusted", "mise trust", []string{"MISE_YES=0", "MISE_AUTO_INSTALL=0"}},
	{"direnv", []string{"export", "json"}, "is blocked", "direnv allow", nil},
}

// signsOfCI make mise trust every file.
var signsOfCI = []string{"CI", "CI_*", "CONTINUOUS_INTEGRATION", "BUILD_ID", "BUILD_NUMBER", "RUN_ID", "GITHUB_ACTIONS", "GITLAB_CI"}

// changes are what loaders did to an environment.
type changes struct {
	set   proc.Env
	unset []string
	// folders were added to PATH. They are kept apart, so that several projects can each add theirs.
	folders []string
}

func (c changes) apply(env proc.Env) proc.Env {
	env = env.Without(c.unset...).With(c.set...)
	if c.folders == nil {
		return env
	}
	path := slices.Concat(c.folders, filepath.SplitList(env.Get("PATH")))
	return env.With("PATH=" + strings.Join(path, string(filepath.ListSeparator)))
}

// runLoaders asks mise and direnv, where installed, what they set in a checkout.
func runLoaders(ctx context.Context, checkout string, base proc.Env) (all export, err error) {
	for _, l := range loaders {
		env := all.changes.apply(base)
		path := availability.FindTool(env, l.program)
		if path == "" {
			continue
		}
		values, trusted, err := l.run(ctx, proc.Spec{Path: path, Args: l.args, Dir: checkout, Env: env.Without(signsOfCI...).With(l.settings...).With("PWD=" + checkout)})
		if err != nil {
			return export{}, task.Refuse(task.CodeInvalid, "%s failed in %s, so the project's environment is not whole: %s. Run `%s %s` there to see why.",
				l.program, checkout, strings.TrimRight(err.Error(), "."), l.program, strings.Join(l.args, " "))
		}
		if !trusted {
			all.notes = append(all.notes, fmt.Sprintf("The settings for %s were not used, because you have not trusted them. To use them, run `%s` in %s.", l.program, l.trust, checkout))
		}
		all.changes.add(values, env)
	}
	return all, nil
}

// add records a loader's values, in which nil unsets a variable.
func (c *changes) add(values map[string]*string, before proc.Env) {
	for name, value := range values {
		switch {
		case value == nil:
			c.set = c.set.Without(name)
			c.unset = append(c.unset, name)
		case strings.EqualFold(name, "PATH"):
			c.folders = append(foldersInFront(filepath.SplitList(*value), filepath.SplitList(before.Get("PATH"))), c.folders...)
		default:
			c.set = c.set.With(Inherited(proc.Env{name + "=" + *value})...)
		}
	}
}

// foldersInFront returns a new PATH, less the old one if that stands at its end.
func foldersInFront(now, before []string) []string {
	if cut := len(now) - len(before); cut >= 0 && slices.Equal(now[cut:], before) {
		return now[:cut]
	}
	return now
}

func (l loader) run(ctx context.Context, spec proc.Spec) (values map[string]*string, trusted bool, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, loaderPatience, fmt.Errorf("it took more than %v", loaderPatience))
	defer cancel()
	result, err := proc.Capture(ctx, spec)
	said := strings.TrimSpace(ansi.Strip(string(result.Stderr)))
	switch {
	case ctx.Err() != nil:
		return nil, false, context.Cause(ctx)
	case err != nil:
		return nil, false, err
	case result.Code != 0 && strings.Contains(said, l.untrusted):
		return nil, false, nil
	case result.Code != 0:
		// What it said is not quoted: an .envrc can print a secret, and this error is stored.
		return nil, false, fmt.Errorf("it exited with status %d", result.Code)
	case len(bytes.TrimSpace(result.Stdout)) == 0:
		return nil, true, nil
	case json.Unmarshal(result.Stdout, &values) != nil:
		return nil, false, fmt.Errorf("it printed %s that is no JSON object", task.Bytes(int64(len(result.Stdout))))
	}
	return values, true, nil
}
