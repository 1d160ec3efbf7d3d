package worktree

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"drover/convoy/task"
)

// commitEvents are the hooks that making a commit can run.
var commitEvents = []string{"pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit"}

// withUserHooks runs git in a new worktree with the hooks of the user's
// checkout. A relative core.hooksPath often names an ignored folder, which a
// new worktree lacks.
func (r *Repo) withUserHooks(s worktreeState, hooks string) caller {
	git := r.inFolderOf(s, s.path).withConfig("core.hooksPath=" + hooks)
	if plain := git.reach; plain != nil {
		git.reach = func(ctx context.Context) (Reach, error) {
			reach, err := plain(ctx)
			reach.Hooks = true
			return reach, err
		}
	}
	return git
}

func (r *Repo) hooksDir(ctx context.Context) (string, error) {
	return r.main.text(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
}

// hasHook reports whether the user has a hook for any of the events, in the
// folder hooks or, since Git 2.54, in the configuration.
func (r *Repo) hasHook(ctx context.Context, hooks string, events ...string) (bool, error) {
	for _, event := range events {
		if exists(filepath.Join(hooks, event)) || exists(filepath.Join(hooks, event+".exe")) {
			return true, nil
		}
	}
	settings, err := r.main.lookup(ctx, "config", "-z", "--get-regexp", `^hook\..*\.event$`)
	return slices.ContainsFunc(strings.Split(settings, "\x00"), func(setting string) bool {
		_, event, _ := strings.Cut(setting, "\n")
		return slices.Contains(events, event)
	}), err
}

// hookLog is what the user's hooks have done during one merge or push. That
// takes one step at a time, so the log needs no lock.
type hookLog struct {
	output []string
	// failedIn is the project of the last hook that failed in a sandbox, and failure what it said.
	failedIn task.ProjectID
	failure  string
	// commits holds what the hooks have passed, so that they need not see the same commit twice.
	commits map[draftKey]string
}

type draftKey struct{ repo, tree, parent, joins, message, author string }

func (r *Repo) keyOf(d draft) draftKey {
	return draftKey{r.common, d.tree, d.parent, d.joins, d.message, strings.Join(d.author, "\n")}
}

type hookLogKey struct{}

// WithHookLog returns the context for one merge or push, however often that is tried.
func WithHookLog(ctx context.Context) context.Context {
	return context.WithValue(ctx, hookLogKey{}, newHookLog())
}

func newHookLog() *hookLog { return &hookLog{commits: map[draftKey]string{}} }

func hookLogOf(ctx context.Context) *hookLog {
	if log, kept := ctx.Value(hookLogKey{}).(*hookLog); kept {
		return log
	}
	return newHookLog()
}

// HookOutput returns the end of what hooks have printed since WithHookLog. The
// words of a hook that refuses are in the refusal instead.
func HookOutput(ctx context.Context) string {
	var end tail
	_, _ = end.Write([]byte(strings.Join(hookLogOf(ctx).output, "\n")))
	return end.String()
}

// ConfinedHookFailure returns what the last hook that failed in a sandbox has said since WithHookLog, or "".
func ConfinedHookFailure(ctx context.Context) (project task.ProjectID, said string) {
	log := hookLogOf(ctx)
	return log.failedIn, log.failure
}

func (l *hookLog) noteFailure(s worktreeState, project task.ProjectID, err error) {
	if said, failed := complaint(err); failed && s.confined != nil {
		l.failedIn = project
		l.failure = said
	}
}

func (l *hookLog) note(output string) {
	if output != "" && !slices.Contains(l.output, output) {
		l.output = append(l.output, output)
	}
}

// RunCheckoutHook gives a new worktree the user's hooks, and runs post-checkout as `git worktree add` would.
func (p Place) RunCheckoutHook(ctx context.Context, head string) error {
	hooks, err := p.repo.hooksDir(ctx)
	if err != nil {
		return err
	}
	return p.runCheckoutHook(ctx, hooks, head)
}

func (p Place) runCheckoutHook(ctx context.Context, hooks, head string) error {
	files, err := p.repo.hookFiles(ctx, hooks)
	if err != nil {
		return err
	}
	hooked, err := p.repo.hasHook(ctx, hooks, "post-checkout")
	// Looking for products would slow the start of every task, and most repositories have no hooks.
	if err != nil || !hooked && len(files) == 0 {
		return err
	}
	return p.runNotingProducts(ctx, func() error {
		if err := p.repo.layHookFiles(ctx, p.worktreeState, files); err != nil {
			return err
		}
		err := p.repo.withUserHooks(p.worktreeState, hooks).run(ctx, "hook", "run", "--ignore-missing", "post-checkout", "--", strings.Repeat("0", len(head)), head, "1")
		hookLogOf(ctx).noteFailure(p.worktreeState, p.w.Project, err)
		return err
	})
}
