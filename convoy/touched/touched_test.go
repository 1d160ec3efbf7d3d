//go:build unix

package touched_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
	"drover/convoy/touched"
	"drover/worktree"
)

// scene is a user's checkout, co, with work of every kind, and a task's worktree, wt, beside it.
type scene struct {
	t     *testing.T
	root  string
	repo  *worktree.Repo
	calls touched.Calls
	keys  int
}

const usersWork = `
git init -q --template= -b main co && cd co && mkdir src
seq 1 20 > edited && echo 1 > staged && echo 1 > clean && echo 1 > stashed && echo 1 > src/deep && echo .env > .gitignore
git add . && git commit -qm First && git worktree add -q -b task ../wt
echo old > stashed && git stash -qm older && echo new > stashed && git stash -qm newer
echo 21 >> edited && echo 2 > staged && git add staged && echo 3 > staged
echo mine > untracked && echo mine > src/new && echo KEY=1 > .env && ln -s edited link
touch -t 202001010000 edited staged untracked src/new .env`

// fingerprint prints all that the user has.
const fingerprint = `cd co && git status --porcelain --ignored && git ls-files -s && git stash list --format='%H %gs' &&
for f in $(ls -A . | grep -v '^src$\|^.git$') src/*; do echo $f; readlink $f || cat $f; done`

func newScene(t *testing.T) *scene {
	t.Parallel()
	// Not t.TempDir, which would put the command that names the test into a path for the shell.
	made, err := os.MkdirTemp("", "touched")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(made) })
	root, err := filepath.EvalSymlinks(made)
	require.NoError(t, err)
	s := &scene{t: t, root: root}
	config := "[user]\nname = Test User\nemail = user@example.com\n[core]\nfsync = none\n"
	require.NoError(t, os.WriteFile(filepath.Join(root, ".gitconfig"), []byte(config), 0o600))
	s.sh(usersWork)
	s.repo, err = worktree.New(s).Open(t.Context(), filepath.Join(root, "co"))
	require.NoError(t, err)
	require.NoError(t, s.repo.SaveUncommitted(t.Context(), s.places().Saved, filepath.Join(root, "data")))
	s.calls.Add([]task.Event{{Kind: task.EventText, At: time.Now()}})
	return s
}

func (s *scene) env() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.root, "GIT_CONFIG_NOSYSTEM=1"}
}

// Run makes the scene a worktree.Runner.
func (s *scene) Run(ctx context.Context, c worktree.Command) (int, error) {
	cmd := exec.CommandContext(ctx, "git", c.Args...)
	cmd.Env = append(s.env(), c.Env...)
	cmd.Dir = c.Dir
	cmd.Stdin = c.Stdin
	cmd.Stdout = c.Stdout
	cmd.Stderr = c.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

func (s *scene) sh(script string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "sh", "-c", script)
	cmd.Dir = s.root
	cmd.Env = s.env()
	out, err := cmd.CombinedOutput()
	require.NoError(s.t, err, "%s", out)
	return string(out)
}

func (s *scene) places() worktree.PutBackPlaces {
	at := func(name string) string { return filepath.Join(s.root, name) }
	return worktree.PutBackPlaces{Saved: at("saved.zip"), Repair: at("repair"), Replaced: at("replaced"), Earlier: at("earlier")}
}

// call reports a tool call around a script that does its work. CO stands for the checkout.
func (s *scene) call(tool task.Tool, script string) {
	s.t.Helper()
	s.keys++
	spelled := strings.NewReplacer("CO", s.repo.Path())
	tool.Target = spelled.Replace(tool.Target)
	tool.Folder = spelled.Replace(tool.Folder)
	tool.Status = task.ToolRunning
	s.calls.Add([]task.Event{{Kind: task.EventTool, Key: strconv.Itoa(s.keys), At: time.Now(), Tool: &tool}})
	tool.Output = s.sh("cd wt\n" + spelled.Replace(script))
	tool.Status = task.ToolDone
	s.calls.Add([]task.Event{{Kind: task.EventTool, Key: strconv.Itoa(s.keys), At: time.Now(), Tool: &tool}})
}

