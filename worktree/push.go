package worktree

import (
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"drover/convoy/task"
)

// Remote is one of the repository's remotes.
type Remote struct {
	Name string
}

// Remotes returns where a task is pushed, and where its target lives. They
// differ when the user pushes to a fork. name, if set, chooses the first.
func (r *Repo) Remotes(ctx context.Context, w task.Workspace, name string) (push, base Remote, err error) {
	out, err := r.main.text(ctx, "remote")
	all := strings.Fields(out)
	if err != nil || len(all) == 0 {
		return push, base, cmp.Or(err, task.Refuse(task.CodeInvalid, "The repository has no remote to push to. Add one with `git remote add origin URL`, or export a patch."))
	}
	configured := func(key string) string {
		value, _ := r.main.lookup(ctx, "config", "--get", key)
		if !slices.Contains(all, value) {
			return ""
		}
		return value
	}
	usual := ""
	if len(all) == 1 {
		usual = all[0]
	} else if slices.Contains(all, "origin") {
		usual = "origin"
	}
	name = strings.TrimSpace(name)
	if name == "" && w.Pushed != nil && slices.Contains(all, w.Pushed.Remote) {
		name = w.Pushed.Remote
	}
	base.Name = configured("branch." + w.Target + ".remote")
	push.Name = cmp.Or(name, configured("branch."+w.Target+".pushRemote"), configured("remote.pushDefault"), base.Name, usual)
	if !slices.Contains(all, push.Name) {
		return push, base, task.Refuse(task.CodeInvalid, "Git does not say which remote to push to. Choose one of %s with `git config remote.pushDefault NAME`.", names(all))
	}
	base.Name = cmp.Or(base.Name, push.Name)
	return push, base, ctx.Err()
}

// Sending is a request to push.
type Sending struct {
	Checkpoint, Remote string
	// Branch is the name on the remote. "" is the branch's own.
	Branch string
	// Message is for the commit of the uncommitted work.
	Message      string
	AllowMarkers bool
	// Squash puts one commit in place of those that have not been pushed.
	Squash bool
}

// Push commits what a checkpoint holds on the task's branch, and pushes that
// branch. It never forces.
func (r *Repo) Push(ctx context.Context, w task.Workspace, p Sending) (task.Push, error) {
	pushed := task.Push{Remote: p.Remote, Branch: cmp.Or(p.Branch, w.Branch)}
	s := r.locate(w.Worktree)
	if s.condition != sound {
		return pushed, foreignFolder(w.Worktree)
	}
	var err error
	if pushed.Commit, err = r.commitToPush(ctx, w, s, p); err != nil {
		return pushed, err
	}
	if pushed.Tree, err = r.treeOf(ctx, pushed.Commit); err != nil {
		return pushed, err
	}
	hooks, err := r.hooksDir(ctx)
	if err != nil {
		return pushed, err
	}
	// Git takes a relative address from the folder that it runs in. And a push needs
	// the user's credentials, so its hook must not meet a confined agent's files.
	git := r.withUserHooks(s, hooks)
	if url, _ := r.main.text(ctx, "remote", "get-url", "--push", "--", p.Remote); strings.HasPrefix(url, ".") || s.confined != nil {
		git = r.main
	}
	push := []string{"push", "--porcelain", "--progress", "--no-follow-tags", "--recurse-submodules=no"}
	what := []string{"--", p.Remote, pushed.Commit + ":" + heads + pushed.Branch}
	hooked, err := r.hasHook(ctx, hooks, "pre-push")
	if err != nil {
		return pushed, err
	}
	if !hooked {
		out, err := git.online(ctx, r.git.patience(), slices.Concat(push, what)...)
		return pushed, pushRefusal(pushed, out, err)
	}
	// A hook may be silent for long, so first see that the remote answers.
	if out, err := git.online(ctx, r.git.patience(), slices.Concat(push, []string{"--dry-run", "--no-verify"}, what)...); err != nil {
		return pushed, pushRefusal(pushed, out, err)
	}
	if git.dir == s.path {
		defer r.lendPackages(s, hooks)()
	}
	return pushed, pushWithHook(ctx, git, pushed, slices.Concat(push, what))
}