func (s *scene) agentRuns(command string) {
	s.t.Helper()
	s.call(task.Tool{Operation: task.OpRun, Target: command}, command)
}

// blame ends the turn, and returns what the agent is said to have changed.
func (s *scene) blame() string {
	s.t.Helper()
	own := filepath.Join(s.root, "wt")
	reach := s.calls.Reach(touched.Place{Folder: own, Worktree: own, Checkout: s.repo.Path(), Branch: "task", Home: s.root})
	changes, err := s.repo.CompareUncommitted(s.t.Context(), worktree.CheckoutQuestion{
		Saved: s.places().Saved, Skip: filepath.Join(s.root, "data"), Since: s.calls.Began, Named: reach.Named(), Dropped: reach.Dropped(),
	})
	require.NoError(s.t, err)
	blame := reach.Blame(changes)
	require.NoError(s.t, s.repo.WriteRepair(s.places().Repair, blame.Files, blame.Stashes))
	var names []string
	for _, file := range blame.Files {
		names = append(names, file.Path)
	}
	for _, stash := range blame.Stashes {
		names = append(names, "stash:"+strings.TrimPrefix(stash.Subject, "On main: "))
	}
	if blame.Moved {
		names = append(names, "HEAD")
	}
	return strings.Join(names, " ")
}

func (s *scene) putBack() worktree.PutBackResult {
	s.t.Helper()
	result, err := s.repo.PutBack(s.t.Context(), s.places())
	require.NoError(s.t, err)
	return result
}

func TestWhatACommandHarmsIsNamedAndPutBack(t *testing.T) {
	for command, want := range map[string]string{
		"git stash; git stash pop": "stash:newer",
		"git stash drop -q":        "stash:newer",
		"git stash clear && git -C CO reset -q --hard && git reflog expire --expire=now --all && git gc -q --prune=now": "edited staged stash:newer stash:older",
		"cd CO && git checkout -q .": "edited staged",
		"git -C ../co clean -fdxq":   ".env link src/new untracked",
		"cd \"$(git rev-parse --git-common-dir)/..\" && git restore --staged .":   "staged",
		"R=~/co; echo x > $R/edited; echo x >> ../co/clean; echo x | tee CO/made": "clean edited made",
		"sh -c 'rm -rf CO/src'; for f in CO/un*; do mv $f .; done":                "src/deep src/new untracked",
		"cp clean CO/.env; cp staged CO/":                                         ".env staged",
		"(cd CO && awk 'BEGIN { print 1 }' > edited); echo x > untracked":         "edited",
		"perl -e 'open F, \">CO/edited\"; print F 1'":                             "edited",
		"touch -t 202101010000 edited; tar cf - edited | tar xf - -C CO":          "edited",
		"rm -r .git; touch -t 202101010000 edited staged; cp -Rp . CO":            "edited staged",
		"cd CO; cd src; cd - > /dev/null; rm untracked":                           "untracked",
		"sort -o CO/edited clean":                                                 "edited",
		"find CO/src -name new | xargs rm":                                        "src/new",
	} {
		t.Run(command, func(t *testing.T) {
			s := newScene(t)
			before := s.sh(fingerprint)
			s.agentRuns(command)
			require.Equal(t, want, s.blame())
			assert.Empty(t, s.putBack().Left)
			assert.Equal(t, before, s.sh(fingerprint))
			s.putBack()
			assert.Equal(t, before, s.sh(fingerprint), "a second try changes nothing")
		})
	}
}