// hookPatience is how long a push may be silent while its hook runs.
const hookPatience = 2 * time.Hour

// pushReport matches what `git push --porcelain` itself adds to the hook's stdout.
var pushReport = regexp.MustCompile(`(?m)To .*\n[ +*!=-]\t.*(\nDone)?\s*\z`)

// pushWithHook runs a push, and passes on what its pre-push hook says on either stream.
func pushWithHook(ctx context.Context, git caller, pushed task.Push, args []string) error {
	var stdout, stderr tail
	git.runner = stderrCopier{Runner: git.runner, stdout: &stdout, stderr: &stderr}
	_, err := git.online(ctx, hookPatience, args...)
	words := strings.TrimSpace(pushReport.ReplaceAllString(stdout.String(), ""))
	said := strings.TrimSpace(words + "\n" + withoutProgress(stderr.String()))
	report := pushReport.FindString(stdout.String())
	if err == nil {
		hookLogOf(ctx).note(said)
		return nil
	}
	if refusal, refused := errors.AsType[*task.Refusal](err); refused && refusal.Code == task.CodeRemote {
		return task.Refuse(task.CodeRemote, "The push and its pre-push hook were silent for %s, so Drover gave up. They had said:\n%s", hookPatience, said)
	}
	// Git exits with 1 and reports on no ref if the hook refuses, and with 128 if it cannot go on.
	if exitCode(err) == 1 && report == "" {
		return task.Refuse(task.CodeRemote, "Your pre-push hook refused the push, so nothing was sent. Put this right and try again:\n%s", said)
	}
	return pushRefusal(pushed, report, err)
}

// stderrCopier is a runner that sends stdout to one writer, and a copy of stderr to another.
type stderrCopier struct {
	Runner
	stdout, stderr io.Writer
}

func (o stderrCopier) Run(ctx context.Context, c Command) (int, error) {
	c.Stdout = o.stdout
	c.Stderr = io.MultiWriter(c.Stderr, o.stderr)
	return o.Runner.Run(ctx, c)
}

func (r *Repo) commitToPush(ctx context.Context, w task.Workspace, s worktreeState, p Sending) (string, error) {
	message, err := commitMessage(p.Message)
	if err != nil {
		return "", err
	}
	if err := cmp.Or(checkUnlocked(s), r.CheckFinished(ctx, w)); err != nil {
		return "", err
	}
	if !p.Squash {
		if err := r.checkCopiesUncommitted(ctx, w, p.Checkpoint); err != nil {
			return "", err
		}
	}
	fork, err := r.forkPoint(ctx, w, work{head: p.Checkpoint})
	if err != nil {
		return "", err
	}
	if changed, err := r.changedPaths(ctx, fork, p.Checkpoint); err != nil || len(changed) == 0 && w.Pushed == nil {
		return "", cmp.Or(err, task.Refuse(task.CodeInvalid, "There is nothing to push: the task has no changes. Continue the task, or discard it."))
	}
	if err := r.checkMarkers(ctx, w, fork, p.Checkpoint, p.AllowMarkers); err != nil {
		return "", err
	}
	head, _, err := r.unpack(ctx, p.Checkpoint)
	if err != nil {
		return "", err
	}
	if err := r.checkOwnBranch(ctx, w, s); err != nil {
		return "", err
	}
	var commit string
	if p.Squash {
		commit, err = r.squash(ctx, w, p.Checkpoint, message)
	} else {
		commit, err = r.commitWork(ctx, w, p.Checkpoint, message)
	}
	if err == nil && w.Pushed != nil {
		commit, err = r.following(ctx, w, commit)
	}
	if err != nil || commit == head {
		return commit, err
	}
	return commit, r.moveHead(context.WithoutCancel(ctx), s, head, commit)
}