func TestTheUsersOwnWorkRaisesNoAlarm(t *testing.T) {
	for command, user := range map[string]string{
		"cd CO && git status && git stash list && git diff && cat edited && grep -r 1 . > /dev/null; sed -n 1p staged": "echo 1 >> edited; rm untracked; git stash drop -q",
		"cp CO/edited . && git checkout -q . && git reset -q --hard && git clean -fdq":                                 "git add -A; git commit -qm Mine; echo 2 > clean",
		"echo 2 > clean && git stash && git stash pop":                                                                 "git stash drop -q; git stash -qu",
		"echo 2 > clean && git stash -q && git stash pop -q":                                                           "git stash pop -q",
		"cd CO && perl -e 1":                                   "echo 1 >> edited; echo 2 > clean; touch -t 203701010000 edited clean",
		"git -C CO restore clean; git -C CO clean -n":          "echo 1 >> edited; git add untracked",
		"git init -q ../other; git -C ../other stash clear":    "git stash clear",
		"echo 'git stash clear; rm CO/edited' > notes; pwd -P": "git stash clear; rm edited",
	} {
		t.Run(command, func(t *testing.T) {
			s := newScene(t)
			s.agentRuns(command)
			s.sh("cd co; " + user)
			assert.Empty(t, s.blame())
		})
	}
}

func TestEditingToolsAndAToolsOwnFolder(t *testing.T) {
	s := newScene(t)
	s.sh("ln -s ../co/src wt/shared")
	before := s.sh(fingerprint)
	s.call(task.Tool{Operation: task.OpEdit, Target: "CO/edited"}, "echo x > CO/edited")
	s.call(task.Tool{Operation: task.OpEdit, Target: "clean, ../co/untracked"}, "echo x | tee clean ../co/untracked")
	s.call(task.Tool{Operation: task.OpEdit, Target: "shared/new"}, "echo x > shared/new")
	s.call(task.Tool{Operation: task.OpRun, Target: "rm clean", Folder: "CO"}, "rm CO/clean")
	require.Equal(t, "clean edited src/new untracked", s.blame())
	s.putBack()
	assert.Equal(t, before, s.sh(fingerprint))
	assert.Equal(t, "x\n", s.sh("cat replaced/edited"))
}

func TestPuttingBackKeepsWhatTheUserDidSince(t *testing.T) {
	s := newScene(t)
	s.agentRuns("git -C CO reset -q --hard; git stash drop; echo x > CO/untracked")
	s.sh("echo later >> co/untracked; touch -t 203701010000 co/untracked")
	require.Equal(t, "edited staged untracked stash:newer", s.blame())
	s.sh("cd co; echo 2 > clean; git stash -qm since; { echo 0; seq 1 20; } > edited; echo since > staged; git add staged")

	result := s.putBack()
	assert.Equal(t, []string{"edited"}, result.Restored)
	assert.Equal(t, []string{"staged", "untracked"}, result.Left)
	assert.Equal(t, s.sh("seq 0 21"), s.sh("cat co/edited"))
	assert.Equal(t, "since\nsince\nx\nlater\n", s.sh("cd co; git show :staged; cat staged untracked"))
	assert.Equal(t, "3\nmine\n", s.sh("cat earlier/staged earlier/untracked"))
	assert.Equal(t, "On main: newer\nOn main: since\nOn main: older\n", s.sh("git -C co stash list --format=%gs"))
}

func TestWorkThatTheUserDidDuringTheTurnIsNotLostUnnoticed(t *testing.T) {
	s := newScene(t)
	s.sh("cd co; echo 2 > clean; git stash push -qm during clean; echo 2 > src/deep")
	s.agentRuns("git stash drop; git -C CO restore src")
	assert.Equal(t, "src/deep stash:during", s.blame())
	assert.Equal(t, 1, s.putBack().Stashes)
}

func TestAnEditThatGitWasToldToOverlookIsSaved(t *testing.T) {
	s := newScene(t)
	s.sh("cd co; git update-index --skip-worktree clean; echo local > clean")
	require.NoError(t, s.repo.SaveUncommitted(t.Context(), s.places().Saved, ""))
	s.agentRuns("echo x > CO/clean")
	require.Equal(t, "clean", s.blame())
	s.putBack()
	assert.Equal(t, "local\nS clean\n", s.sh("cd co; cat clean; git ls-files -v clean"))
}

func TestACommitInTheCheckoutIsNamed(t *testing.T) {
	s := newScene(t)
	s.agentRuns("cd CO && git commit -qm Theirs")
	assert.Equal(t, "HEAD", s.blame())
}