// squash returns one commit of the user's with a checkpoint's files, on top of the task's start.
func (r *Repo) squash(ctx context.Context, w task.Workspace, checkpoint, message string) (string, error) {
	tree, err := r.treeOf(ctx, checkpoint)
	if err != nil {
		return "", err
	}
	from, err := r.findStart(ctx, w, work{head: checkpoint}, "")
	if err != nil {
		return "", err
	}
	parents := from.parents()
	d := draft{tree: tree, parent: parents[0], message: message}
	if len(parents) > 1 {
		d.joins = parents[len(parents)-1]
	}
	return r.userCommit(ctx, w, d)
}

// following returns a commit with the same files that has the last push in its
// history. After an amend, a rebase or a rewind, that is what spares a forced push.
func (r *Repo) following(ctx context.Context, w task.Workspace, commit string) (string, error) {
	lastPushed := w.Pushed.Commit
	if in, err := r.contains(ctx, commit, lastPushed); err != nil || in {
		return commit, err
	}
	// Otherwise the joined history would undo what the target has gained.
	if newer, err := r.hasMoreOfTarget(ctx, w, lastPushed, commit); err != nil || newer {
		return "", cmp.Or(err, task.Refuse(task.CodeWrongState, "The last push stood on a newer base than the task does now. Update the task from its base, then push again."))
	}
	tree, err := r.treeOf(ctx, commit)
	if err != nil {
		return "", err
	}
	return r.signedCommit(ctx, draft{tree: tree, parent: commit, joins: lastPushed, message: "Merge the earlier push, whose commits were rewritten\n"})
}

func pushRefusal(p task.Push, porcelain string, err error) error {
	if err != nil && strings.Contains(porcelain, "\t[rejected] (") {
		return task.Refuse(task.CodeDiverged, "%s/%s has commits that the task lacks, so nothing was pushed. Take them in, then push again.", p.Remote, p.Branch)
	}
	if _, reason, refused := strings.Cut(porcelain, "\t[remote rejected] "); refused {
		reason, _, _ = strings.Cut(reason, "\n")
		return remoteRefusal(err, p.Remote+" refused the push "+reason+":")
	}
	return remoteRefusal(err, "Git could not push to "+p.Remote+":")
}

// FetchPushed fetches the task's branch from a remote, and returns its name here.
func (r *Repo) FetchPushed(ctx context.Context, w task.Workspace, remote string) (string, error) {
	branch := w.Branch
	if w.Pushed != nil {
		branch = cmp.Or(w.Pushed.Branch, branch)
	}
	name := remote + "/" + branch
	return name, r.fetchInto(ctx, Upstream{remote, branch}, remotes+name)
}

// Unpublished counts the commits that a push carries only because the target
// is ahead of its copy on a remote.
func (r *Repo) Unpublished(ctx context.Context, w task.Workspace, remote, pushed string) (int, error) {
	published, err := r.tip(ctx, remotes+remote+"/"+w.Target)
	if err != nil || published == "" {
		return 0, err
	}
	target, err := r.tip(ctx, heads+w.Target)
	if err != nil || target == "" {
		return 0, err
	}
	// The task's base would also count the work of a task that this one follows.
	shared, err := r.main.lookup(ctx, "merge-base", pushed, target)
	if err != nil || shared == "" {
		return 0, err
	}
	return r.countCommits(ctx, shared, published)
}

// CommitsAfter returns the commits in the history of tip that none of the bases has.
// A base that does not exist is passed over.
func (r *Repo) CommitsAfter(ctx context.Context, tip string, bases ...string) ([]string, error) {
	out, err := r.main.text(ctx, slices.Concat([]string{"rev-list", "--ignore-missing", tip, "--not"}, bases, []string{"--"})...)
	return strings.Fields(out), err
}
